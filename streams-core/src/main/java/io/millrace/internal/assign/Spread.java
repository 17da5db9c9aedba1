package io.millrace.internal.assign;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.MemberNote.Copy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Spreads tasks over places in proportion to their weights, to within one task. A task stays with
 * its holder unless that has too many, and those that must move go where the best copies are.
 */
final class Spread<P extends Place> {
  private static final List<Copy> BEST_FIRST =
      List.of(Copy.WARM, Copy.BEHIND, Copy.STORED, Copy.NONE);

  /** A place's fair share lies from {@code least} to {@code most}, which is at most one more. */
  private final class Load {
    final P place;
    final int least;
    final int most;
    int tasks;

    Load(P place, int total, int totalWeight) {
      this.place = place;
      this.least = total * place.weight() / totalWeight;
      this.most = (total * place.weight() + totalWeight - 1) / totalWeight;
    }

    boolean hasRoom() {
      return tasks < least || (tasks < most && roundUpsLeft > 0);
    }

    boolean hasTooMany() {
      return tasks > most || (tasks > least && roundUpsLeft < 0);
    }

    void add(int count) {
      roundUpsLeft += isRoundedUp() ? 1 : 0;
      tasks += count;
      roundUpsLeft -= isRoundedUp() ? 1 : 0;
    }

    private boolean isRoundedUp() {
      return most > least && tasks > least;
    }
  }

  private final List<Load> loads = new ArrayList<>();
  private final Map<Integer, Load> placed = new HashMap<>();

  /** How many more places may have their {@code most}. */
  private int roundUpsLeft;

  private Spread(int total, List<P> places) {
    int totalWeight = places.stream().mapToInt(Place::weight).sum();
    places.forEach(place -> loads.add(new Load(place, total, totalWeight)));
    roundUpsLeft = total - loads.stream().mapToInt(load -> load.least).sum();
  }

  /** The place of each task. Of tasks that are equally fit to move, the earlier ones do. */
  static <P extends Place> Map<Integer, P> of(Collection<Integer> tasks, List<P> places) {
    Spread<P> spread = new Spread<>(tasks.size(), places);
    for (int task : tasks) {
      spread.loads.stream()
          .filter(load -> load.place.holds(task))
          .forEach(load -> spread.put(task, load));
    }
    // Tasks that nobody holds choose first, or one in mid-move would lose its place to the next.
    List<Integer> inOrder =
        tasks.stream().sorted(Comparator.comparing(spread.placed::containsKey)).toList();
    // Moves that have begun are finished, so that rounds cannot undo each other for ever.
    inOrder.forEach(task -> spread.offer(task, place -> place.awaits(task)));
    for (Copy copy : BEST_FIRST) {
      inOrder.forEach(task -> spread.offer(task, place -> place.copyOf(task) == copy));
    }
    return tasks.stream()
        .collect(
            Collectors.toMap(task -> task, task -> requireNonNull(spread.placed.get(task)).place));
  }

  private void offer(int task, Predicate<P> wanted) {
    Load from = placed.get(task);
    if (from == null || from.hasTooMany()) {
      loads.stream()
          .filter(load -> load.hasRoom() && wanted.test(load.place))
          .min(Comparator.comparingDouble(load -> (load.tasks + 1.0) / load.place.weight()))
          .ifPresent(to -> put(task, to));
    }
  }

  private void put(int task, Load to) {
    Load from = placed.put(task, to);
    if (from != null) {
      from.add(-1);
    }
    to.add(1);
  }
}
