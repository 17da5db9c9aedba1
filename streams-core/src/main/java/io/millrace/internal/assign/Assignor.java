package io.millrace.internal.assign;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.MemberNote;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Shares tasks out evenly, moves as few as it can, and prefers workers that have a task's state. A
 * task that is to move goes to nobody, so that its holder can commit and let go; the next round,
 * which that holder starts, places it.
 */
public final class Assignor {
  /** A worker, and the tasks that it says it has held since a generation. */
  public record Member(String id, MemberNote note, int generation, Set<Integer> held) {}

  private final List<Member> members;
  private final Map<String, SortedSet<Integer>> shares = new TreeMap<>();
  private final Map<String, Integer> tasksByInstance = new HashMap<>();
  private final int quota;
  private int oneOverQuotaLeft;

  private Assignor(int width, List<Member> members) {
    this.members = members;
    this.quota = width / members.size();
    this.oneOverQuotaLeft = width % members.size();
  }

  /** The tasks for each member id. */
  public static Map<String, SortedSet<Integer>> assign(int width, List<Member> all) {
    // Two members may claim one task if one of them missed a rebalance. The later claim is the true
    // one.
    Map<Integer, Member> holders = new TreeMap<>();
    all.stream()
        .sorted(Comparator.comparingInt(Member::generation).thenComparing(Member::id))
        .forEach(
            member ->
                member.held().stream()
                    .filter(task -> task < width)
                    .forEach(task -> holders.put(task, member)));

    int newest = all.stream().mapToInt(member -> member.note().revision()).max().orElseThrow();
    List<Member> current =
        all.stream()
            .filter(member -> member.note().revision() == newest)
            .sorted(Comparator.comparing(Member::id))
            .toList();
    Assignor assignor = new Assignor(width, current);
    all.forEach(member -> assignor.shares.put(member.id(), new TreeSet<>()));
    // Different manifests never process at the same time, so the older ones must first let go.
    if (current.containsAll(holders.values())) {
      assignor.place(width, holders);
    }
    assignor.shares.forEach(
        (id, share) ->
            share.removeIf(
                task -> holders.containsKey(task) && !holders.get(task).id().equals(id)));
    return assignor.shares;
  }

  private void place(int width, Map<Integer, Member> holders) {
    SortedSet<Integer> left =
        IntStream.range(0, width).boxed().collect(Collectors.toCollection(TreeSet::new));
    left.removeIf(task -> holders.containsKey(task) && give(task, Stream.of(holders.get(task))));
    left.removeIf(
        task ->
            give(task, members.stream().filter(member -> member.note().stored().contains(task))));
    left.forEach(task -> give(task, members.stream()));
  }

  /** Gives the task to the least loaded candidate that has room. Says whether there was one. */
  private boolean give(int task, Stream<Member> candidates) {
    Optional<Member> chosen =
        candidates
            .filter(member -> load(member) < quota + Math.min(1, oneOverQuotaLeft))
            .min(
                Comparator.comparingInt(this::load)
                    .thenComparingInt(
                        member -> tasksByInstance.getOrDefault(member.note().instanceId(), 0)));
    chosen.ifPresent(
        member -> {
          oneOverQuotaLeft -= load(member) == quota ? 1 : 0;
          shareOf(member).add(task);
          tasksByInstance.merge(member.note().instanceId(), 1, Integer::sum);
        });
    return chosen.isPresent();
  }

  private int load(Member member) {
    return shareOf(member).size();
  }

  private SortedSet<Integer> shareOf(Member member) {
    return requireNonNull(shares.get(member.id()));
  }
}
