package io.millrace.internal.worker;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.commit.CommitLimit;
import io.millrace.internal.commit.CommitPipeline;
import io.millrace.internal.context.Activity;
import io.millrace.internal.context.Blame;
import io.millrace.internal.context.Counts;
import io.millrace.internal.group.Directory;
import io.millrace.internal.group.Environment;
import io.millrace.internal.group.GroupMember;
import io.millrace.internal.input.GlobalTables;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Membership;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.query.StaleState;
import io.millrace.internal.trigger.RunParticipation;
import io.millrace.internal.wire.MemberNote;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import io.millrace.status.Status;
import io.millrace.status.TriggerProgress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One member of the group, and the tasks that it is given. One thread owns it and calls {@link
 * #step} over and over: a thread of the engine, or a test's.
 */
public final class Worker {
  private static final SafeLog LOG = SafeLog.of(Worker.class);

  /** A rebalance takes several polls of the group, each of which comes after a wait. */
  private static final Duration REBALANCE_WAIT = Duration.ofMillis(5);

  /** What a worker knows of itself at one moment. */
  public record Snapshot(
      boolean settled,
      List<Status.Task> tasks,
      List<Status.Task> standbys,
      List<Status.Watermark> watermarks,
      Map<String, Duration> sinkDelays,
      Counts counts,
      long cachedBytes,
      Duration jobAge,
      Duration batchesBehind,
      Map<String, Duration> callWaits,
      Directory directory,
      @Nullable Trouble trouble) {}

  private final Deployment deployment;
  private final Environment environment;
  private final GlobalTables globals;
  private final Mirrors mirrors;
  private final Attempt.Memory memory;
  private final Recovery recovery;
  private final Counts committed = new Counts();

  private final StaleState stale = new StaleState();
  private final TriggerReporter reporter;
  private final GroupMember member;
  private @Nullable Attempt attempt;
  private boolean readsInput = true;

  public Worker(
      Deployment deployment,
      Environment environment,
      GlobalTables globals,
      Mirrors mirrors,
      int index) {
    this.memory =
        new Attempt.Memory(
            new Blame(deployment.skips()),
            new CommitLimit(deployment.memory()),
            new RunParticipation(),
            new Activity());
    this.mirrors = mirrors;
    this.globals = globals;
    this.deployment = deployment;
    this.environment = environment;
    this.recovery = new Recovery(deployment, environment, memory.blame(), globals);
    this.reporter = new TriggerReporter(index, environment.clock());
    this.member = new GroupMember(deployment, environment, index, new Rebalancing());
  }

  /**
   * Does a bounded amount of work. With nothing to do it waits, for at most the given time.
   *
   * @return whether it did anything, so that another step may find more to do
   * @throws MillraceException if the application must stop; then call {@link #abort}
   */
  public boolean step(Duration wait) {
    Membership.Ticket before = member.ticket();
    try {
      member.poll();
      Membership.Ticket ticket = member.ticket();
      boolean rebalancing = ticket == null || !member.departedAreFenced() || member.isAsking();
      Duration bounded = rebalancing && wait.compareTo(REBALANCE_WAIT) > 0 ? REBALANCE_WAIT : wait;
      boolean worked = before != ticket;
      worked |= recovery.mayTry() && globals.advance(bounded);
      if (ticket != null && recovery.mayTry()) {
        worked |= member.fenceDeparted(attempt != null);
        worked |= member.departedAreFenced() && globals.isLoaded() && takeUpShare();
      }
      if (attempt == null) {
        LockSupport.parkNanos(worked ? 0 : bounded.toNanos());
        return worked;
      }
      boolean draining = !readsInput || member.orders().draining();
      attempt.tasks.worker.successors().setUnread(member.unreadBySuccessor());
      return attempt.step(worked ? Duration.ZERO : bounded, ticket, draining) || worked;
    } catch (RuntimeException e) {
      recover(e);
      return true;
    }
  }

  /**
   * Asks the other instances to warm its tasks up. Step it while it {@link #isAwaited}, then stop
   * it.
   */
  public void startLeaving() {
    member.startLeaving();
  }

  /** From now on it only drains the exchanges. */
  public void readNoInput() {
    readsInput = false;
  }

  /**
   * Stops reading, and has the sink connectors publish what they hold. Step it, and ask again,
   * until it says that this is done or cannot be.
   */
  public boolean flushSinks() {
    return attempt == null || attempt.flushSinks();
  }

  /**
   * For a test, whose clock stands still: source connectors and earlier applications are asked for
   * news at the next step.
   */
  public void lookAgain() {
    globals.lookAgain();
    if (attempt != null) {
      attempt.tasks.splitSources.lookAgain();
      attempt.upstream.lookAgain();
    }
  }

  public boolean isAwaited() {
    return member.isAwaited();
  }

  /**
   * Commits what it can, and leaves the group before it stores its state, so nobody waits for that.
   */
  public void stop() {
    try {
      Membership.Ticket ticket = member.ticket();
      if (attempt != null && ticket != null) {
        attempt.finish(ticket, member::close);
      }
    } catch (LogException | CodecUnavailableException e) {
      LOG.warn(
          "It stops without its last commit or checkpoint, which a replay makes up for: {}",
          e.getMessage());
    } finally {
      abort();
    }
  }

  /** Drops all that is not committed, and leaves the group. */
  public void abort() {
    try (member) {
      dropAttempt();
    } finally {
      globals.closeReaders();
    }
  }

  /**
   * Raises the watermark of a source's partitions in the running tasks, for a test that moves event
   * time itself. Like all else it is lost unless a commit follows.
   */
  public void raiseWatermark(int source, long watermark) {
    if (attempt != null) {
      attempt.time.raiseWatermark(source, watermark);
    }
  }

  /** The listener hears of each trigger on the worker's thread, and must not throw. */
  public void reportTo(Consumer<TriggerProgress> listener) {
    reporter.reportTo(listener);
  }

  /** Whether all tasks, wherever they run, have finished the {@code availableNow} run. */
  public boolean hasFinishedRun() {
    return memory.run().isFinished();
  }

  /** For a test: the next step acts as if the trigger's interval had passed. */
  public void fire() {
    if (attempt != null) {
      attempt.trigger.fire();
    }
  }

  /** Any thread may look at it. */
  public Activity activity() {
    return memory.activity();
  }

  public int runningTasks() {
    return attempt == null ? 0 : attempt.tasks.running().size();
  }

  public Snapshot snapshot() {
    Counts counts = new Counts().add(committed);
    boolean inPlace = member.ticket() != null && member.orders().warming().isEmpty();
    boolean settled =
        inPlace
            && (attempt == null
                ? member.share().isEmpty()
                : attempt.tasks.areRunning(member.share()));
    if (settled && recovery.trouble() != null && (attempt == null || attempt.isAtRest())) {
      recovery.cameToRest();
    }
    if (attempt == null) {
      return new Snapshot(
          settled,
          List.of(),
          List.of(),
          List.of(),
          Map.of(),
          counts,
          0,
          Duration.ZERO,
          Duration.ZERO,
          Map.of(),
          member.directory(),
          recovery.trouble());
    }
    return new Snapshot(
        settled,
        attempt.tasks.status(true),
        attempt.tasks.status(false),
        attempt.time.status(),
        attempt.tasks.outboxes.delays(),
        counts,
        attempt.tasks.worker.cache().bytes(),
        attempt.jobAge(),
        Duration.ofMillis(attempt.time.batchesBehindMillis()),
        attempt.tasks.worker.calls().longestWaits(),
        member.directory(),
        recovery.trouble());
  }

  /** Any failure as the exception that users see. */
  public static MillraceException explain(Throwable failure) {
    return Recovery.asFatal(failure);
  }

  private boolean takeUpShare() {
    // Only after a broker has answered does it get here.
    stale.release();
    Set<Integer> followed = member.orders().followed();
    if (!member.isAdmitted()) {
      return false;
    }
    if (member.share().isEmpty() && followed.isEmpty()) {
      dropAttempt();
      return false;
    }
    if (attempt == null) {
      attempt =
          new Attempt(
              deployment,
              environment,
              member.writerId(),
              memory,
              globals,
              mirrors,
              this::onCommitted);
    }
    boolean changed = attempt.tasks.takeUp(member.share(), followed);
    return member.askForWarm(attempt.tasks::isWarm) || changed;
  }

  private void onCommitted(Counts counts, CommitPipeline.Timing timing) {
    committed.add(counts);
    reporter.committed(counts, timing, requireNonNull(attempt));
    if (counts.recordsIn > 0) {
      recovery.progressed();
    }
  }

  private void recover(RuntimeException failure) {
    memory.activity().enter(Activity.NO_STAGE);
    boolean onData =
        failure instanceof OperatorFailure || failure.getCause() instanceof CorruptDataException;
    RuntimeException cause = onData ? unlessDropped(failure) : failure;
    if (cause instanceof LogException ofLog && ofLog.isRetriable()) {
      endAttempt(ended -> ended.closeLeaving(stale));
    } else {
      dropAttempt();
    }
    member.fenceAgain();
    recovery.after(cause);
    committed.retries++;
  }

  /**
   * A worker that the group has dropped unawares reads its successors' exchange records on top of
   * its own work, so its operators may fail on data that is sound, or is of a newer version.
   * Neither the application nor a record is to be blamed for that.
   */
  private RuntimeException unlessDropped(RuntimeException failure) {
    Membership.Ticket ticket = member.ticket();
    if (ticket == null) {
      return LogException.retriable(failure.getMessage() + ", in mid-rebalance", failure);
    }
    try {
      if (attempt != null) {
        attempt.commits.proveMembership(ticket);
      }
      return failure;
    } catch (LogException e) {
      return e.isRetriable() ? e : failure;
    }
  }

  private void dropAttempt() {
    stale.release();
    endAttempt(Attempt::close);
  }

  private void endAttempt(Consumer<Attempt> close) {
    Attempt ended = attempt;
    attempt = null;
    if (ended != null) {
      close.accept(ended);
    }
  }

  /** A failure in here must not reach the group's client, which would be left in mid-rebalance. */
  private void guarded(Consumer<Attempt> action) {
    try {
      if (attempt != null) {
        action.accept(attempt);
      }
    } catch (RuntimeException e) {
      recover(e);
    }
  }

  private final class Rebalancing implements GroupMember.Listener {
    @Override
    public Map<Integer, MemberNote.Copy> prepareToJoin() {
      guarded(current -> current.commits.drain());
      return attempt == null ? Map.of() : attempt.tasks.copies();
    }

    @Override
    public void keepOnly(Set<Integer> share, Membership.Ticket ticket) {
      guarded(current -> current.keepOnly(share, ticket));
      // Another worker here may be waiting for those folders.
      stale.release();
    }

    @Override
    public void giveUp() {
      dropAttempt();
    }
  }
}
