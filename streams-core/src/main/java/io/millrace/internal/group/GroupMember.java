package io.millrace.internal.group;

import io.millrace.internal.assign.Assignor;
import io.millrace.internal.context.AdminCalls;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Membership;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.upgrade.Gate;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.MemberNote.Copy;
import io.millrace.internal.wire.ShareNote;
import io.millrace.status.SafeLog;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A worker's place in the group: what it tells the leader, and what it was last told. That worker
 * owns it.
 */
public final class GroupMember implements Membership.Listener, AutoCloseable {
  private static final SafeLog LOG = SafeLog.of(GroupMember.class);

  /** Between two looks at a gate that is closed. */
  private static final long LOOK_MILLIS = 200;

  private static final long NEVER = Long.MIN_VALUE / 2;

  /**
   * What a rebalance needs of the worker. None of these may throw what the worker can recover from.
   */
  public interface Listener {
    /** Finishes the commit in flight, and says what it has of each task that it runs or follows. */
    Map<Integer, Copy> prepareToJoin();

    /** Commits and gives up the tasks that are not in its share. */
    void keepOnly(Set<Integer> share, Membership.Ticket ticket);

    /** Drops all that is not committed. */
    void giveUp();
  }

  private final Deployment deployment;
  private final Environment environment;
  private final Listener listener;
  private final String ownPrefix;
  private final String writerId;
  private final Membership membership;
  private final SpareFolders spareFolders;
  private final Gate gate;
  private final AdminCalls gateCalls;
  private final Fencing fencing;
  private MemberNote told;
  private Set<Integer> share = Set.of();

  /**
   * What it was running, and gave up in the last round. Its disk is as warm for those as after a
   * crash.
   */
  private List<Integer> released = List.of();

  private ShareNote orders = ShareNote.NONE;
  private Directory directory = Directory.NONE;
  private Membership.@Nullable Ticket ticket;
  private boolean leaving;
  private Gate.View view;
  private Membership.@Nullable Ticket lookedUnder;
  private int turnAtJoining;
  private long pausedMillis = NEVER;

  public GroupMember(Deployment deployment, Environment environment, int index, Listener listener) {
    this.deployment = deployment;
    this.environment = environment;
    this.listener = listener;
    String writerPrefix = deployment.topics().writerPrefix();
    this.ownPrefix = writerPrefix + environment.storage().id() + ":";
    this.writerId = ownPrefix + index;
    this.spareFolders = new SpareFolders(environment);
    this.gate = new Gate(deployment, environment.log());
    this.gateCalls = new AdminCalls(environment.adminCalls());
    this.view = gate.look(false, 0);
    this.fencing = new Fencing(environment, writerPrefix);
    this.told = note(Map.of());
    this.membership =
        environment
            .log()
            .join(
                deployment.config().applicationId(),
                deployment.topics().progress(),
                writerId,
                this);
  }

  public void poll() {
    membership.poll();
    if (ticket != null) {
      spareFolders.deleteOld();
    }
    gateCalls.settle();
  }

  public String writerId() {
    return writerId;
  }

  /** Null from asking to join until the group has answered. */
  public Membership.@Nullable Ticket ticket() {
    return ticket;
  }

  public Set<Integer> share() {
    return share;
  }

  public Directory directory() {
    return directory;
  }

  /** The operators whose input the version that is to take over would not read. */
  public Set<String> unreadBySuccessor() {
    return view.unread();
  }

  public ShareNote orders() {
    return orders;
  }

  /**
   * Asks for a rebalance as soon as a task that is to come here has caught up. Says whether it did.
   */
  public boolean askForWarm(IntPredicate isWarm) {
    boolean news =
        orders.warming().stream()
            .anyMatch(task -> told.copyOf(task) != Copy.WARM && isWarm.test(task));
    if (news) {
      membership.rejoin();
    }
    return news;
  }

  /** Asks the other instances, if there are any, to warm its tasks up and take them. */
  public void startLeaving() {
    leaving =
        !share.isEmpty() && orders.roster().stream().anyMatch(id -> !id.startsWith(ownPrefix));
    if (leaving) {
      membership.rejoin();
    }
  }

  /** Whether it has started to leave, and runs tasks that others are not yet ready for. */
  public boolean isAwaited() {
    return leaving && !share.isEmpty() && (!told.leaving() || ticket == null || orders.awaited());
  }

  /**
   * Works towards {@link #departedAreFenced}, and says whether it got further.
   *
   * @param writing if not, a transaction under this worker's id is from before a restart
   */
  public boolean fenceDeparted(boolean writing) {
    return fencing.advance(id -> id.equals(writerId) ? !writing : !orders.roster().contains(id));
  }

  public boolean departedAreFenced() {
    return fencing.isDone();
  }

  /** Whether its manifest may process its share. Ask once {@link #departedAreFenced}. */
  public boolean isAdmitted() {
    boolean admitted = lookedUnder == ticket && view.verdict() == Gate.Verdict.RUN;
    boolean waits = view.drain() == MemberNote.Drain.AWAITED || (!admitted && !share.isEmpty());
    long now = environment.clock().millis();
    if ((lookedUnder != ticket || waits) && Math.abs(now - pausedMillis) >= LOOK_MILLIS) {
      Membership.Ticket asked = ticket;
      boolean hasTasks = !share.isEmpty();
      int turn = turnAtJoining;
      gateCalls.ask(gate, () -> look(hasTasks, turn), seen -> take(seen, asked));
    }
    return share.isEmpty() || (lookedUnder == ticket && view.verdict() == Gate.Verdict.RUN);
  }

  public boolean isAsking() {
    return gateCalls.isBusy();
  }

  /** A failure that passes is no reason to stop the tasks that run. */
  private Optional<Gate.View> look(boolean hasTasks, int turn) {
    try {
      return Optional.of(gate.look(hasTasks, turn));
    } catch (LogException e) {
      if (!e.isRetriable()) {
        throw e;
      }
      LOG.warn("{} Trying again", e.getMessage());
      return Optional.empty();
    }
  }

  private void take(Optional<Gate.View> seen, Membership.@Nullable Ticket asked) {
    view = seen.orElse(view);
    lookedUnder = seen.isPresent() ? asked : null;
    if (asked != ticket) {
      return;
    }
    if (seen.isEmpty() || view.verdict() != Gate.Verdict.RUN) {
      pausedMillis = environment.clock().millis();
    }
    if (seen.isPresent()
        && (view.verdict() == Gate.Verdict.REJOIN
            || view.revision() != told.revision()
            || (view.drain() != told.drain() && view.drain() != MemberNote.Drain.NONE))) {
      membership.rejoin();
    }
  }

  /** After a failure, which a transaction that was opened since may have caused. */
  public void fenceAgain() {
    fencing.again();
  }

  @Override
  public byte[] joining() {
    // A commit that met the next generation would fail although nothing of ours had moved.
    ticket = null;
    Map<Integer, Copy> copies = new TreeMap<>(listener.prepareToJoin());
    released.forEach(task -> copies.put(task, Copy.WARM));
    environment.storage().tasks().forEach(task -> copies.putIfAbsent(task, Copy.STORED));
    turnAtJoining = view.turn();
    told = note(copies);
    return told.encode();
  }

  @Override
  public Map<String, Membership.Share> assign(List<Membership.Claim> claims) {
    return Assignor.assign(deployment.width(), deployment.config().standbys(), claims);
  }

  @Override
  public void assigned(Membership.Share given) {
    Membership.Ticket fresh = membership.ticket();
    ticket = fresh;
    released =
        share.stream()
            .filter(task -> !given.tasks().contains(task) && told.copyOf(task) == Copy.WARM)
            .toList();
    share = new TreeSet<>(given.tasks());
    orders = ShareNote.decode(given.note());
    directory = Directory.of(fresh.generation(), orders, environment.storage().id());
    fencing.again();
    pausedMillis = NEVER;
    spareFolders.update(orders.spare());
    LOG.info(
        "{} runs the tasks {}, warms up {} and stands by for {} in generation {}",
        writerId,
        share,
        orders.warming(),
        orders.standbys(),
        fresh.generation());
    listener.keepOnly(share, fresh);
  }

  @Override
  public void lost() {
    LOG.warn(
        "{} was dropped from the group. What it had not committed will be processed again",
        writerId);
    ticket = null;
    share = Set.of();
    released = List.of();
    orders = ShareNote.NONE;
    directory = Directory.NONE;
    listener.giveUp();
  }

  /** Leaves the group, which then rebalances at once. */
  @Override
  public void close() {
    directory = Directory.NONE;
    membership.close();
  }

  private MemberNote note(Map<Integer, Copy> copies) {
    return new MemberNote(
        writerId,
        environment.storage().id(),
        deployment.config().zone(),
        deployment.config().advertisedAddress(),
        view.revision(),
        view.drain(),
        leaving,
        copies,
        orders.warming(),
        environment.start());
  }
}
