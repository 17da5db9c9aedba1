package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.backend.KeyOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A whole map's entries, sorted, with the keys side by side in one array. Merging several of these
 * reads memory in order, where walking their trees would miss the processor's cache at each step.
 */
final class Snapshot<V> {
  /** Offsets are ints, and one array for a very large map would be hard on the collector. */
  static final long MAX_MAP_BYTES = 1L << 30;

  private static final int TOUCH_AHEAD = 64;

  /** A head, an offset and a reference. */
  private static final int BYTES_PER_ENTRY = 16;

  /** Keys side by side. */
  private record Packed(byte[] bytes, int[] starts) implements KeyOrder.Keys {
    @Override
    public int size() {
      return starts.length - 1;
    }

    @Override
    public byte[] array(int key) {
      return bytes;
    }

    @Override
    public int from(int key) {
      return starts[key];
    }

    @Override
    public int to(int key) {
      return starts[key + 1];
    }
  }

  private final byte[] keys;
  private final int[] starts;
  private final List<V> values;

  /** Each key's first eight bytes, which settle most comparisons. */
  private final long[] heads;

  /** Takes cells that all have values. They lie all over the heap, so it visits each only once. */
  Snapshot(List<Cell<V>> cells) {
    // In a loop of its own, the waits for the keys overlap.
    int keyBytes = 0;
    for (Cell<V> cell : cells) {
      keyBytes += cell.bytes().length;
    }
    byte[] packed = new byte[keyBytes];
    int[] ends = new int[cells.size() + 1];
    List<V> unsorted = new ArrayList<>(cells.size());
    for (Cell<V> cell : cells) {
      int start = ends[unsorted.size()];
      System.arraycopy(cell.bytes(), 0, packed, start, cell.bytes().length);
      unsorted.add(requireNonNull(cell.value));
      ends[unsorted.size()] = start + cell.bytes().length;
    }
    Packed given = new Packed(packed, ends);
    keys = new byte[keyBytes];
    starts = new int[cells.size() + 1];
    heads = new long[cells.size()];
    values = new ArrayList<>(cells.size());
    for (int next : KeyOrder.of(given)) {
      int at = values.size();
      int length = given.to(next) - given.from(next);
      System.arraycopy(given.bytes(), given.from(next), keys, starts[at], length);
      starts[at + 1] = starts[at] + length;
      heads[at] = KeyOrder.eightBytes(keys, starts[at], starts[at + 1]);
      values.add(unsorted.get(next));
    }
  }

  /** The heap that it holds beside its map's. */
  int bytes() {
    return keys.length + BYTES_PER_ENTRY * heads.length;
  }

  Entries<V> from(Key first) {
    int low = 0;
    int high = values.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(middle, first.bytes(), 0, first.bytes().length) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return new Reader<>(this, low - 1);
  }

  private int compare(int index, byte[] other, int from, int to) {
    return Arrays.compareUnsigned(keys, starts[index], starts[index + 1], other, from, to);
  }

  private int compare(int index, Snapshot<?> other, int otherIndex) {
    if (heads[index] != other.heads[otherIndex]) {
      return Long.compareUnsigned(heads[index], other.heads[otherIndex]);
    }
    int length = starts[index + 1] - starts[index];
    int from = other.starts[otherIndex];
    int to = other.starts[otherIndex + 1];
    return Math.max(length, to - from) <= Long.BYTES
        ? length - (to - from)
        : compare(index, other.keys, from, to);
  }

  /** The task's worker owns it. */
  static final class Reader<V> implements Entries<V> {
    private final Snapshot<V> of;
    private int index;

    /** Kept so that the compiler cannot drop the reads. */
    int touched;

    private Reader(Snapshot<V> of, int index) {
      this.of = of;
      this.index = index;
    }

    @Override
    public boolean next() {
      if (++index % TOUCH_AHEAD == 0) {
        // Values lie all over the heap. In a loop of its own, the waits for their headers overlap.
        for (int i = Math.min(index + TOUCH_AHEAD, of.values.size()) - 1; i >= index; i--) {
          touched += of.values.get(i) instanceof Long ? 1 : 0;
        }
      }
      return index < of.values.size();
    }

    @Override
    public Key key() {
      return Key.of(Arrays.copyOfRange(of.keys, of.starts[index], of.starts[index + 1]));
    }

    @Override
    public V value() {
      return of.values.get(index);
    }

    @Override
    public int compareKeys(Entries<?> other) {
      return other instanceof Reader<?> that
          ? of.compare(index, that.of, that.index)
          : Entries.super.compareKeys(other);
    }
  }
}
