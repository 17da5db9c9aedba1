package io.millrace.internal.worker;

import io.millrace.internal.commit.Commit;
import io.millrace.internal.commit.Publisher;
import io.millrace.internal.commit.Sealer;
import io.millrace.internal.commit.Throttle;
import io.millrace.internal.context.Background;
import io.millrace.internal.context.Blame;
import io.millrace.internal.context.Counts;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.group.Environment;
import io.millrace.internal.input.GlobalTables;
import io.millrace.internal.input.Intake;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.query.StaleState;
import io.millrace.internal.restore.Checkpoint;
import io.millrace.internal.restore.Checkpoints;
import io.millrace.internal.restore.Replayer;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.time.Timekeeper;
import io.millrace.internal.trigger.RunParticipation;
import io.millrace.internal.trigger.TriggerSchedule;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.backend.Backend;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A worker's work since it last went back to what Kafka has committed: its tasks, their caches, and
 * the pipeline of commits. Any failure throws the whole of it away, so there is one way to recover,
 * and it is the one that a crash takes too. The worker's thread owns it.
 */
public final class Attempt implements AutoCloseable {
  /** How long to wait for a background job before looking for input again. */
  private static final Duration JOB_WAIT = Duration.ofMillis(2);

  /** The same for a commit. Input that is read meanwhile could not be committed any sooner. */
  private static final Duration COMMIT_WAIT = Duration.ofMillis(10);

  /** About what the markers of a commit take, which the next one has to wait for in any case. */
  private static final Duration MARKER_WAIT = Duration.ofMillis(1);

  private static final long NO_WORK = Long.MAX_VALUE;
  private static final long PURGE_MILLIS = 10_000;

  private final Log log;

  private final long maxCommitMillis;
  private final Consumer<Counts> onCommitted;
  private final Throttle throttle;
  private final WorkerContext context;
  private final Cache cache;
  private final LogWriter writer;
  private final Intake intake;
  private final Tasks tasks;
  private final Timekeeper time;
  private final TriggerSchedule pacer;
  private final TriggerReporter reporter;

  /** Where sinks write under the continuous trigger. */
  private final @Nullable LogAppender appender;

  private final Sealer sealer;
  private final Background commits;
  private final Background stores;
  private final Checkpoints checkpoints;
  private final Background replays;
  private final Replayer replayer;
  private final Publisher publisher;

  private boolean draining;
  private boolean fired;
  private boolean justCommitted;
  private boolean sealAwaitsCalls;
  private long workBeganMillis = NO_WORK;

  private long lastSealMillis;

  private Map<Partition, Long> consumed = Map.of();
  private Map<Partition, Long> purged = Map.of();
  private long nextPurgeMillis;

  Attempt(
      Deployment deployment,
      Environment environment,
      String writerId,
      Blame blame,
      Throttle throttle,
      GlobalTables globals,
      Mirrors mirrors,
      RunParticipation participation,
      TriggerReporter reporter,
      Consumer<Counts> onCommitted) {
    this.reporter = reporter;
    this.log = environment.log();

    this.maxCommitMillis = deployment.config().maxCommitInterval().toMillis();
    this.onCommitted = onCommitted;
    this.context = new WorkerContext(deployment, environment.clock(), blame, globals);
    this.throttle = throttle;
    context.allowDeliveries(throttle.limit());
    this.cache = context.cache();
    this.commits = new Background(environment.background());
    this.stores = new Background(environment.background());
    this.lastSealMillis = context.steadyMillis();

    // This settles whatever the last attempt left open, so it comes before any offset is read.
    this.writer = log.writer(writerId);
    LogAppender opened = null;
    try {
      opened = context.isContinuous() ? log.appender(writerId) : null;
      this.intake = new Intake(log.reader(writerId), context);
    } catch (RuntimeException e) {
      writer.close();
      if (opened != null) {
        opened.close();
      }
      throw e;
    }
    this.appender = opened;
    this.tasks = new Tasks(context, intake, log, environment.storage(), environment.errands());
    this.checkpoints = new Checkpoints(context, tasks, stores);
    this.time = new Timekeeper(tasks, log);
    this.pacer = TriggerSchedule.of(tasks, log, participation);
    this.sealer = new Sealer(tasks, time, pacer);
    this.replays = new Background(environment.background());
    this.replayer = new Replayer(tasks, replays);
    this.publisher = new Publisher(tasks, mirrors, log, new Background(environment.background()));
  }

  /**
   * Reads, processes, fires, and perhaps seals a commit.
   *
   * @param ticket null in mid-rebalance, when nothing may be sealed
   * @return whether it did anything
   */
  boolean step(Duration wait, Membership.@Nullable Ticket ticket) {
    context.startTiming();
    boolean worked = commits.settle(Duration.ZERO);
    worked |= stores.settle(Duration.ZERO);
    publisher.step();
    cache.trim();
    if (!context.calls().isEmpty()) {
      context.calls().work();
      sendToSinks();
      if (!context.calls().isEmpty() && (sealAwaitsCalls || context.calls().isFull())) {
        return true;
      }
      worked = true;
    }
    if (sealAwaitsCalls) {
      sealAwaitsCalls = false;
      worked |= trySeal(ticket);
    }
    if (isOutOfRoom()) {
      return trySeal(ticket) || waitForRoom(wait) || worked;
    }
    worked |= replayer.step();
    worked |= tasks.maintain();
    time.pauseIfDraining();
    if (pacer.beforeReading(draining)) {
      // The wait for the trigger is no reason to commit in the middle of it.
      lastSealMillis = context.steadyMillis();
      worked = true;
    }
    time.expire();
    worked |= !time.isBehind() && tasks.connectors.step();
    worked |= time.isBehind() || read(worked ? Duration.ZERO : waitForInput(wait, ticket));
    if (workBeganMillis == NO_WORK && context.counts().recordsIn > 0) {
      workBeganMillis = context.timingBeganMillis();
    }
    time.pace();
    worked |= time.advance(false);
    sendToSinks();
    if (!time.isBehind() && context.calls().isEmpty()) {
      pacer.caughtUp();
    }
    purge();
    boolean due = isSealDue() || wantsCheckpoint();
    fired = false;
    return (due && trySeal(ticket)) || worked || !context.calls().isEmpty();
  }

  /** Makes the next step act as if the trigger's interval had passed. */
  void fire() {
    fired = true;
    pacer.fire();
  }

  /** Says whether the sinks have published all, or cannot. Step it, and ask again, until then. */
  boolean flushSinks() {
    fired = true;
    return tasks.connectors.flush(
        !commits.isBusy() && !time.isBehind() && context.calls().isEmpty() && !sealer.hasWork());
  }

  private boolean isSealDue() {
    long waited = context.steadyMillis() - lastSealMillis;
    if (appender != null && !draining && !fired) {
      return waited >= context.deployment().config().trigger().interval().toMillis();
    }
    boolean busy =
        intake.hasBacklog()
            || time.isBehind()
            || pacer.isReading()
            || tasks.connectors.hasBacklog();
    return !busy || waited >= maxCommitMillis;
  }

  private void sendToSinks() {
    if (appender != null) {
      context.forSinks().take().forEach(appender::send);
    }
  }

  /** No offset may be committed before the output that came of it is stored. */
  private Map<Partition, Long> write(Commit commit, Counts counts) {
    long startNanos = System.nanoTime();
    if (appender != null) {
      appender.flush();
    }
    Map<Partition, Long> ends = commit.writeTo(writer);
    counts.commitNanos = System.nanoTime() - startNanos;
    return ends;
  }

  void setDraining(boolean draining) {
    this.draining = draining;
    time.setDraining(draining);
  }

  /** Finishes the commit in flight, if any. */
  void drain() {
    commits.drain();
  }

  /** Throws unless the group takes the ticket. Only closing may follow, which aborts the proof. */
  void proveMembership(Membership.Ticket ticket) {
    commits.drain();
    writer.begin();
    Partition anchor =
        new Partition(
            context.deployment().topics().progress(), tasks.owned().findFirst().orElse(0));
    writer.sendOffsets(Map.of(anchor, new Committed(0, "")), ticket);
  }

  /**
   * Lets go of the tasks that are not in the share. Their cached state is not stored, which would
   * hold up all tasks; if they come back, they replay it.
   */
  void keepOnly(Set<Integer> share, Membership.Ticket ticket) {
    List<Integer> leaving = tasks.owned().filter(task -> !share.contains(task)).toList();
    if (!leaving.isEmpty()) {
      commitAll(ticket);
      tasks.close(leaving);
    }
  }

  /** Commits all that has been processed. */
  void commitAll(Membership.Ticket ticket) {
    commits.drain();
    context.startTiming();
    seal(ticket, false, true);
    commits.drain();
    log.purge(consumed);
  }

  /** Call before leaving the group, after which other instances may run the tasks. */
  void endQueries() {
    publisher.close();
  }

  /** Brings the backends up to date. Follows {@link #commitAll} at once. */
  void storeAll() {
    checkpoints.storeAll();
    replayer.finish();
  }

  public Tasks tasks() {
    return tasks;
  }

  void promise(int source, long watermark) {
    time.promise(source, watermark);
  }

  public List<Status.Watermark> watermarks() {
    return time.status();
  }

  /** Whether all that it has been given to read is committed. */
  boolean isAtRest() {
    return !commits.isBusy() && !intake.hasBacklog() && !sealer.hasWork();
  }

  /** For how long the oldest commit or write to disk has been under way. */
  Duration jobAge() {
    return Duration.ofNanos(
        Math.max(commits.busyNanos(), Math.max(stores.busyNanos(), replays.busyNanos())));
  }

  public long cachedBytes() {
    return cache.bytes();
  }

  @Override
  public void close() {
    publisher.close();
    release(Backend::close);
  }

  /** Closes, but leaves the committed state open if queries read it. */
  void closeLeaving(StaleState stranded) {
    release(publisher.leaveTo(stranded) ? stranded::keep : Backend::close);
  }

  private void release(Consumer<Backend> takeBackend) {
    context.calls().cancel();
    commits.abandon();
    stores.abandon();
    replays.abandon();
    // First, since readers wait for its open transaction.
    writer.close();
    try {
      replayer.salvage();
    } finally {
      tasks.closeAll(takeBackend);
      intake.close();
      if (appender != null) {
        appender.close();
      }
    }
  }

  private boolean isOutOfRoom() {
    return context.isCommitFull()
        || (cache.isOverBudget() && (checkpoints.isUnderWay() || cache.hasUnstored()));
  }

  private boolean wantsCheckpoint() {
    return checkpoints.isDue(intake.hasBacklog())
        || (!checkpoints.isUnderWay() && publisher.needsCheckpoint());
  }

  private boolean trySeal(Membership.@Nullable Ticket ticket) {
    if (ticket == null || commits.isBusy()) {
      return false;
    }
    boolean checkpoint = wantsCheckpoint();
    if (!checkpoint && !context.isCommitFull() && !sealer.hasWork()) {
      return false;
    }
    if (!context.calls().isEmpty()) {
      // No input is taken until they have finished, or there might never be a moment without any.
      sealAwaitsCalls = true;
      return true;
    }
    seal(ticket, checkpoint || (!checkpoints.isUnderWay() && sealer.isRefreshDue()), false);
    return true;
  }

  private void seal(Membership.Ticket ticket, boolean withCheckpoint, boolean last) {
    boolean refresh = last || sealer.isRefreshDue();
    long startMillis = context.readSteadyClock();
    Sealer.Sealed sealed = sealer.seal(ticket, last);
    throttle.sealed(context.delivered(), context.readSteadyClock() - startMillis);
    context.allowDeliveries(throttle.limit());
    sendToSinks();
    TriggerReporter.Timing timing =
        new TriggerReporter.Timing(
            Math.min(workBeganMillis, context.nowMillis()),
            context.nowMillis(),
            last || !pacer.isReading());
    workBeganMillis = NO_WORK;
    Checkpoint checkpoint = withCheckpoint ? checkpoints.take(refresh) : null;
    lastSealMillis = context.steadyMillis();
    Commit commit = sealed.commit();
    if (commit == null) {
      committed(Map.of(), sealed.counts(), sealed.consumed(), checkpoint, timing);
      return;
    }
    // Only the job holds the commit, so that its buffers are garbage as soon as they are written.
    Counts counts = sealed.counts();
    Map<Partition, Long> nowConsumed = sealed.consumed();
    counts.commits = 1;
    commits.start(
        publisher.showingAfter(() -> write(commit, counts)),
        ends -> {
          justCommitted = true;
          committed(ends, counts, nowConsumed, checkpoint, timing);
        });
  }

  private void committed(
      Map<Partition, Long> ends,
      Counts counts,
      Map<Partition, Long> nowConsumed,
      @Nullable Checkpoint checkpoint,
      TriggerReporter.Timing timing) {
    checkpoints.committed(sealer.committed(ends), checkpoint);
    consumed = nowConsumed;
    counts.afterCommit.forEach(Runnable::run);
    onCommitted.accept(counts);
    reporter.committed(counts, timing, this);
  }

  /**
   * A fetch that was sent during a commit was answered at its first record. One more, just before
   * the next seal, brings what has come since.
   */
  private boolean read(Duration wait) {
    boolean moved = intake.run(wait);
    if (justCommitted
        && appender == null
        && !intake.isCatchingUp()
        && sealer.hasWork()
        && !context.shouldYield()) {
      moved |= intake.run(MARKER_WAIT);
    }
    justCommitted = false;
    return moved;
  }

  /** With work to seal and no backlog, the committer is what to wait for, not input. */
  private Duration waitForInput(Duration wait, Membership.@Nullable Ticket ticket) {
    if (!wait.isZero() && !intake.hasBacklog() && tasks.connectors.awaitJob(JOB_WAIT)) {
      return Duration.ZERO;
    }
    if (wait.isZero()
        || ticket == null
        || appender != null
        || pacer.isReading()
        || intake.isCatchingUp()
        || !sealer.hasWork()) {
      boolean awaitsJob = replays.isBusy() || commits.isBusy();
      return awaitsJob && wait.compareTo(JOB_WAIT) > 0 ? JOB_WAIT : wait;
    }
    commits.settle(COMMIT_WAIT);
    return Duration.ZERO;
  }

  private boolean waitForRoom(Duration wait) {
    if (commits.isBusy() || stores.isBusy()) {
      return (commits.isBusy() ? commits : stores).settle(wait);
    }
    LockSupport.parkNanos(wait.toNanos());
    return false;
  }

  private void purge() {
    if (context.steadyMillis() >= nextPurgeMillis && !consumed.equals(purged)) {
      nextPurgeMillis = context.steadyMillis() + PURGE_MILLIS;
      purged = consumed;
      log.purge(purged);
    }
  }
}
