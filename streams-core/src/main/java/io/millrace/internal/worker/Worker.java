package io.millrace.internal.worker;

import io.millrace.internal.assign.Assignor;
import io.millrace.internal.exchange.Blame;
import io.millrace.internal.exchange.Counts;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Membership;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.task.GlobalTables;
import io.millrace.internal.wire.MemberNote;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One member of the group, and the tasks that it is given. One thread owns it and calls {@link
 * #step} over and over: a thread of the engine, or a test's.
 */
public final class Worker {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);

  /** A rebalance takes several polls of the group, each of which comes after a wait. */
  private static final Duration REBALANCE_WAIT = Duration.ofMillis(5);

  private static final int MAX_FAILURES_WITH_A_TWIN = 10;

  /** What a worker knows of itself at one moment. */
  public record Snapshot(
      boolean settled,
      List<Status.Task> tasks,
      List<Status.Watermark> watermarks,
      Counts counts,
      long cachedBytes) {}

  private final Deployment deployment;
  private final Environment environment;
  private final GlobalTables globals;
  private final String writerPrefix;
  private final String writerId;
  private final Blame blame = new Blame();
  private final Recovery recovery;
  private final Counts committed = new Counts();
  private final Membership membership;

  private @Nullable Attempt attempt;
  private Set<Integer> share = Set.of();
  private List<String> roster = List.of();
  private int generation;
  private int failuresWithATwin;

  /** Null from asking to join until the group has answered. */
  private Membership.@Nullable Ticket ticket;

  /** Whether the writers that are not on the latest roster have been fenced. */
  private boolean departedAreFenced;

  public Worker(Deployment deployment, Environment environment, GlobalTables globals, int index) {
    this.globals = globals;
    this.deployment = deployment;
    this.environment = environment;
    // No application id holds a colon, so the prefix is this application's alone.
    this.writerPrefix = deployment.config().applicationId() + ":";
    this.writerId = writerPrefix + environment.storage().id() + ":" + index;
    this.recovery = new Recovery(deployment, environment, blame);
    this.membership =
        environment
            .log()
            .join(
                deployment.config().applicationId(),
                deployment.topics().progress(),
                writerId,
                new Rebalancing());
  }

  /**
   * Does a bounded amount of work. With nothing to do it waits, for at most the given time.
   *
   * @return whether it did anything, so that another step may find more to do
   * @throws MillraceException if the application must stop; then call {@link #abort}
   */
  public boolean step(Duration wait) {
    Membership.Ticket before = ticket;
    try {
      membership.poll();
      Duration bounded =
          ticket == null && wait.compareTo(REBALANCE_WAIT) > 0 ? REBALANCE_WAIT : wait;
      boolean worked = before != ticket;
      worked |= recovery.mayTry() && globals.advance(bounded);
      if (ticket != null && !share.isEmpty() && recovery.mayTry() && globals.isLoaded()) {
        worked |= takeUpShare();
      }
      if (attempt == null) {
        LockSupport.parkNanos(worked ? 0 : bounded.toNanos());
        return worked;
      }
      return attempt.step(worked ? Duration.ZERO : bounded, ticket) || worked;
    } catch (RuntimeException e) {
      recover(e);
      return true;
    }
  }

  /** Commits what it can, stores its state, and leaves the group, which then rebalances at once. */
  public void stop() {
    try {
      if (attempt != null && ticket != null) {
        attempt.handOver(Set.of(), ticket);
      }
    } catch (LogException e) {
      LOG.warn(
          "The last commit failed, so its records will be processed again: {}", e.getMessage());
    } finally {
      abort();
    }
  }

  /** Drops all that is not committed, and leaves the group. */
  public void abort() {
    try (membership) {
      dropAttempt();
    } finally {
      globals.closeReader();
    }
  }

  /**
   * Raises the watermark of a source's partitions in the running tasks, for a test that moves event
   * time itself. Like all else it is lost unless a commit follows.
   */
  public void promise(int source, long watermark) {
    if (attempt != null) {
      attempt.promise(source, watermark);
    }
  }

  public Snapshot snapshot() {
    Counts counts = new Counts().add(committed);
    if (attempt == null) {
      return new Snapshot(ticket != null && share.isEmpty(), List.of(), List.of(), counts, 0);
    }
    return new Snapshot(
        ticket != null && attempt.tasks().areRunning(share),
        attempt.tasks().status(),
        attempt.watermarks(),
        counts,
        attempt.cachedBytes());
  }

  /** Any failure as the exception that users see. */
  public static MillraceException explain(Throwable failure) {
    return Recovery.asFatal(failure);
  }

  private boolean takeUpShare() {
    if (attempt == null) {
      attempt = new Attempt(deployment, environment, writerId, blame, globals, this::onCommitted);
    }
    if (!departedAreFenced) {
      fenceDeparted();
    }
    Set<Integer> held = attempt.tasks().ids();
    int before = held.size();
    if (before < share.size()) {
      attempt
          .tasks()
          .open(
              share.stream()
                  .filter(task -> !held.contains(task))
                  .collect(Collectors.toCollection(TreeSet::new)));
    }
    return held.size() > before;
  }

  /**
   * A dead member's open transaction would block every reader of what it wrote until it timed out.
   */
  private void fenceDeparted() {
    List<String> departed =
        environment.log().openTransactions(writerPrefix).stream()
            .filter(id -> !roster.contains(id))
            .sorted()
            .toList();
    if (!departed.isEmpty()) {
      LOG.info("Fencing {}, which left the group with a transaction open", departed);
      environment.log().fence(departed);
    }
    departedAreFenced = true;
  }

  private void onCommitted(Counts counts) {
    committed.add(counts);
    if (counts.recordsIn > 0) {
      recovery.progressed();
    }
  }

  private void recover(RuntimeException failure) {
    dropAttempt();
    departedAreFenced = false;
    recovery.after(failure);
    failuresWithATwin = Collections.frequency(roster, writerId) > 1 ? failuresWithATwin + 1 : 0;
    if (failuresWithATwin == MAX_FAILURES_WITH_A_TWIN) {
      throw new MillraceException(
          "Another instance runs on a copy of this state folder, and the two keep fencing each other. Delete the file named id from one of the copies",
          failure);
    }
  }

  private void dropAttempt() {
    Attempt dropped = attempt;
    attempt = null;
    if (dropped != null) {
      dropped.close();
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

  private final class Rebalancing implements Membership.Listener {
    @Override
    public byte[] joining() {
      // A commit that met the next generation would fail although nothing of ours had moved.
      ticket = null;
      guarded(Attempt::drain);
      return new MemberNote(
              writerId,
              environment.storage().id(),
              deployment.manifest().revision(),
              environment.storage().tasks())
          .encode();
    }

    @Override
    public Map<String, Membership.Share> assign(List<Membership.Claim> claims) {
      List<Assignor.Member> members =
          claims.stream()
              .map(
                  claim ->
                      new Assignor.Member(
                          claim.memberId(),
                          MemberNote.decode(claim.note()),
                          claim.generation(),
                          claim.tasks()))
              .toList();
      byte[] writers =
          MemberNote.encodeRoster(
              members.stream().map(member -> member.note().writerId()).toList());
      Map<String, Membership.Share> shares = new TreeMap<>();
      Assignor.assign(deployment.width(), members)
          .forEach((id, tasks) -> shares.put(id, new Membership.Share(tasks, writers)));
      return shares;
    }

    @Override
    public void assigned(Membership.Share given) {
      Membership.Ticket fresh = membership.ticket();
      if (fresh.generation() != generation + 1) {
        // In a generation that this worker missed, another may have run its tasks.
        dropAttempt();
      }
      generation = fresh.generation();
      ticket = fresh;
      share = new TreeSet<>(given.tasks());
      roster = MemberNote.decodeRoster(given.note());
      departedAreFenced = false;
      LOG.info("{} has the tasks {} in generation {}", writerId, share, generation);
      guarded(
          current -> {
            Set<Integer> leaving = new TreeSet<>(current.tasks().ids());
            leaving.removeAll(share);
            if (!leaving.isEmpty()) {
              current.handOver(leaving, fresh);
            }
          });
      if (share.isEmpty()) {
        dropAttempt();
      }
    }

    @Override
    public void lost() {
      LOG.warn(
          "{} was dropped from the group. What it had not committed will be processed again",
          writerId);
      ticket = null;
      share = Set.of();
      dropAttempt();
    }
  }
}
