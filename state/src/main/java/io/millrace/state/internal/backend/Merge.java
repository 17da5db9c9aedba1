package io.millrace.state.internal.backend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks several runs of writes in key order, and stops at each key's latest. One thread owns it.
 */
final class Merge {
  /** Those that are not at their end, by key and then newest first. They are few. */
  private final List<Run> runs = new ArrayList<>();

  private Writes writes = new Writes();
  private int write;

  /** Starts before the first key that is not below the given one. */
  Merge(List<SortedWrites> oldestFirst, byte[] from) {
    for (int age = 0; age < oldestFirst.size(); age++) {
      SortedWrites sorted = oldestFirst.get(oldestFirst.size() - 1 - age);
      runs.add(0, new Run(sorted, age, sorted.rankOf(from) - 1));
      advance(0);
    }
  }

  /** Moves to the next key, if there is one. */
  boolean next() {
    if (runs.isEmpty()) {
      return false;
    }
    Run first = runs.get(0);
    writes = first.sorted.writes;
    write = first.write;
    while (runs.size() > 1 && first.compareKeys(runs.get(1)) == 0) {
      advance(1);
    }
    advance(0);
    return true;
  }

  Writes writes() {
    return writes;
  }

  /** The number, among {@link #writes}, of the write at which it stands. */
  int write() {
    return write;
  }

  byte[] key() {
    return writes.key(write);
  }

  /** Null for a delete. */
  byte @Nullable [] value() {
    return writes.value(write);
  }

  private void advance(int place) {
    Run run = runs.get(place);
    if (!run.next()) {
      runs.remove(place);
      return;
    }
    int at = place;
    for (; at + 1 < runs.size() && runs.get(at + 1).isBefore(run); at++) {
      runs.set(at, runs.get(at + 1));
    }
    runs.set(at, run);
  }

  static final class Run {
    private static final int TOUCH_AHEAD = 64;

    final SortedWrites sorted;
    private final int age;
    private int rank;
    int write;
    private byte[] array = new byte[0];
    private int from;
    private int to;

    /** Kept so that the compiler cannot drop the reads. */
    int touched;

    Run(SortedWrites sorted, int age, int rank) {
      this.sorted = sorted;
      this.age = age;
      this.rank = rank;
    }

    boolean next() {
      if (++rank == sorted.size()) {
        return false;
      }
      if (rank % TOUCH_AHEAD == 0) {
        touchAhead();
      }
      write = sorted.at(rank);
      array = sorted.writes.array(write);
      from = sorted.writes.from(write);
      to = sorted.writes.to(write);
      return true;
    }

    /** In key order, writes lie all over the heap. In loops of their own, the waits overlap. */
    private void touchAhead() {
      Writes all = sorted.writes;
      int end = Math.min(rank + TOUCH_AHEAD, sorted.size());
      int sum = 0;
      for (int i = rank; i < end; i++) {
        sum += all.from(sorted.at(i));
      }
      for (int i = rank; i < end; i++) {
        sum += all.touch(sorted.at(i));
      }
      touched += sum;
    }

    int compareKeys(Run other) {
      return Arrays.compareUnsigned(array, from, to, other.array, other.from, other.to);
    }

    boolean isBefore(Run other) {
      int order = compareKeys(other);
      return order < 0 || (order == 0 && age < other.age);
    }
  }
}
