package io.millrace.internal.assign;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Membership;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.MemberNote.Copy;
import io.millrace.internal.wire.ShareNote;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decides who runs and who follows each task, as a pure function of the members' claims.
 *
 * <p>Each task gets a <em>home</em>: the instance that should have it, for an even load with the
 * fewest moves. While the home has no warm copy and another instance has, that one runs the task
 * and the home follows its changelog; the home asks for a rebalance when it has caught up.
 *
 * <p>A task that is to move goes to nobody, so that its holder can commit and let go. The next
 * round, which that holder starts, places it.
 */
public final class Assignor {
  /** What a member is told, before it is known what all others are. */
  private record Orders(Set<Integer> running, ShareNote note) {}

  private final int width;
  private final List<Member> members;
  private final List<String> roster;
  private final Map<Integer, Member> holders = new HashMap<>();

  /** The instances that run the newest manifest. */
  private final List<Site> sites;

  private final Map<Integer, Site> homes;
  private final int newest;

  private Assignor(int width, int standbys, List<Membership.Claim> claims) {
    this.width = width;
    this.members = Member.of(claims, width);
    this.roster = members.stream().map(member -> member.note().writerId()).toList();
    members.forEach(member -> member.held().forEach(task -> holders.put(task, member)));
    this.newest = newestThatCanRun();
    this.sites = Site.of(members.stream().filter(this::isCurrent).toList());
    List<Site> staying = sites.stream().filter(site -> !site.isLeaving()).toList();
    this.homes = Spread.of(inOrderOfMoving(), staying.isEmpty() ? sites : staying);
    if (!staying.isEmpty()) {
      Standbys.place(standbys, homes, staying);
    }
  }

  /** The share for each member id. */
  public static Map<String, Membership.Share> assign(
      int width, int standbys, List<Membership.Claim> claims) {
    return new Assignor(width, standbys, claims).shares();
  }

  private Map<String, Membership.Share> shares() {
    // Different manifests never process at the same time, so the older must first let go of all.
    boolean olderHold = !holders.values().stream().allMatch(this::isCurrent);
    homes.forEach(
        (task, home) -> {
          Site runner = olderHold ? null : runner(task, home);
          if (runner != null) {
            runner.running.add(task);
            runner.standbys.remove(task);
          }
          if (runner != home) {
            home.warming.add(task);
          }
        });
    Map<String, Orders> shares = new TreeMap<>();
    boolean olderGoOn = mayOlderGoOn();
    ShareNote forOlder =
        new ShareNote(
            roster, Set.of(), Set.of(), Set.of(), olderGoOn, isDrainWanted(newest), List.of());
    members.stream()
        .filter(member -> !isCurrent(member))
        .forEach(
            member ->
                shares.put(
                    member.id(), new Orders(olderGoOn ? member.held() : Set.of(), forOlder)));
    sites.forEach(site -> shareOut(site, shares));
    return withPeers(shares);
  }

  /** Tells each member what every instance is to do, so that any can say where a key is. */
  private Map<String, Membership.Share> withPeers(Map<String, Orders> all) {
    Map<String, ShareNote.Peer> byId = new TreeMap<>();
    for (Member member : members) {
      MemberNote note = member.note();
      Orders orders = requireNonNull(all.get(member.id()));
      ShareNote.Peer peer =
          byId.computeIfAbsent(
              note.instanceId(),
              id ->
                  new ShareNote.Peer(
                      id,
                      note.address(),
                      note.zone(),
                      new TreeSet<>(),
                      new TreeSet<>(),
                      note.start()));
      peer.tasks().addAll(orders.running());
      peer.followed().addAll(orders.note().followed());
    }
    List<ShareNote.Peer> peers = List.copyOf(byId.values());
    Map<String, Membership.Share> shares = new TreeMap<>();
    all.forEach(
        (id, orders) ->
            shares.put(
                id, new Membership.Share(orders.running(), orders.note().with(peers).encode())));
    return shares;
  }

  /** The last task of each worker first, so that an instance gives tasks away evenly. */
  private List<Integer> inOrderOfMoving() {
    Map<Integer, Integer> ranks = new HashMap<>();
    for (Member member : members) {
      int rank = 0;
      for (int task : member.held()) {
        ranks.put(task, --rank);
      }
    }
    return IntStream.range(0, width)
        .boxed()
        .sorted(Comparator.comparingInt(task -> ranks.getOrDefault(task, 0)))
        .toList();
  }

  private Site runner(int task, Site home) {
    if (home.holds(task) || home.copyOf(task) == Copy.WARM || home.isLeaving()) {
      return home;
    }
    return sites.stream()
        .filter(site -> site.copyOf(task) == Copy.WARM && (site.holds(task) || !site.isLeaving()))
        .max(Comparator.comparing(site -> site.holds(task)))
        .orElse(home);
  }

  /** While they run every task, and the newer instances are still warming up. */
  private boolean mayOlderGoOn() {
    return holders.size() == width
        && holders.values().stream().noneMatch(this::isCurrent)
        && homes.entrySet().stream()
            .anyMatch(home -> home.getValue().copyOf(home.getKey()) != Copy.WARM);
  }

  private void shareOut(Site site, Map<String, Orders> shares) {
    // Tasks that are coming count already, so that the worker that warms one up is the one to run
    // it.
    Set<Integer> placed = new TreeSet<>(site.running);
    placed.addAll(site.warming);
    Map<Integer, Member> owners = Spread.of(placed, site.workers);
    Map<Integer, Member> followers = Spread.of(site.standbys, site.workers);
    Set<Integer> spare = new TreeSet<>(site.workers.get(0).note().copies().keySet());
    spare.removeIf(site::uses);
    for (Member worker : site.workers) {
      Set<Integer> running = tasksOf(worker, owners);
      running.removeIf(
          task ->
              !site.running.contains(task) || (holders.containsKey(task) && !worker.holds(task)));
      Set<Integer> warming = tasksOf(worker, owners);
      warming.removeAll(running);
      boolean awaited = running.stream().anyMatch(task -> homes.get(task) != site);
      ShareNote note =
          new ShareNote(
              roster,
              warming,
              tasksOf(worker, followers),
              spare,
              awaited,
              isDrainWanted(newest + 1),
              List.of());
      shares.put(worker.id(), new Orders(running, note));
    }
  }

  private static Set<Integer> tasksOf(Member worker, Map<Integer, Member> placed) {
    Set<Integer> tasks = new TreeSet<>(placed.keySet());
    tasks.removeIf(task -> !requireNonNull(placed.get(task)).id().equals(worker.id()));
    return tasks;
  }

  /** One that waits for a drain comes last: only another can do that for it. */
  private int newestThatCanRun() {
    Set<Integer> waiting =
        members.stream()
            .map(Member::note)
            .filter(note -> note.drain() == MemberNote.Drain.AWAITED)
            .map(MemberNote::revision)
            .collect(Collectors.toSet());
    return members.stream()
        .map(member -> member.note().revision())
        .max(
            Comparator.comparing((Integer revision) -> revision > 0 && !waiting.contains(revision))
                .thenComparing(revision -> revision))
        .orElseThrow();
  }

  private boolean isDrainWanted(int fromRevision) {
    return members.stream()
        .map(Member::note)
        .anyMatch(note -> note.revision() >= fromRevision && note.drain() != MemberNote.Drain.NONE);
  }

  private boolean isCurrent(Member member) {
    return member.note().revision() == newest;
  }
}
