package io.millrace.windowing.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Entries;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;

/** A durable place in a walk over sorted keys. The task's worker owns it. */
public final class Bookmark {
  private final StateMap<byte[]> lastDone;

  public Bookmark(Store store, int map, Placement placement) {
    lastDone = store.map(map, Codec.bytes(), placement);
  }

  /** The key to go on from. */
  public Key next() {
    byte[] done = lastDone.get(Key.EMPTY);
    return done == null ? Key.EMPTY : Key.of(done).next();
  }

  public void moveAfter(Key key) {
    lastDone.put(Key.EMPTY, key.bytes());
  }

  public void reset() {
    lastDone.delete(Key.EMPTY);
  }

  /**
   * Visits, in order and from this place, each key that is in any of the maps, with its values in
   * the order of the maps. An unfinished walk must be repeated before any other is begun.
   *
   * @return whether it has finished
   */
  <T> boolean walk(
      List<StateMap<T>> maps, BooleanSupplier shouldYield, BiConsumer<Key, List<T>> visitor) {
    Key from = next();
    return visit(
        maps.stream().<Entries<T>>map(map -> map.scan(from, null)).toList(), shouldYield, visitor);
  }

  /** The same, but faster, for maps that will not change again. */
  <T> boolean walkSettled(
      List<StateMap<T>> maps, BooleanSupplier shouldYield, BiConsumer<Key, List<T>> visitor) {
    Key from = next();
    return visit(maps.stream().map(map -> map.scanSettled(from)).toList(), shouldYield, visitor);
  }

  private <T> boolean visit(
      List<Entries<T>> scans, BooleanSupplier shouldYield, BiConsumer<Key, List<T>> visitor) {
    List<Entries<T>> cursors = new ArrayList<>(scans);
    cursors.removeIf(cursor -> !cursor.next());
    List<T> values = new ArrayList<>(scans.size());
    while (!cursors.isEmpty()) {
      Key key = takeLowest(cursors, values);
      visitor.accept(key, values);
      if (!cursors.isEmpty() && shouldYield.getAsBoolean()) {
        moveAfter(key);
        return false;
      }
    }
    reset();
    return true;
  }

  /** Moves on the cursors, at most 64, that stand at the lowest key, and gathers their values. */
  private static <T> Key takeLowest(List<Entries<T>> cursors, List<T> values) {
    Entries<T> lowest = cursors.get(0);
    long tied = 1;
    for (int i = 1; i < cursors.size(); i++) {
      int order = cursors.get(i).compareKeys(lowest);
      if (order < 0) {
        lowest = cursors.get(i);
        tied = 0;
      }
      if (order <= 0) {
        tied |= 1L << i;
      }
    }
    Key key = lowest.key();
    values.clear();
    for (int removed = 0; tied != 0; tied &= tied - 1) {
      int index = Long.numberOfTrailingZeros(tied) - removed;
      Entries<T> cursor = cursors.get(index);
      values.add(cursor.value());
      if (!cursor.next()) {
        cursors.remove(index);
        removed++;
      }
    }
    return key;
  }
}
