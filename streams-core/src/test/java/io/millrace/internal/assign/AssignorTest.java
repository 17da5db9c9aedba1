package io.millrace.internal.assign;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.log.Membership;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.MemberNote.Copy;
import io.millrace.internal.wire.ShareNote;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AssignorTest {
  /** A worker that does at once whatever it is told, but warms up only when the test says so. */
  private static final class Node {
    final String instance;
    final String id;
    String zone = "";
    int revision = 1;
    boolean leaving;
    Set<Integer> running = Set.of();
    ShareNote orders = ShareNote.NONE;
    final Map<Integer, Copy> copies = new TreeMap<>();

    Node(String instance, int index) {
      this.instance = instance;
      this.id = instance + ":" + index;
    }

    void take(Membership.Share share) {
      Set<Integer> before = running;
      running = share.tasks();
      orders = ShareNote.decode(share.note());
      copies.replaceAll(
          (task, copy) ->
              orders.followed().contains(task) && !copy.equals(Copy.STORED) ? copy : Copy.STORED);
      orders
          .followed()
          .forEach(task -> copies.merge(task, Copy.BEHIND, (a, b) -> a == Copy.WARM ? a : b));
      Stream.concat(before.stream(), running.stream()).forEach(task -> copies.put(task, Copy.WARM));
    }
  }

  private final List<Node> nodes = new ArrayList<>();
  private int width;
  private int standbys;
  private int moves;

  private List<Node> start(String instance, int workers) {
    List<Node> added =
        IntStream.range(0, workers).mapToObj(index -> new Node(instance, index)).toList();
    nodes.addAll(added);
    return added;
  }

  /** One rebalance. Says whether any worker's orders changed. */
  private boolean round() {
    Map<String, Membership.Share> shares =
        Assignor.assign(
            width,
            standbys,
            nodes.stream()
                .map(
                    node ->
                        new Membership.Claim(
                            node.id,
                            1,
                            node.running,
                            new MemberNote(
                                    node.id,
                                    node.instance,
                                    node.zone,
                                    "",
                                    node.revision,
                                    MemberNote.Drain.NONE,
                                    node.leaving,
                                    node.copies,
                                    node.orders.warming(),
                                    Optional.empty())
                                .encode()))
                .toList());
    Set<Integer> held =
        nodes.stream().flatMap(node -> node.running.stream()).collect(Collectors.toSet());
    boolean changed = false;
    for (Node node : nodes) {
      Membership.Share share = shares.get(node.id);
      assertThat(share.tasks())
          .as("a task sits out a round to move")
          .allMatch(task -> node.running.contains(task) || !held.contains(task));
      changed |=
          !share.tasks().equals(node.running)
              || !ShareNote.decode(share.note()).followed().equals(node.orders.followed());
      moves += (int) node.running.stream().filter(task -> !share.tasks().contains(task)).count();
      node.take(share);
    }
    assertThat(nodes.stream().flatMap(node -> node.running.stream())).doesNotHaveDuplicates();
    assertThat(
            nodes.stream()
                .filter(node -> !node.running.isEmpty())
                .map(node -> node.revision)
                .distinct())
        .hasSizeLessThan(2);
    return changed;
  }

  private void rebalance() {
    for (int rounds = 0; round(); rounds++) {
      assertThat(rounds).isLessThan(6);
    }
  }

  private void settle() {
    rebalance();
    for (int times = 0;
        nodes.stream().anyMatch(node -> node.copies.containsValue(Copy.BEHIND));
        times++) {
      assertThat(times).isLessThan(6);
      nodes.forEach(
          node -> node.orders.followed().forEach(task -> node.copies.put(task, Copy.WARM)));
      rebalance();
    }
  }

  @Test
  void aNewInstanceWarmsTasksUpWhileTheirOwnerGoesOn() {
    width = 4;
    Node a = start("a", 1).get(0);
    settle();
    Node b = start("b", 1).get(0);

    rebalance();
    assertThat(a.running).hasSize(4);
    assertThat(b.orders.warming()).hasSize(2);

    int first = b.orders.warming().iterator().next();
    b.copies.put(first, Copy.WARM);
    rebalance();
    assertThat(b.running).containsExactly(first);

    settle();
    assertThat(b.running).hasSize(2);
    assertThat(moves).isEqualTo(2);
    assertThat(a.orders.spare()).isEqualTo(b.running);
  }

  @Test
  void aSecondInstanceGetsWorkAlsoWhenTheFirstHasAThreadForEachTask() {
    width = 4;
    start("a", 4);
    settle();
    List<Node> b = start("b", 4);
    settle();

    assertThat(b.stream().mapToInt(node -> node.running.size()).sum()).isEqualTo(2);
    assertThat(moves).isEqualTo(2);
  }

  @Test
  void aFailedInstancesTasksGoStraightToTheirStandbys() {
    width = 12;
    standbys = 1;
    Stream.of("a", "b", "c").forEach(name -> start(name, 1));
    settle();
    Set<Integer> orphans = nodes.remove(0).running;
    Map<Node, Set<Integer>> expected = new HashMap<>();
    nodes.forEach(
        node ->
            expected.put(
                node,
                Stream.concat(
                        node.running.stream(),
                        node.orders.standbys().stream().filter(orphans::contains))
                    .collect(Collectors.toSet())));

    round();

    nodes.forEach(node -> assertThat(node.running).isEqualTo(expected.get(node)));
  }

  @Test
  void aLeavingInstanceRunsItsTasksUntilOthersAreWarm() {
    width = 4;
    Node a = start("a", 1).get(0);
    Node b = start("b", 1).get(0);
    settle();

    b.leaving = true;
    rebalance();
    assertThat(b.running).hasSize(2);
    assertThat(b.orders.awaited()).isTrue();

    settle();
    assertThat(a.running).hasSize(4);
  }

  @Test
  void whenAllLeaveNoneWaitsForAnother() {
    width = 4;
    start("a", 1);
    start("b", 1);
    settle();

    nodes.forEach(node -> node.leaving = true);
    rebalance();

    assertThat(nodes).noneMatch(node -> node.orders.awaited());
  }

  @Test
  void anOlderManifestRunsEverythingUntilTheNewerIsWarm() {
    width = 4;
    Node older = start("a", 1).get(0);
    settle();
    Node newer = start("b", 1).get(0);
    newer.revision = 2;

    rebalance();
    assertThat(older.running).hasSize(4);
    settle();
    assertThat(newer.running).hasSize(4);
  }

  @Test
  void instancesThatStartTogetherGetTheTasksThatTheyHaveStored() {
    width = 4;
    Node a = start("a", 1).get(0);
    Node b = start("b", 1).get(0);
    a.copies.putAll(Map.of(1, Copy.STORED, 3, Copy.STORED));
    b.copies.putAll(Map.of(0, Copy.STORED, 2, Copy.STORED));

    round();

    assertThat(a.running).containsExactly(1, 3);
    assertThat(b.running).containsExactly(0, 2);
  }

  @Test
  void anyFleetSettlesEvenlyWithFewMovesAndStandbysInOtherZones() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      nodes.clear();
      width = 1 + random.nextInt(24);
      standbys = random.nextInt(3);
      for (int change = 0; change < 6; change++) {
        Map<String, Set<Integer>> before = byInstance(node -> node.running);
        if (before.size() > 1 && random.nextInt(3) == 0) {
          String gone = nodes.get(random.nextInt(nodes.size())).instance;
          nodes.removeIf(node -> node.instance.equals(gone));
        } else {
          String zone = "zone-" + random.nextInt(3);
          start("i" + change, 1 + random.nextInt(3)).forEach(node -> node.zone = zone);
        }
        settle();
        checkSettled("seed " + seed + ", change " + change, before);
      }
    }
  }

  private void checkSettled(String when, Map<String, Set<Integer>> before) {
    Map<String, Set<Integer>> running = byInstance(node -> node.running);
    assertThat(running.values().stream().mapToInt(Set::size).sum()).as(when).isEqualTo(width);
    running.forEach(
        (instance, tasks) -> {
          List<Node> workers =
              nodes.stream().filter(node -> node.instance.equals(instance)).toList();
          assertThat(Math.abs(tasks.size() - (double) width * workers.size() / nodes.size()))
              .as(when)
              .isLessThan(1);
          workers.forEach(
              node ->
                  assertThat(Math.abs(node.running.size() - (double) tasks.size() / workers.size()))
                      .as(when)
                      .isLessThan(1));
          Set<Integer> had = before.getOrDefault(instance, Set.of());
          // A standby that takes over too much may pass on one of its own tasks, which is as few
          // moves.
          assertThat(standbys > 0 || had.containsAll(tasks) || tasks.containsAll(had))
              .as(when + ": no instance both gives and takes")
              .isTrue();
        });
    long zones = nodes.stream().map(node -> node.zone).distinct().count();
    for (int id = 0; id < width; id++) {
      int task = id;
      List<Node> having =
          nodes.stream()
              .filter(node -> node.running.contains(task) || node.orders.standbys().contains(task))
              .toList();
      assertThat(having)
          .as(when)
          .hasSize(Math.min(1 + standbys, running.size()))
          .extracting(node -> node.instance)
          .doesNotHaveDuplicates();
      assertThat(having.stream().map(node -> node.zone).distinct().count())
          .as(when)
          .isEqualTo(Math.min(having.size(), zones));
    }
  }

  private Map<String, Set<Integer>> byInstance(Function<Node, Set<Integer>> tasks) {
    Map<String, Set<Integer>> all = new TreeMap<>();
    nodes.forEach(
        node ->
            all.computeIfAbsent(node.instance, unused -> new TreeSet<>())
                .addAll(tasks.apply(node)));
    return all;
  }
}
