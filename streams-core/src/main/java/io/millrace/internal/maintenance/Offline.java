package io.millrace.internal.maintenance;

import io.millrace.config.Config;
import io.millrace.internal.engine.Instance;
import io.millrace.internal.group.Environment;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.upgrade.MetaTopic;
import io.millrace.internal.wire.Topics;
import io.millrace.internal.worker.Worker;
import io.millrace.status.MaintenanceListener;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;

/**
 * Exclusive access to an application that has stopped. Opening its writer fences any earlier run of
 * maintenance, and work that is noted in the meta topic keeps instances out. One thread owns it.
 */
public final class Offline implements AutoCloseable {

  /** How long a drain goes on with nothing happening, in waits. */
  private static final int MAX_IDLE_STEPS = 6_000;

  final Config config;
  final Environment environment;
  final Log log;
  final MetaTopic meta;
  final BulkWriter writer;
  private final LogWriter transactions;
  private final Duration wait;
  MaintenanceListener listener = (step, done, total) -> {};

  /**
   * Takes access, or throws while instances run.
   *
   * @param wait one short wait for the cluster; zero for one in memory
   */
  public Offline(Config config, Environment environment, Duration wait) {
    this.config = config;
    this.environment = environment;
    this.log = environment.log();
    this.wait = wait;
    this.meta = new MetaTopic(log, config.applicationId());
    requireStopped();
    this.transactions =
        log.writer(new Topics(config.applicationId()).writerPrefix() + "maintenance");
    this.writer = new BulkWriter(transactions);
  }

  public void reportTo(MaintenanceListener to) {
    listener = to;
  }

  /** Processes all that is in the exchanges and all that is due, and reads no input. */
  public void drain(Plan plan) {
    requireStarted();
    drain(plan, config);
  }

  void drain(Plan plan, Config asItRuns) {
    Instance instance = Instance.create(plan, asItRuns.withWorkers(1), Tuning.DEFAULT, environment);
    Worker worker = instance.workers().get(0);
    worker.readNoInput();
    listener.progressed("Restoring state and draining the exchanges", 0, 0);
    try {
      for (int idleSteps = 0; idleSteps < MAX_IDLE_STEPS; ) {
        idleSteps = worker.step(wait) ? 0 : idleSteps + 1;
        // A step can prepare work for the next without counting as work itself.
        if (idleSteps % 4 == 3
            && runsEveryTask(worker, instance.deployment())
            && isDrained(instance.deployment().manifest())) {
          worker.stop();
          return;
        }
      }
      throw new MillraceException(
          "The exchanges could not be drained. Check that no instance has started meanwhile, and try again");
    } finally {
      worker.abort();
    }
  }

  /** Drains, and then deletes the topics that only other versions use. */
  public void cleanUp(Plan plan) {
    drain(plan);
    Manifest last = requireStarted();
    Manifest lean = Manifest.of(plan, last.width(), last.generation());
    requireStopped();
    meta.setBaseline(lean);
    deleteUnusedTopics();
  }

  /** Deletes the group and the topics that the meta topic names. That one goes last. */
  public void reset() {
    meta.read();
    Manifest last = meta.latest();
    if (last == null) {
      return;
    }
    meta.beginWork("reset", last);
    log.deleteGroup(config.applicationId());
    String own = new Topics(config.applicationId()).meta();
    Set<String> others = topicsOf(meta.everNamed());
    others.remove(own);
    log.delete(others);
    log.delete(List.of(own));
  }

  @Override
  public void close() {
    transactions.close();
  }

  /** Deletes the topics that no manifest since the last baseline names. */
  void deleteUnusedTopics() {
    Set<String> unused = topicsOf(meta.everNamed());
    unused.removeAll(topicsOf(meta.registered()));
    listener.progressed("Deleting unused topics", 0, 0);
    log.delete(unused);
  }

  boolean isDrained(Manifest manifest) {
    List<String> operators =
        manifest.operators().entrySet().stream()
            .filter(operator -> operator.getValue().hasExchange())
            .map(Map.Entry::getKey)
            .toList();
    return LogScan.undrained(log, manifest.topics(config.applicationId()), operators).isEmpty();
  }

  Manifest requireStarted() {
    return requireStarted(meta, config.applicationId());
  }

  static Manifest requireStarted(MetaTopic meta, String applicationId) {
    meta.read();
    Manifest last = meta.latest();
    if (last == null) {
      throw new MillraceException(
          "The application '"
              + applicationId
              + "' has never started on this cluster. Check the application id");
    }
    return last;
  }

  void requireStopped() {
    if (!hasStopped(config.applicationId())) {
      throw new MillraceException(
          "Instances of '" + config.applicationId() + "' are running. Stop them all first");
    }
  }

  /** Waits a little, because a group counts an instance that has just gone for some seconds. */
  boolean hasStopped(String group) {
    long waitsLeft = wait.isZero() ? 0 : config.startupTimeout().dividedBy(wait.multipliedBy(10));
    while (log.groupHasMembers(group)) {
      if (waitsLeft-- == 0) {
        return false;
      }
      LockSupport.parkNanos(10 * wait.toNanos());
    }
    return true;
  }

  private static boolean runsEveryTask(Worker worker, Deployment deployment) {
    Worker.Snapshot snapshot = worker.snapshot();
    return snapshot.settled() && snapshot.tasks().size() == deployment.width();
  }

  private Set<String> topicsOf(List<Manifest> manifests) {
    return manifests.stream()
        .flatMap(manifest -> manifest.topicSpecs(config.applicationId()).stream())
        .map(TopicSpec::name)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
