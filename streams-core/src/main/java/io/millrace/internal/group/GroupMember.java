package io.millrace.internal.group;

import io.millrace.internal.assign.Assignor;
import io.millrace.internal.log.Membership;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.upgrade.Gate;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.MemberNote.Copy;
import io.millrace.internal.wire.ShareNote;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's place in the group: what it tells the leader, and what it was last told. That worker
 * owns it.
 */
public final class GroupMember implements Membership.Listener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GroupMember.class);

  /**
   * What a rebalance needs of the worker. None of these may throw what the worker can recover from.
   */
  public interface Occupant {
    /** Finishes the commit in flight, and says what it has of each task that it runs or follows. */
    Map<Integer, Copy> prepareToJoin();

    /** Commits and gives up the tasks that are not in its share. */
    void keepOnly(Set<Integer> share, Membership.Ticket ticket);

    /** Drops all that is not committed. */
    void giveUp();
  }

  private final Deployment deployment;
  private final Environment environment;
  private final Occupant occupant;
  private final String ownPrefix;
  private final String writerId;
  private final Membership membership;
  private final SpareFolders spareFolders;
  private final Gate gate;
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
  private boolean admitted;

  public GroupMember(Deployment deployment, Environment environment, int index, Occupant occupant) {
    this.deployment = deployment;
    this.environment = environment;
    this.occupant = occupant;
    String writerPrefix = deployment.topics().writerPrefix();
    this.ownPrefix = writerPrefix + environment.storage().id() + ":";
    this.writerId = ownPrefix + index;
    this.spareFolders = new SpareFolders(environment);
    this.gate = new Gate(deployment, environment.log());
    this.fencing = new Fencing(environment, writerPrefix);
    this.told = note(deployment.manifest().revision(), Map.of());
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
    gate.poll(environment.clock().millis());
    Gate.Verdict verdict = admitted || share.isEmpty() ? null : gate.admit();
    admitted |= verdict == Gate.Verdict.RUN;
    if (verdict == Gate.Verdict.REJOIN
        || (gate.drain() != told.drain() && gate.drain() != MemberNote.Drain.NONE)) {
      membership.rejoin();
    }
    return admitted || share.isEmpty();
  }

  /** After a failure, which a transaction that was opened since may have caused. */
  public void fenceAgain() {
    fencing.again();
  }

  @Override
  public byte[] joining() {
    // A commit that met the next generation would fail although nothing of ours had moved.
    ticket = null;
    Map<Integer, Copy> copies = new TreeMap<>(occupant.prepareToJoin());
    released.forEach(task -> copies.put(task, Copy.WARM));
    environment.storage().tasks().forEach(task -> copies.putIfAbsent(task, Copy.STORED));
    told = note(gate.joining(), copies);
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
    admitted = false;
    spareFolders.update(orders.spare());
    LOG.info(
        "{} runs the tasks {}, warms up {} and stands by for {} in generation {}",
        writerId,
        share,
        orders.warming(),
        orders.standbys(),
        fresh.generation());
    occupant.keepOnly(share, fresh);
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
    occupant.giveUp();
  }

  /** Leaves the group, which then rebalances at once. */
  @Override
  public void close() {
    directory = Directory.NONE;
    membership.close();
  }

  private MemberNote note(int revision, Map<Integer, Copy> copies) {
    return new MemberNote(
        writerId,
        environment.storage().id(),
        deployment.config().zone(),
        deployment.config().advertisedAddress(),
        revision,
        gate.drain(),
        leaving,
        copies,
        orders.warming());
  }
}
