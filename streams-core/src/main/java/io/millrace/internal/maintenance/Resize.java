package io.millrace.internal.maintenance;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.Activity;
import io.millrace.internal.context.Blame;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.engine.ClusterSetup;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.input.GlobalTables;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.InternalTopics;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.state.internal.Redivision;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import io.millrace.state.internal.backend.Storage;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Changes the width: drains, copies all state into the topics of a new generation, switches to them
 * with one record in the meta topic, and deletes the old ones. Until the switch the old topics are
 * untouched. One thread owns it.
 */
public final class Resize {
  private static final SafeLog LOG = SafeLog.of(Resize.class);
  private static final String HEADING = "The application cannot be resized";
  private static final String JOB = "resize";
  private static final long BATCH_BYTES = 16 << 20;

  /** Few, because every start reads the meta topic whole. */
  private static final int NOTES_PER_OPERATOR = 16;

  private final Offline offline;
  private final Plan plan;
  private final MetaTopic meta;
  private final Log log;
  private final String id;

  public Resize(Offline offline, Plan plan) {
    this.offline = offline;
    this.plan = plan;
    this.meta = offline.meta;
    this.log = offline.log;
    this.id = offline.config.applicationId();
  }

  /** Does it, or goes on with it. The present width cancels one that was interrupted. */
  public void to(int width) {
    Manifest from = offline.requireStarted();
    Mistakes.report(HEADING, meta.otherWork(JOB));
    MetaTopic.Work work = meta.work();
    if (work != null
        && !work.manifest().matches(Manifest.of(plan, width, work.manifest().generation()))) {
      meta.endWork();
    }
    if (width == from.width()) {
      offline.deleteUnusedTopics();
      return;
    }
    if (meta.work() == null) {
      begin(from, width);
    }
    Manifest target = requireNonNull(meta.work()).manifest();
    Deployment old =
        ClusterSetup.deploy(plan, offline.config.withWidth(from.width()), Tuning.DEFAULT, log, JOB);
    offline.requireStopped();
    if (!old.manifest().matches(meta.active()) || !offline.isDrained(old.manifest())) {
      throw cancel("An instance has run since the drain. Stop them all, and try again");
    }
    Mistakes.report(HEADING, new InternalTopics(log, offline.config).ensure(target.topicSpecs(id)));
    try (LogReader reader = log.reader("resize")) {
      old.plan().operators().forEach(operator -> copyDespiteDamage(operator, old, target, reader));
    }
    meta.setBaseline(target);
    offline.deleteUnusedTopics();
  }

  private void begin(Manifest from, int width) {
    // A generation is never used twice: a cancelled resize may have left records in its topics.
    int generation =
        1 + meta.everNamed().stream().mapToInt(Manifest::generation).max().orElseThrow();
    Manifest target = Manifest.of(plan, width, generation);
    List<TopicSpec> added = new ArrayList<>(target.topicSpecs(id));
    added.removeAll(from.topicSpecs(id));
    InternalTopics topics = new InternalTopics(log, offline.config);
    List<String> mistakes = new ArrayList<>(topics.foreign(added));
    mistakes.addAll(topics.obstacles(added));
    if (plan.sources().stream().anyMatch(source -> source.node().spec().alreadyPartitioned())) {
      mistakes.add(
          "A source is alreadyPartitioned() for the present width. Remove that, and run that version first");
    }
    Mistakes.report(HEADING, mistakes);
    offline.drain(plan, offline.config.withWidth(from.width()));
    meta.beginWork(JOB, target);
  }

  /** Copying again writes the same records, as it does when an interrupted resize goes on. */
  private void copyDespiteDamage(
      Plan.PlannedOperator operator, Deployment old, Manifest target, LogReader reader) {
    Set<Integer> wiped = new HashSet<>();
    while (true) {
      try {
        copyWithScratch(operator, old, target, reader);
        return;
      } catch (StorageException e) {
        if (e.damagedTask().isEmpty() || !wiped.add(e.damagedTask().getAsInt())) {
          throw e;
        }
        LOG.warn("{}. Rebuilding it from the changelog", e.getMessage());
        offline.environment.storage().wipe(e.damagedTask().getAsInt());
      }
    }
  }

  /** The scratch space is the first task's that the old width does not have. */
  private void copyWithScratch(
      Plan.PlannedOperator operator, Deployment old, Manifest target, LogReader reader) {
    Storage storage = offline.environment.storage();
    storage.wipe(old.width());
    try (Backend scratch = requireNonNull(storage.open(old.width()))) {
      copy(operator, old, target, reader, scratch);
    } finally {
      storage.wipe(old.width());
    }
  }

  /** Each old task is a step, and so are the numbers, which come last. */
  private void copy(
      Plan.PlannedOperator operator,
      Deployment old,
      Manifest target,
      LogReader reader,
      Backend scratch) {
    int firstStep = operator.index() * (old.width() + 1);
    int done = meta.stepsDone();
    if (done > firstStep + old.width()) {
      return;
    }
    String changelog = target.topics(id).changelog(operator.name());
    Redivision.Output write =
        (task, key, value) -> offline.writer.add(new Partition(changelog, task), key, value);
    Redivision redivision =
        new Redivision(old.width(), target.width(), operator.tracked(), scratch);
    String step = "Moving the state of " + operator.node().label();
    for (int task = 0; task < old.width(); task++) {
      offline.listener.progressed(step, task, old.width());
      try (Backend backend = requireNonNull(offline.environment.storage().open(task))) {
        Store store = open(operator, task, backend, old, reader);
        // A step that is done is gone through again, since later ones number their pages after it.
        redivision.move(task, store, firstStep + task < done ? (to, key, value) -> {} : write);
      } catch (Redivision.Impossible e) {
        throw cancel(
            "The state of " + operator.node().label() + " cannot be moved: " + e.getMessage());
      }
      if ((task + 1) % Math.max(1, old.width() / NOTES_PER_OPERATOR) == 0) {
        finishStep(firstStep + task);
      }
      LOG.info("Moved task {} of {} of {}", task + 1, old.width(), operator.node().label());
    }
    redivision.finish(write);
    finishStep(firstStep + old.width());
    offline.listener.progressed(step, old.width(), old.width());
  }

  private void finishStep(int step) {
    offline.writer.commit();
    if (step >= meta.stepsDone()) {
      meta.noteDone(step + 1);
    }
  }

  /** The operator is made only so that it declares its maps. */
  private Store open(
      Plan.PlannedOperator operator, int task, Backend backend, Deployment old, LogReader reader) {
    restore(
        operator.name(),
        new Partition(old.topics().changelog(operator.name()), task),
        backend,
        old,
        reader);
    InstantSource clock = offline.environment.clock();
    WorkerContext context =
        new WorkerContext(
            old,
            clock,
            new Blame(List.of()),
            new Activity(),
            new GlobalTables(old, log, offline.environment.connectorThreads(), Runnable::run, 0),
            Runnable::run);
    Store store = new Store(operator.name(), backend, context.cache());
    var unused =
        new OperatorHost(
            operator.node(),
            new Exchange(operator, context),
            task,
            store,
            (key, value, stamp) -> {},
            context);
    return store;
  }

  /** The drain has as a rule left all in the backend, unless it ran on another machine. */
  private void restore(
      String name, Partition changelog, Backend backend, Deployment old, LogReader reader) {
    Replica replica = new Replica(name);
    Replica.Position stored = replica.position(backend);
    long end = requireNonNull(log.endOffsets(List.of(changelog)).get(changelog));
    // One offset left is only the marker of the last commit.
    if (stored != null
        && stored.topicId().equals(requireNonNull(old.changelogs().get(name)).topicId())
        && stored.offset() <= end
        && end - stored.offset() <= 1) {
      return;
    }
    replica.erase(backend);
    StateBatch[] batch = {new StateBatch()};
    LogScan.all(
        log,
        reader,
        changelog,
        requireNonNull(log.startOffsets(List.of(changelog)).get(changelog)),
        record -> {
          replica.replay(
              Objects.requireNonNullElse(record.key(), new byte[0]), record.value(), batch[0]);
          if (batch[0].bytes() >= BATCH_BYTES) {
            backend.write(batch[0]);
            batch[0] = new StateBatch();
          }
        });
    backend.write(batch[0]);
  }

  private MillraceException cancel(String whyAndFix) {
    meta.endWork();
    return new MillraceException(HEADING + ", and keeps its width. " + whyAndFix);
  }
}
