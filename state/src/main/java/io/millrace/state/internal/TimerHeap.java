package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.Timers.Entry;
import java.util.AbstractQueue;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A priority queue that keeps the entries' times side by side, and looks at an entry only to break
 * a tie. Entries lie all over the heap, so a PriorityQueue misses the cache at each comparison.
 */
final class TimerHeap extends AbstractQueue<Entry> {
  /** The times of a node's children then share a cache line. */
  private static final int CHILDREN = 4;

  private static final int FIRST_CAPACITY = 16;

  /** Room beyond this is given back, as only entries are charged to the cache. */
  private static final int KEPT_CAPACITY = 1 << 14;

  private long[] times = new long[FIRST_CAPACITY];
  private @Nullable Entry[] entries = new Entry[FIRST_CAPACITY];
  private int size;

  @Override
  public int size() {
    return size;
  }

  @Override
  public @Nullable Entry peek() {
    return entries[0];
  }

  @Override
  public boolean offer(Entry entry) {
    if (size == times.length) {
      resize(2 * size);
    }
    raise(size++, entry, entry.time);
    return true;
  }

  /** The last entry is among the latest, so the gap sinks to a leaf before that entry fills it. */
  @Override
  public @Nullable Entry poll() {
    Entry first = entries[0];
    if (first != null) {
      Entry last = at(--size);
      entries[size] = null;
      int gap = 0;
      for (int child = 1; child < size; child = CHILDREN * gap + 1) {
        int lowest = child;
        for (int end = Math.min(size, child + CHILDREN); ++child < end; ) {
          if (times[child] < times[lowest]
              || (times[child] == times[lowest] && at(child).compareTo(at(lowest)) < 0)) {
            lowest = child;
          }
        }
        gap = fill(gap, lowest);
      }
      if (size > 0) {
        raise(gap, last, times[size]);
      }
      if (times.length > KEPT_CAPACITY && size < times.length / 8) {
        resize(times.length / 2);
      }
    }
    return first;
  }

  @Override
  public Iterator<Entry> iterator() {
    return Arrays.stream(entries, 0, size).<Entry>map(Objects::requireNonNull).iterator();
  }

  private void resize(int capacity) {
    times = Arrays.copyOf(times, capacity);
    entries = Arrays.copyOf(entries, capacity);
  }

  private void raise(int from, Entry entry, long time) {
    int gap = from;
    while (gap > 0) {
      int parent = (gap - 1) / CHILDREN;
      if (times[parent] < time || (times[parent] == time && at(parent).compareTo(entry) <= 0)) {
        break;
      }
      gap = fill(gap, parent);
    }
    times[gap] = time;
    entries[gap] = entry;
  }

  /** Returns the gap that this leaves. */
  private int fill(int gap, int from) {
    times[gap] = times[from];
    entries[gap] = entries[from];
    return from;
  }

  private Entry at(int index) {
    return requireNonNull(entries[index]);
  }
}
