package io.millrace.state.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A durable set of (time, key) pairs that come out in that order. The task's worker owns it.
 *
 * <p>The map is the truth. Those of its timers that lie before a horizon also stand in a heap,
 * which is much cheaper to keep in order. While the map is whole there is no horizon. A removed
 * timer stays in the heap until it comes up, or until half the heap is such.
 */
public final class Timers {
  /** What {@link #earliest} gives when there is no timer. */
  public static final long NONE = Long.MAX_VALUE;

  /** How many are read at once from a map that is partly on disk. */
  private static final int READ_AT_ONCE = 512;

  private static final int LOOK_AHEAD = 128;

  /** A key, and the time that was set for it. */
  public record Timer(long time, Key key) {}

  private record Entry(long time, Cell<Boolean> slot) implements Comparable<Entry> {
    @Override
    public int compareTo(Entry other) {
      return time == other.time ? slot.compareTo(other.slot) : Long.compare(time, other.time);
    }
  }

  private final StateMap<Boolean> map;
  private final Queue<Entry> heap = new PriorityQueue<>();

  /** Taken off the heap by {@link #lookAhead}, in order. */
  private final Deque<Entry> ahead = new ArrayDeque<>();

  private @Nullable Key horizon = Key.EMPTY;
  private int removals;

  Timers(StateMap<Boolean> map) {
    this.map = map;
  }

  public void add(long time, Key key) {
    Cell<Boolean> slot = map.cellForWriting(slot(time, key));
    if (slot.value == null && (horizon == null || slot.compareTo(horizon) < 0)) {
      heap.add(new Entry(time, slot));
    }
    map.set(slot, true);
    // The heap keeps its cells in memory, which the budget no longer knows of once they are
    // evicted.
    if (!map.isWhole() && heap.size() > 4 * READ_AT_ONCE) {
      heap.addAll(ahead);
      horizon = heap.element().slot();
      heap.clear();
      ahead.clear();
    }
  }

  public void remove(long time, Key key) {
    map.delete(slot(time, key));
    if (++removals > heap.size() / 2 + READ_AT_ONCE) {
      removals = 0;
      heap.removeIf(entry -> current(entry).value == null);
    }
  }

  public long earliest() {
    Entry first = first().peek();
    return first == null ? NONE : first.time();
  }

  /** Removes and returns the earliest timer, if its time is at most the given one. */
  public @Nullable Timer poll(long upTo) {
    Queue<Entry> queue = first();
    if (queue.isEmpty() || queue.element().time() > upTo) {
      return null;
    }
    Cell<Boolean> slot = current(queue.remove());
    map.set(slot, null);
    return timerOf(slot);
  }

  /**
   * The keys of the next timers that are due, so that their state can be read in one go. Empty
   * until those that it last gave have been polled.
   */
  public List<Key> lookAhead(long upTo) {
    if (!ahead.isEmpty() || earliest() > upTo) {
      return List.of();
    }
    while (ahead.size() < LOOK_AHEAD && !heap.isEmpty() && heap.element().time() <= upTo) {
      ahead.add(heap.remove());
    }
    List<Key> keys = new ArrayList<>(ahead.size());
    ahead.forEach(entry -> keys.add(timerOf(entry.slot()).key()));
    return keys;
  }

  /** The queue at whose head the earliest timer stands. It is empty if there is none. */
  private Queue<Entry> first() {
    while (true) {
      boolean fromAhead =
          !ahead.isEmpty() && (heap.isEmpty() || ahead.element().compareTo(heap.element()) <= 0);
      Queue<Entry> queue = fromAhead ? ahead : heap;
      if (queue.isEmpty() && horizon != null) {
        readFrom(horizon);
      } else if (queue.isEmpty() || current(queue.element()).value != null) {
        return queue;
      } else {
        queue.remove();
      }
    }
  }

  private void readFrom(Key from) {
    horizon = null;
    for (Cursor<Boolean> cursor = map.scan(from, null); horizon == null && cursor.next(); ) {
      if (heap.size() == READ_AT_ONCE && !map.isWhole()) {
        horizon = cursor.key();
      } else {
        heap.add(new Entry(new ByteReader(cursor.key().bytes()).readOrdered(), cursor.cell()));
      }
    }
    if (map.isWhole()) {
      map.stopSorting();
    }
  }

  /** Only a whole map is sure to have evicted no cell. */
  private Cell<Boolean> current(Entry entry) {
    return map.isWhole() ? entry.slot() : map.cell(entry.slot());
  }

  static Timer timerOf(Key slot) {
    ByteReader in = new ByteReader(slot.bytes());
    return new Timer(in.readOrdered(), Key.of(in.readRest()));
  }

  private static Key slot(long time, Key key) {
    return new ByteWriter(Long.BYTES + key.bytes().length)
        .writeOrdered(time)
        .writeRaw(key.bytes())
        .toKey();
  }
}
