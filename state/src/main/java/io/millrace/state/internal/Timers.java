package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A durable set of (time, key) pairs that come out in that order. The task's worker owns it.
 *
 * <p>Timers before a horizon stand in a heap, and while the map is whole there is no horizon. A
 * change to them is only a later entry in the heap, and reaches the map at the next seal. So a
 * timer that is set and fires within one commit, as most do during a backlog, never touches the
 * map.
 *
 * <p>The heap is charged to the cache. A full cache makes it let go, which moves the horizon to the
 * earliest timer. From then on, as with a map that is partly on disk, the heap holds only a few.
 */
public final class Timers implements Cache.Evictable {
  /** What {@link #earliest} gives when there is no timer. */
  public static final long NONE = Long.MAX_VALUE;

  /** How many are read at once from a map that is partly on disk. */
  private static final int READ_AT_ONCE = 512;

  private static final int LOOK_AHEAD = 128;

  /** An entry, its key without the bytes, and its places in the heap; also about a cell. */
  private static final int ENTRY_BYTES = 112;

  /** The heap is weighed once in so many changes, a power of two. */
  private static final int CHANGES_PER_WEIGHING = 64;

  /** A key, and the time that was set for it. */
  public record Timer(long time, Key key) {}

  /** That a timer was added or removed. Of those for one timer, the highest number counts. */
  static final class Entry implements Comparable<Entry> {
    final long time;
    final Key key;
    final long number;
    final boolean added;

    /** The map is yet to hear of it. */
    boolean pending;

    boolean mayBeInMap;

    Entry(long time, Key key, long number, boolean added) {
      this.time = time;
      this.key = key;
      this.number = number;
      this.added = added;
    }

    int compareTimers(Entry other) {
      return time == other.time ? key.compareTo(other.key) : Long.compare(time, other.time);
    }

    @Override
    public int compareTo(Entry other) {
      int order = compareTimers(other);
      return order == 0 ? Long.compare(number, other.number) : order;
    }

    Key slot() {
      return new ByteWriter().writeOrdered(time).writeRaw(key.bytes()).toKey();
    }
  }

  private final StateMap<Boolean> map;
  private final Cache cache;
  private final Cache.Account account;
  private Queue<Entry> heap = new TimerHeap();

  /** Taken off the heap by {@link #lookAhead}, in order. */
  private final Queue<Entry> ahead = new ArrayDeque<>();

  /** The changes since the last seal. Null once it is less work to find them among the others. */
  private @Nullable List<Entry> sinceSeal = new ArrayList<>();

  /** The earliest timer, once it has been taken off the others. */
  private @Nullable Entry head;

  private @Nullable Entry horizon = new Entry(Long.MIN_VALUE, Key.EMPTY, 0, true);
  private long changes;
  private int removals;
  private long entriesSeen;
  private long keyBytesSeen;

  /** From an eviction until all that is left has been read at once. */
  private boolean evicted;

  Timers(StateMap<Boolean> map, Cache cache, Cache.Account account) {
    this.account = account;
    this.map = map;
    this.cache = cache;
  }

  public void add(long time, Key key) {
    change(new Entry(time, key, ++changes, true));
  }

  public void remove(long time, Key key) {
    change(new Entry(time, key, ++changes, false));
  }

  public long earliest() {
    Entry first = head();
    return first == null ? NONE : first.time;
  }

  /** Removes and returns the earliest timer, if its time is at most the given one. */
  public @Nullable Timer poll(long upTo) {
    Entry first = head();
    if (first == null || first.time > upTo) {
      return null;
    }
    head = null;
    erase(first);
    return new Timer(first.time, first.key);
  }

  /**
   * The keys of the next timers that are due, so that their state can be read in one go. Empty
   * until those that it last gave have been polled.
   */
  public List<Key> lookAhead(long upTo) {
    if (!ahead.isEmpty() || heap.isEmpty() || heap.element().time > upTo) {
      return List.of();
    }
    List<Key> keys = new ArrayList<>(LOOK_AHEAD);
    while (keys.size() < LOOK_AHEAD && !heap.isEmpty() && heap.element().time <= upTo) {
      keys.add(heap.element().key);
      ahead.add(heap.remove());
    }
    return keys;
  }

  /** Brings the map up to date. */
  void settle() {
    for (Entry entry : sinceSeal == null ? findPending() : sinceSeal) {
      if (entry.pending) {
        write(entry);
      }
    }
    sinceSeal = new ArrayList<>();
    weigh();
  }

  @Override
  public long bytes() {
    return account.bytes();
  }

  @Override
  public void evictWhile(BooleanSupplier wanted) {
    weigh();
    if (wanted.getAsBoolean() && heap.size() > READ_AT_ONCE) {
      evicted = true;
      letGo();
    }
  }

  /** A change counts twice until the seal, which will make a cell of it. */
  private void weigh() {
    long held = (long) heap.size() + ahead.size();
    long unsealed = sinceSeal == null ? held : Math.min(held, sinceSeal.size());
    account.set((held + unsealed) * (ENTRY_BYTES + keyBytesSeen / Math.max(1, entriesSeen)));
  }

  private void push(Entry entry) {
    heap.add(entry);
    keyBytesSeen += entry.key.bytes().length;
    if ((++entriesSeen & (CHANGES_PER_WEIGHING - 1)) == 0) {
      weigh();
    }
  }

  private boolean holdsFew() {
    return evicted || !map.isWhole();
  }

  private List<Entry> findPending() {
    List<Entry> all = new ArrayList<>(ahead);
    all.addAll(heap);
    if (head != null) {
      all.add(head);
    }
    if (removals > 0) {
      all.sort(Comparator.comparingLong(entry -> entry.number));
    }
    return all;
  }

  private void change(Entry entry) {
    if (horizon != null && entry.compareTimers(horizon) >= 0) {
      write(entry);
      return;
    }
    if (head != null && entry.compareTimers(head) <= 0) {
      heap.add(head);
      head = null;
    }
    push(entry);
    entry.pending = true;
    cache.hasUnsealed = true;
    if (sinceSeal != null && sinceSeal.size() <= 2 * heap.size() + READ_AT_ONCE) {
      sinceSeal.add(entry);
    } else {
      sinceSeal = null;
    }
    removals += entry.added ? 0 : 1;
    boolean mostlyStale = removals > heap.size() / 4 + READ_AT_ONCE;
    if (mostlyStale || (holdsFew() && heap.size() > 4 * READ_AT_ONCE)) {
      letGo();
    }
  }

  /** Leaves all timers to the map, from which they will be read again. */
  private void letGo() {
    settle();
    horizon = head == null ? lowest().element() : head;
    head = null;
    heap = new TimerHeap();
    ahead.clear();
    removals = 0;
    weigh();
  }

  private @Nullable Entry head() {
    while (head == null && !(lowest().isEmpty() && horizon == null)) {
      Entry last = lowest().poll();
      if (last == null) {
        readFrom(requireNonNull(horizon));
        continue;
      }
      while (!lowest().isEmpty() && lowest().element().compareTimers(last) == 0) {
        Entry later = lowest().remove();
        later.mayBeInMap |= last.mayBeInMap;
        last.pending = false;
        last = later;
      }
      if (last.added) {
        head = last;
      } else {
        erase(last);
      }
    }
    return head;
  }

  /** The queue with the lowest entry, if either has one. */
  private Queue<Entry> lowest() {
    return ahead.isEmpty() || (!heap.isEmpty() && heap.element().compareTo(ahead.element()) < 0)
        ? heap
        : ahead;
  }

  private void readFrom(Entry from) {
    horizon = null;
    for (StateCursor<Boolean> cursor = map.scan(from.slot(), null);
        horizon == null && cursor.next(); ) {
      Timer timer = timerOf(cursor.key());
      Entry entry = new Entry(timer.time(), timer.key(), 0, true);
      entry.mayBeInMap = true;
      if (heap.size() == READ_AT_ONCE && holdsFew()) {
        horizon = entry;
      } else {
        push(entry);
      }
    }
    evicted &= horizon != null;
    if (!holdsFew()) {
      map.stopSorting();
    }
  }

  private void write(Entry entry) {
    entry.pending = false;
    entry.mayBeInMap = true;
    if (entry.added) {
      map.put(entry.slot(), true);
    } else {
      map.delete(entry.slot());
    }
  }

  private void erase(Entry entry) {
    entry.pending = false;
    if (entry.mayBeInMap) {
      map.delete(entry.slot());
    }
  }

  static Timer timerOf(Key slot) {
    ByteReader in = new ByteReader(slot.bytes());
    return new Timer(in.readOrdered(), Key.of(in.readRest()));
  }
}
