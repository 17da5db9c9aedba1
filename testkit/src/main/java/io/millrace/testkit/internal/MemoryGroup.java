package io.millrace.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Membership.Claim;
import io.millrace.internal.log.Membership.Share;
import io.millrace.internal.log.Partition;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The coordinator of one classic group. The cluster's thread owns it.
 *
 * <p>A rebalance is {@code JOINING} until every member has made a claim. The generation then goes
 * up, and it is {@code ASSIGNING} until the leader, the oldest member, hands in the shares. A
 * member that comes or goes meanwhile starts it afresh.
 */
final class MemoryGroup {
  private enum State {
    JOINING,
    ASSIGNING,
    STABLE
  }

  /** A member's ticket. */
  record Generation(MemoryGroup group, String memberId, int generation)
      implements Membership.Ticket {
    boolean isCurrent() {
      return group.has(memberId) && generation == group.generation;
    }
  }

  /** A share that waits for its member's next poll. */
  record Delivery(Share share, Generation ticket) {}

  final Map<Partition, Committed> offsets = new HashMap<>();

  /** When a transaction last committed each offset. */
  final Map<Partition, Long> committedMillis = new HashMap<>();

  private final String name;
  private final InstantSource clock;
  private final Map<String, MemoryLog> members = new LinkedHashMap<>();
  private final Map<String, Claim> claims = new TreeMap<>();
  private final Map<String, Delivery> deliveries = new HashMap<>();
  private final Map<String, String> idsByName = new HashMap<>();
  private Map<String, Share> lastShares = Map.of();
  private State state = State.STABLE;
  private int generation;
  private int idsIssued;
  private long joiningSinceMillis;

  MemoryGroup(String name, InstantSource clock) {
    this.name = name;
    this.clock = clock;
  }

  String newMemberId(String clientName) {
    return clientName + "-" + ++idsIssued;
  }

  boolean gavePlaceToAnother(String clientName, String memberId) {
    return !memberId.equals(idsByName.get(clientName));
  }

  boolean has(String memberId) {
    return members.containsKey(memberId);
  }

  Map<String, MemoryLog> membersByName() {
    Map<String, MemoryLog> byName = new TreeMap<>();
    idsByName.forEach((client, id) -> byName.compute(client, (key, none) -> members.get(id)));
    return byName;
  }

  boolean hasMembers() {
    return !members.isEmpty();
  }

  void commit(Map<Partition, Committed> committed) {
    offsets.putAll(committed);
    committed.keySet().forEach(partition -> committedMillis.put(partition, clock.millis()));
  }

  boolean exists() {
    return !members.isEmpty() || !offsets.isEmpty();
  }

  boolean isRebalancing() {
    return state != State.STABLE || !deliveries.isEmpty();
  }

  boolean awaitsClaimOf(String memberId) {
    return state == State.JOINING && !claims.containsKey(memberId);
  }

  /** Drops the earlier member of this name, if any. Returns the tasks that the new one inherits. */
  Set<Integer> takePlace(String clientName, String memberId) {
    String earlier = idsByName.put(clientName, memberId);
    if (earlier == null || !has(earlier)) {
      return Set.of();
    }
    Share inherited = state == State.STABLE ? lastShares.get(earlier) : null;
    members.remove(earlier);
    deliveries.remove(earlier);
    startJoining();
    claims.remove(earlier);
    return inherited == null ? Set.of() : inherited.tasks();
  }

  void join(MemoryLog connection, Claim claim) {
    members.put(claim.memberId(), connection);
    startJoining();
    claims.put(claim.memberId(), claim);
    finishJoiningIfAllHave();
  }

  void leave(String memberId) {
    if (members.remove(memberId) != null) {
      deliveries.remove(memberId);
      startJoining();
      claims.remove(memberId);
      finishJoiningIfAllHave();
    }
  }

  void expire(long now) {
    List<String> gone = new ArrayList<>();
    boolean overdue = now - joiningSinceMillis >= MemoryCluster.REBALANCE_TIMEOUT.toMillis();
    members.forEach(
        (id, connection) -> {
          if (connection.silentMillis(now) >= MemoryCluster.SESSION_TIMEOUT.toMillis()
              || (overdue && awaitsClaimOf(id))) {
            gone.add(id);
          }
        });
    gone.forEach(this::leave);
  }

  /** Has the shares worked out if they are due and this member is the leader. */
  void lead(String memberId, Membership.Listener listener) {
    if (state != State.ASSIGNING || !members.keySet().iterator().next().equals(memberId)) {
      return;
    }
    int assigning = generation;
    List<Claim> made = List.copyOf(claims.values());
    Map<String, Share> shares = listener.assign(made);
    check(made, shares);
    if (state == State.ASSIGNING && generation == assigning) {
      state = State.STABLE;
      lastShares = shares;
      for (String id : members.keySet()) {
        Share share = requireNonNull(shares.get(id));
        deliveries.put(id, new Delivery(share, new Generation(this, id, generation)));
      }
    }
  }

  @Nullable Delivery collect(String memberId) {
    return deliveries.remove(memberId);
  }

  /** As in Kafka's client: no task may be taken from one member and given to another at once. */
  private void check(List<Claim> made, Map<String, Share> shares) {
    Set<Integer> added = new TreeSet<>();
    Set<Integer> revoked = new TreeSet<>();
    for (Claim claim : made) {
      Share share = shares.get(claim.memberId());
      if (share == null) {
        throw LogException.fatal("Group " + name + " has no share for " + claim.memberId(), null);
      }
      share.tasks().stream().filter(task -> !claim.tasks().contains(task)).forEach(added::add);
      claim.tasks().stream().filter(task -> !share.tasks().contains(task)).forEach(revoked::add);
    }
    added.retainAll(revoked);
    if (!added.isEmpty()) {
      throw LogException.fatal(
          "Group " + name + " moves tasks " + added + " without a round in between", null);
    }
  }

  private void startJoining() {
    if (state != State.JOINING) {
      state = State.JOINING;
      joiningSinceMillis = clock.millis();
      claims.clear();
      deliveries.keySet().removeIf(id -> requireNonNull(members.get(id)).isSlowToSync());
    }
  }

  private void finishJoiningIfAllHave() {
    if (claims.size() == members.size()) {
      generation++;
      state = members.isEmpty() ? State.STABLE : State.ASSIGNING;
    }
  }
}
