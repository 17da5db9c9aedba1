package io.millrace.internal.commit;

import io.millrace.internal.chain.Downstream;
import io.millrace.internal.context.Background;
import io.millrace.internal.context.Counts;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.group.Environment;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.restore.Checkpoint;
import io.millrace.internal.restore.Checkpoints;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.time.Timekeeper;
import io.millrace.internal.trigger.TriggerSchedule;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Seals a worker's work into commits, and writes them on another thread while the worker goes on.
 * That worker owns it.
 *
 * <p>One commit is in flight at a time, and its sequel runs before the next is sealed. A checkpoint
 * is taken at a seal, and written only once that has committed.
 *
 * <p>Work that cannot break off, such as one record's fan-out or a flush, may outgrow the heap's
 * share. Its records are then <em>written ahead</em> into the transaction that the next seal ends.
 */
public final class CommitPipeline {
  /** Twice a million records of 1 KB. Past it, a fan-out is taken to be endless. */
  private static final long MAX_FAN_OUT_BYTES = 2L << 30;

  private static final Duration ABANDON_WAIT = Duration.ofSeconds(1);
  private static final long PURGE_MILLIS = 10_000;
  private static final long NO_WORK = Long.MAX_VALUE;

  /** Hears of each commit, on the worker's thread. */
  public interface Listener {
    void committed(Counts counts, Timing timing);
  }

  /** When the work of a commit began and was sealed, and whether it ends a trigger. */
  public record Timing(long beganMillis, long sealedMillis, boolean endsTrigger) {}

  /** One commit, from its first record to its end. The committer owns it while it is in flight. */
  private static final class Transaction {
    CommitLimit.Size size = new CommitLimit.Size(0, 0, false, false);
    boolean sealing;
    boolean wroteAhead;

    /** Of writing ahead. User code may have caught it on its way up, but records are gone. */
    @Nullable RuntimeException failure;

    long beganMillis = Long.MAX_VALUE;
    long endedMillis;

    void start(long nowMillis) {
      beganMillis = Math.min(beganMillis, nowMillis);
      endedMillis = nowMillis;
    }

    long millis() {
      return endedMillis - beganMillis;
    }
  }

  private final WorkerContext worker;
  private final Tasks tasks;
  private final TriggerSchedule trigger;
  private final Sealer sealer;
  private final SealPolicy policy;
  private final CommitLimit limit;
  private final Checkpoints checkpoints;
  private final Publisher publisher;
  private final Log log;
  private final InstantSource clock;
  private final LogWriter writer;
  private final Background commits;
  private final Listener listener;
  private boolean justCommitted;

  private Transaction open = new Transaction();
  private @Nullable Transaction inFlight;

  private long workBeganMillis = NO_WORK;
  private long lastSealMillis;
  private Map<Partition, Long> consumed = Map.of();
  private Map<Partition, Long> purged = Map.of();
  private long nextPurgeMillis;

  public CommitPipeline(
      Tasks tasks,
      Timekeeper time,
      TriggerSchedule trigger,
      Downstream downstream,
      Checkpoints checkpoints,
      Publisher publisher,
      CommitLimit limit,
      Environment environment,
      LogWriter writer,
      Listener listener) {
    this.worker = tasks.worker;
    this.tasks = tasks;
    this.trigger = trigger;
    this.sealer = new Sealer(tasks, time, trigger, downstream);
    this.policy = new SealPolicy(worker.deployment().config().maxCommitInterval().toMillis());
    this.limit = limit;
    this.checkpoints = checkpoints;
    this.publisher = publisher;
    this.log = environment.log();
    this.clock = environment.clock();
    this.writer = writer;
    this.commits = new Background(environment.background());
    this.listener = listener;
    this.lastSealMillis = worker.steadyMillis();
    worker.limitCommits(limit.bytes(), limit.work());
    worker.outgoing().overflowAt(worker.deployment().memory().heldCommitBytes(), this::writeAhead);
  }

  /** Runs the sequel of the commit in flight, if that ends within the wait. Says whether it did. */
  public boolean settle(Duration wait) {
    return commits.settle(wait);
  }

  /** Finishes the commit in flight, if any. */
  public void drain() {
    commits.drain();
  }

  public boolean isBusy() {
    return commits.isBusy();
  }

  public long busyNanos() {
    return commits.busyNanos();
  }

  /** Whether a commit has ended since this was last asked. */
  public boolean hasJustCommitted() {
    boolean just = justCommitted;
    justCommitted = false;
    return just;
  }

  public boolean hasWork() {
    return sealer.hasWork();
  }

  /** The wait for a trigger is no reason to commit in the middle of it. */
  public void restartWait() {
    lastSealMillis = worker.steadyMillis();
  }

  /**
   * Seals a commit if one is due. Says whether it did.
   *
   * @param ticket null in mid-rebalance, when nothing may be sealed
   */
  public boolean sealIfDue(Membership.@Nullable Ticket ticket, boolean hasBacklog) {
    if (workBeganMillis == NO_WORK && worker.counts().recordsIn > 0) {
      workBeganMillis = worker.timingBeganMillis();
    }
    if (ticket == null || commits.isBusy()) {
      return false;
    }
    boolean checkpoint =
        checkpoints.isDue(tasks.intake.hasBacklog())
            || (!checkpoints.isUnderWay() && publisher.needsCheckpoint());
    SealPolicy.Decision decision =
        policy.decide(
            new SealPolicy.Situation(
                worker.isCommitFull(),
                checkpoint,
                hasBacklog,
                worker.steadyMillis() - lastSealMillis,
                trigger.commitMillis()));
    if (decision == SealPolicy.Decision.WAIT
        || (decision == SealPolicy.Decision.SEAL_IF_CHANGED && !sealer.hasWork())) {
      return false;
    }
    seal(ticket, checkpoint || (!checkpoints.isUnderWay() && sealer.isRefreshDue()), false);
    return true;
  }

  /** Commits all that has been processed. */
  public void commitAll(Membership.Ticket ticket) {
    worker.startTiming();
    commits.drain();
    seal(ticket, false, true);
    commits.drain();
    log.purge(consumed);
  }

  /** Throws unless the group takes the ticket. Only closing may follow, which aborts the proof. */
  public void proveMembership(Membership.Ticket ticket) {
    commits.drain();
    if (!open.wroteAhead) {
      writer.begin();
    }
    Partition anchor =
        new Partition(worker.deployment().topics().progress(), tasks.owned().findFirst().orElse(0));
    writer.sendOffsets(Map.of(anchor, new Committed(0, "")), ticket);
  }

  /** Ends the commit in flight, whatever becomes of it. */
  public void abandon() {
    // The client would try for its whole timeout, as it does for the offsets of a deleted topic.
    commits.abandonAfter(ABANDON_WAIT);
    if (open.wroteAhead && inFlight == null) {
      open.size = sizeNow(worker.outgoing().bytes(), false);
      open.endedMillis = clock.millis();
      inFlight = open;
    }
    if (inFlight != null) {
      limit.failed(inFlight.size, inFlight.millis());
    }
  }

  private void seal(Membership.Ticket ticket, boolean withCheckpoint, boolean last) {
    assert !commits.isBusy();
    boolean refresh = last || sealer.isRefreshDue();
    boolean atLimit = worker.isAtCommitLimit();
    Transaction sealing = open;
    sealing.start(clock.millis());
    sealing.sealing = true;
    Sealer.Sealed sealed = sealer.seal(ticket, last);
    if (sealing.failure != null) {
      throw sealing.failure;
    }
    trigger.afterProcessing();
    sealing.size = sizeNow(sealed.bytes(), atLimit);
    inFlight = sealing;
    open = new Transaction();
    lastSealMillis = worker.readSteadyClock();
    Timing timing =
        new Timing(
            Math.min(workBeganMillis, worker.nowMillis()),
            worker.nowMillis(),
            last || !trigger.isReading());
    workBeganMillis = NO_WORK;
    Checkpoint checkpoint = withCheckpoint ? checkpoints.take(refresh) : null;
    worker.beginCommit();
    // Only the job holds the commit, so that its buffers are garbage as soon as they are written.
    Counts counts = sealed.counts();
    Map<Partition, Long> nowConsumed = sealed.consumed();
    Consumer<Map<Partition, Long>> sequel =
        ends -> {
          inFlight = null;
          justCommitted = counts.commits > 0;
          limit.committed(sealing.size, sealing.millis());
          worker.limitCommits(limit.bytes(), limit.work());
          checkpoints.committed(sealer.committed(ends), checkpoint);
          consumed = nowConsumed;
          counts.afterCommit.forEach(Runnable::run);
          listener.committed(counts, timing);
        };
    Commit commit = sealed.commit();
    if (commit == null) {
      sequel.accept(Map.of());
    } else {
      counts.commits = 1;
      commits.start(publisher.showingAfter(() -> write(commit, sealing, counts)), sequel);
    }
  }

  private CommitLimit.Size sizeNow(long bytes, boolean atLimit) {
    return new CommitLimit.Size(bytes, worker.work(), atLimit, open.wroteAhead);
  }

  /** On the committer's thread. */
  private Map<Partition, Long> write(Commit commit, Transaction transaction, Counts counts) {
    long startNanos = System.nanoTime();
    try {
      trigger.beforeCommit();
      return commit.writeTo(writer, transaction.wroteAhead);
    } finally {
      counts.commitNanos = System.nanoTime() - startNanos;
      transaction.endedMillis = clock.millis();
    }
  }

  /**
   * Called from within an operator, so the last commit's sequel, which touches operators, must
   * wait.
   */
  private void writeAhead(List<RecordBuffer> records) {
    try {
      if (open.failure != null) {
        throw open.failure;
      }
      if (!open.sealing && worker.outgoing().bytes() > MAX_FAN_OUT_BYTES) {
        throw new OperatorFailure.Refused(
            "it has made over "
                + (MAX_FAN_OUT_BYTES >> 30)
                + " GiB of output from one record, which is the limit");
      }
      if (!open.wroteAhead) {
        commits.join();
        open.start(clock.millis());
        writer.begin();
        open.wroteAhead = true;
      }
      records.forEach(writer::send);
    } catch (RuntimeException e) {
      open.failure = e;
      throw e;
    }
  }

  /** Now and then has the exchanges delete what has been read and committed. */
  public void purge() {
    if (worker.steadyMillis() >= nextPurgeMillis && !consumed.equals(purged)) {
      nextPurgeMillis = worker.steadyMillis() + PURGE_MILLIS;
      purged = consumed;
      log.purge(purged);
    }
  }
}
