package io.millrace.internal.worker;

import io.millrace.internal.chain.Downstream;
import io.millrace.internal.chain.Upstream;
import io.millrace.internal.commit.CommitLimit;
import io.millrace.internal.commit.CommitPipeline;
import io.millrace.internal.commit.Publisher;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.Activity;
import io.millrace.internal.context.Background;
import io.millrace.internal.context.Blame;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.group.Environment;
import io.millrace.internal.input.GlobalTables;
import io.millrace.internal.input.Intake;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.query.StaleState;
import io.millrace.internal.restore.Checkpoints;
import io.millrace.internal.restore.Replayer;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.time.Timekeeper;
import io.millrace.internal.trigger.RunParticipation;
import io.millrace.internal.trigger.TriggerSchedule;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.backend.Backend;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A worker's work since it last went back to what Kafka has committed: its tasks, their caches, and
 * the pipeline of commits. Any failure throws the whole of it away, so there is one way to recover,
 * and it is the one that a crash takes too. The worker's thread owns it.
 *
 * <p>A step's phases are in this order because:
 *
 * <ol>
 *   <li>Finished jobs free memory, which decides whether there is room to go on.
 *   <li>Expiry, and all else that is due, comes before input, so that no record sees a row or a
 *       window that should have gone.
 *   <li>Flow control comes after the trigger and new tasks, and before any read.
 *   <li>Time moves after reading, so that no watermark overtakes a record.
 *   <li>The seal comes last, to take all of that along.
 * </ol>
 */
final class Attempt implements AutoCloseable {
  /** How long to wait for a background job before looking for input again. */
  private static final Duration JOB_WAIT = Duration.ofMillis(2);

  /** The same for a commit. Input that is read meanwhile could not be committed any sooner. */
  private static final Duration COMMIT_WAIT = Duration.ofMillis(10);

  /** About what the markers of a commit take, which the next one has to wait for in any case. */
  private static final Duration MARKER_WAIT = Duration.ofMillis(1);

  /** What outlasts a worker's attempts. */
  record Memory(Blame blame, CommitLimit limit, RunParticipation run, Activity activity) {}

  final Tasks tasks;
  final Timekeeper time;
  final TriggerSchedule trigger;
  final CommitPipeline commits;
  final Upstream upstream;
  private final WorkerContext context;
  private final ConnectorThreads connectors;
  private final LogWriter writer;
  private final Checkpoints checkpoints;
  private final Replayer replayer;
  private final Publisher publisher;
  private final FlowControl flow;
  private final Downstream downstream;

  Attempt(
      Deployment deployment,
      Environment environment,
      String writerId,
      Memory memory,
      GlobalTables globals,
      Mirrors mirrors,
      CommitPipeline.Listener listener) {
    Log log = environment.log();
    this.context =
        new WorkerContext(
            deployment,
            environment.clock(),
            memory.blame(),
            memory.activity(),
            globals,
            environment.adminCalls());
    this.connectors = environment.connectorThreads();
    // This settles whatever the last attempt left open, so it comes before any offset is read.
    this.writer = log.writer(writerId, memory.limit().patience());
    Intake intake = null;
    try {
      intake = new Intake(log.reader(writerId), context);
      this.tasks = new Tasks(context, intake, log, environment.storage(), connectors);
      this.trigger = TriggerSchedule.of(tasks, log, memory.run(), writerId);
    } catch (RuntimeException e) {
      writer.close();
      if (intake != null) {
        intake.close();
      }
      throw e;
    }
    this.time = new Timekeeper(tasks, log);
    this.checkpoints = new Checkpoints(context, tasks, new Background(environment.background()));
    this.replayer = new Replayer(tasks, new Background(environment.background()));
    this.publisher = new Publisher(tasks, mirrors, log);
    this.flow = new FlowControl(tasks, time, replayer);
    this.upstream = new Upstream(tasks, log);
    this.downstream = new Downstream(tasks, time, trigger, log, writerId);
    this.commits =
        new CommitPipeline(
            tasks,
            time,
            trigger,
            downstream,
            checkpoints,
            publisher,
            memory.limit(),
            environment,
            writer,
            listener);
  }

  /**
   * Does a bounded amount of work, and says whether there was any.
   *
   * @param ticket null in mid-rebalance, when nothing may be sealed
   */
  boolean step(Duration wait, Membership.@Nullable Ticket ticket, boolean draining) {
    context.startTiming();
    context.setDraining(draining);
    int running = tasks.running().size();
    boolean worked = finishJobs();
    if (tasks.running().size() > running) {
      // Status must show a new task before its first record, on which user code may block.
      return true;
    }
    worked |=
        mustSeal()
            ? commits.sealIfDue(ticket, false) || waitForRoom(wait)
            : process(worked ? Duration.ZERO : wait, ticket);
    return worked || !context.calls().isEmpty();
  }

  private boolean finishJobs() {
    boolean worked = commits.settle(Duration.ZERO);
    worked |= checkpoints.writes.settle(Duration.ZERO);
    context.adminCalls().settle();
    tasks.maintain();
    publisher.step();
    context.cache().trim();
    commits.purge();
    if (!context.calls().isEmpty()) {
      context.calls().work();
      trigger.afterProcessing();
      worked = true;
    }
    return worked;
  }

  /** Whether the commit or the cache is full. */
  private boolean mustSeal() {
    Cache cache = context.cache();
    return context.isCommitFull()
        || (cache.isOverBudget() && (checkpoints.isUnderWay() || cache.hasUnstored()));
  }

  private boolean process(Duration wait, Membership.@Nullable Ticket ticket) {
    boolean worked = replayer.step();

    trigger.beforeReading();
    time.expire();
    worked |= time.isBehind();
    if (time.admitInput()) {
      worked |= read(worked ? Duration.ZERO : wait, ticket);
    }
    worked |= upstream.step();
    downstream.step();
    time.observe();
    worked |= time.advance(false);
    trigger.afterProcessing();
    if (!time.isBehind() && context.calls().isEmpty()) {
      trigger.caughtUp();
    }
    return commits.sealIfDue(ticket, hasBacklog()) || worked;
  }

  private boolean read(Duration wait, Membership.@Nullable Ticket ticket) {
    boolean worked = tasks.outboxes.step();
    if (flow.apply()) {
      commits.restartWait();
      worked = true;
    }
    if (context.calls().isFull()) {
      return true;
    }
    worked |= tasks.splitSources.step(tasks.board);
    worked |= tasks.intake.run(worked ? Duration.ZERO : waitForInput(wait, ticket));
    // A fetch that was sent during a commit was answered at its first record. One more, just before
    // the next seal, brings what has come since.
    if (commits.hasJustCommitted() && isReadyToSeal() && !context.shouldYield()) {
      worked |= tasks.intake.run(MARKER_WAIT);
    }
    return worked;
  }

  /** Waits for whatever else is sure to bring work. Returns how long to wait for input. */
  private Duration waitForInput(Duration wait, Membership.@Nullable Ticket ticket) {
    if (wait.isZero()) {
      return wait;
    }
    if (!tasks.intake.hasBacklog()
        && (tasks.splitSources.hasBacklog() || tasks.outboxes.isWriting())) {
      connectors.await(tasks.splitSources.hasBatch() ? Duration.ZERO : JOB_WAIT);
      return Duration.ZERO;
    }
    if (ticket != null && !trigger.isReading() && isReadyToSeal()) {
      commits.settle(COMMIT_WAIT);
      return Duration.ZERO;
    }
    boolean awaitsJob =
        replayer.writes.isBusy() || commits.isBusy() || context.adminCalls().isBusy();
    return awaitsJob && wait.compareTo(JOB_WAIT) > 0 ? JOB_WAIT : wait;
  }

  private boolean waitForRoom(Duration wait) {
    if (commits.isBusy() || checkpoints.writes.isBusy()) {
      return commits.isBusy() ? commits.settle(wait) : checkpoints.writes.settle(wait);
    }
    LockSupport.parkNanos(wait.toNanos());
    return false;
  }

  private boolean isReadyToSeal() {
    return trigger.commitMillis().isEmpty() && !tasks.intake.isCatchingUp() && commits.hasWork();
  }

  private boolean hasBacklog() {
    return tasks.intake.hasBacklog()
        || time.isBehind()
        || trigger.isReading()
        || tasks.splitSources.hasBacklog();
  }

  /** Whether all that it has been given to read is committed. */
  boolean isAtRest() {
    return !commits.isBusy() && !tasks.intake.hasBacklog() && !commits.hasWork();
  }

  /** Says whether the sinks have published all, or cannot. Step it, and ask again, until then. */
  boolean flushSinks() {
    context.startTiming();
    return tasks.outboxes.flush(
        isAtRest()
            && !time.isBehind()
            && context.calls().isEmpty()
            && tasks.exchanges.stream().noneMatch(Exchange::hasDetour));
  }

  /**
   * Lets go of the tasks that are not in the share. Their cached state is not stored, which would
   * hold up all tasks; if they come back, they replay it.
   */
  void keepOnly(Set<Integer> share, Membership.Ticket ticket) {
    context.startTiming();
    if (!tasks.owned().allMatch(share::contains)) {
      context.calls().windDown();
      commits.commitAll(ticket);
    }
    tasks.keepOnly(share);
  }

  /**
   * Commits all, ends queries since other instances may then run the tasks, leaves, and stores all.
   */
  void finish(Membership.Ticket ticket, Runnable leaveGroup) {
    context.startTiming();
    context.calls().windDown();
    commits.commitAll(ticket);
    publisher.close();
    leaveGroup.run();
    checkpoints.storeAll();
    replayer.finish();
  }

  /** For how long the oldest commit or write to disk has been under way. */
  Duration jobAge() {
    return Duration.ofNanos(
        Math.max(
            commits.busyNanos(),
            Math.max(checkpoints.writes.busyNanos(), replayer.writes.busyNanos())));
  }

  @Override
  public void close() {
    publisher.close();
    release(Backend::close);
  }

  /** Closes, but leaves the committed state open if queries read it. */
  void closeLeaving(StaleState stale) {
    release(publisher.leaveTo(stale) ? stale::keep : Backend::close);
  }

  private void release(Consumer<Backend> takeBackend) {
    context.startTiming();
    context.calls().cancel();
    commits.abandon();
    checkpoints.writes.abandon();
    replayer.writes.abandon();
    // First, since readers wait for its open transaction.
    writer.close();
    try (trigger) {
      replayer.salvage();
    } finally {
      tasks.closeAll(takeBackend);
      tasks.intake.close();
    }
  }
}
