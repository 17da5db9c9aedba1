package io.millrace.internal.assign;

import io.millrace.internal.wire.MemberNote.Copy;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** An instance as the leader sees it: workers that share a disk. Compared by identity. */
final class Site implements Place {
  final List<Member> workers;
  final Set<Integer> running = new TreeSet<>();
  final Set<Integer> warming = new TreeSet<>();
  final Set<Integer> standbys = new TreeSet<>();

  private Site(List<Member> workers) {
    this.workers = workers;
  }

  static List<Site> of(List<Member> members) {
    return members.stream()
        .collect(
            Collectors.groupingBy(
                member -> member.note().instanceId(), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(Site::new)
        .toList();
  }

  String zone() {
    return workers.get(0).note().zone();
  }

  boolean isLeaving() {
    return workers.stream().anyMatch(worker -> worker.note().leaving());
  }

  boolean uses(int task) {
    return running.contains(task) || warming.contains(task) || standbys.contains(task);
  }

  @Override
  public int weight() {
    return workers.size();
  }

  @Override
  public Copy copyOf(int task) {
    return workers.stream()
        .map(worker -> worker.copyOf(task))
        .max(Comparator.naturalOrder())
        .orElseThrow();
  }

  @Override
  public boolean holds(int task) {
    return workers.stream().anyMatch(worker -> worker.holds(task));
  }

  @Override
  public boolean awaits(int task) {
    return workers.stream().anyMatch(worker -> worker.awaits(task));
  }
}
