package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A hash table whose cells are their own nodes: a third less memory than a HashMap of them. */
final class CellTable<V> {
  private static final int SMALL_BUCKETS = 16;

  private @Nullable Cell<V>[] buckets = newBuckets(4);
  private int shift = 30;
  private int size;
  private int hand;

  /** What {@link #touch} has read, kept so that the compiler cannot drop the reads. */
  int touched;

  int size() {
    return size;
  }

  @Nullable Cell<V> find(Key key) {
    Cell<V> cell = buckets[bucketOf(key)];
    while (cell != null && !cell.equals(key)) {
      cell = cell.nextInBucket;
    }
    return cell;
  }

  /**
   * Brings these keys' cells into the CPU's cache. A lookup waits for memory up to four times in a
   * row; here each pass is a short loop of independent loads, whose waits overlap.
   */
  void touch(Collection<? extends Key> keys) {
    int[] indexes = new int[keys.size()];
    int count = 0;
    for (Key key : keys) {
      indexes[count++] = bucketOf(key);
    }
    @Nullable Cell<V>[] found = newBuckets(count);
    for (int i = 0; i < count; i++) {
      found[i] = buckets[indexes[i]];
    }
    int sum = 0;
    for (Cell<V> cell : found) {
      sum += cell == null ? 0 : cell.hashCode();
    }
    for (Cell<V> cell : found) {
      if (cell != null) {
        sum += contents(cell) + (cell.nextInBucket == null ? 0 : cell.nextInBucket.hashCode());
      }
    }
    for (Cell<V> cell : found) {
      if (cell != null && cell.nextInBucket != null) {
        sum += contents(cell.nextInBucket);
      }
    }
    touched = sum;
  }

  /** Reads the headers of the key's array and of the value. */
  private static int contents(Cell<?> cell) {
    return cell.bytes().length + (cell.value instanceof Long ? 1 : 0);
  }

  void add(Cell<V> cell) {
    if (++size > buckets.length - (buckets.length >> 2)) {
      resize(shift - 2);
    }
    link(cell);
  }

  /** Makes a table that is all but empty smaller, and says whether it did. */
  boolean shrink() {
    if (buckets.length <= SMALL_BUCKETS || size >= buckets.length / 16) {
      return false;
    }
    resize(Integer.numberOfLeadingZeros(2 * size + 2));
    return true;
  }

  private void resize(int newShift) {
    @Nullable Cell<V>[] old = buckets;
    buckets = newBuckets(1 << (Integer.SIZE - newShift));
    shift = newShift;
    forEach(old, this::link);
  }

  void remove(Cell<V> cell) {
    int bucket = bucketOf(cell);
    Cell<V> before = requireNonNull(buckets[bucket]);
    if (before.equals(cell)) {
      buckets[bucket] = cell.nextInBucket;
    } else {
      while (!cell.equals(before.nextInBucket)) {
        before = requireNonNull(before.nextInBucket);
      }
      before.nextInBucket = cell.nextInBucket;
    }
    size--;
  }

  /** The action may remove the cell that it is given. */
  void forEach(Consumer<Cell<V>> action) {
    forEach(buckets, action);
  }

  /** Goes on round the table from where it last stopped, for at most two turns. */
  void sweepWhile(BooleanSupplier wanted, Consumer<Cell<V>> action) {
    for (int left = 2 * buckets.length; left > 0 && wanted.getAsBoolean(); left--) {
      hand = (hand + 1) & (buckets.length - 1);
      forEachFrom(buckets[hand], action);
    }
  }

  private static <V> void forEach(@Nullable Cell<V>[] buckets, Consumer<Cell<V>> action) {
    for (Cell<V> first : buckets) {
      forEachFrom(first, action);
    }
  }

  private static <V> void forEachFrom(@Nullable Cell<V> first, Consumer<Cell<V>> action) {
    for (Cell<V> cell = first; cell != null; ) {
      Cell<V> next = cell.nextInBucket;
      action.accept(cell);
      cell = next;
    }
  }

  private void link(Cell<V> cell) {
    int bucket = bucketOf(cell);
    cell.nextInBucket = buckets[bucket];
    buckets[bucket] = cell;
  }

  private int bucketOf(Key key) {
    // A task's keys agree in their hash's low bits, so mix it and take the high ones.
    return (key.hashCode() * 0x9E3779B9) >>> shift;
  }

  @SuppressWarnings("unchecked")
  private static <V> @Nullable Cell<V>[] newBuckets(int count) {
    return (Cell<V>[]) new Cell<?>[count];
  }
}
