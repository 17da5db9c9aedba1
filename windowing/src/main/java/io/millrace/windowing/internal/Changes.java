package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.StoredLong;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/**
 * The keys and positions (panes, or times) that have changed since their windows were last emitted.
 * One change can touch thousands of windows, so a flush emits only so many rows and stores the rest
 * of the work. The task's worker owns it.
 */
final class Changes {
  static final long NONE = Long.MAX_VALUE;

  /** A flush cannot yield. Beyond one row for each change, it emits about this many at most. */
  static final int MAX_ROWS_PER_FLUSH = 16_384;

  /** A marked key's entry and empty set, and a position in that set. */
  private static final int KEY_BYTES = 112;

  private static final int POSITION_BYTES = 56;

  /** Emits a key's windows that hold either of two positions, and says how many there were. */
  @FunctionalInterface
  interface Emitter {
    int emit(Key key, long first, long last);
  }

  private final WindowSetup<?, ?> setup;
  private final long windowLength;
  private final Emitter emitter;

  private Map<Key, NavigableSet<Long>> marked = new LinkedHashMap<>();
  private long earliestMarked = NONE;
  private long round = 1;
  private final Cache.Account account;
  private long marks;

  /** A queue of keys, each with a stretch of positions that is no longer than a window. */
  private final StateMap<Span<byte[]>> deferred;

  private final StoredLong head;
  private final StoredLong tail;
  private final StoredLong earliestDeferred;

  Changes(WindowSetup<?, ?> setup, long windowLength, Emitter emitter) {
    this.setup = setup;
    this.windowLength = windowLength;
    this.emitter = emitter;
    this.account = setup.store().account();
    this.deferred = setup.store().map(10, Span.codec(Codec.bytes()), Placement.UNFINISHED);
    this.head = setup.store().number("deferred-head", 0, StoredLong.OnResize.RESET);
    this.tail = setup.store().number("deferred-tail", 0, StoredLong.OnResize.RESET);
    this.earliestDeferred = setup.store().number("deferred-earliest", NONE);
  }

  /** Notes a change of the cell that holds the key's accumulator at this position. */
  void mark(Cell<?> cell, Key key, long position) {
    if (cell.scratch != round) {
      cell.scratch = round;
      marked.computeIfAbsent(key, unused -> new TreeSet<>()).add(position);
      earliestMarked = Math.min(earliestMarked, position);
      account.set(KEY_BYTES * (long) marked.size() + POSITION_BYTES * ++marks);
    }
  }

  /** The earliest position whose windows are still to be emitted. */
  long earliest() {
    return Math.min(earliestMarked, earliestDeferred.get());
  }

  void flush() {
    long rowsLeft = MAX_ROWS_PER_FLUSH;
    for (Map.Entry<Key, NavigableSet<Long>> entry : marked.entrySet()) {
      NavigableSet<Long> positions = entry.getValue();
      for (Long first = positions.first(); first != null; ) {
        long last = requireNonNull(positions.lower(first + windowLength));
        if (rowsLeft > 0) {
          rowsLeft -= emitter.emit(entry.getKey(), first, last) - 1;
        } else {
          defer(entry.getKey(), first, last);
        }
        first = positions.higher(last);
      }
    }
    marked = new LinkedHashMap<>();
    marks = 0;
    account.set(0);
    earliestMarked = NONE;
    round++;
  }

  /** Leaves work to {@link #emitDeferred}. An emitter may leave the rest of its own. */
  void defer(Key key, long first, long last) {
    Span<byte[]> work = new Span<>(first, last + 1, key.bytes());
    deferred.put(NumberedKeys.of(Key.EMPTY, tail.getAndIncrement()), work);
    earliestDeferred.set(Math.min(earliestDeferred.get(), first));
  }

  /** Emits what flushes have left, and says whether it has finished. */
  boolean emitDeferred() {
    while (head.get() < tail.get()) {
      Cell<Span<byte[]>> next = deferred.cell(NumberedKeys.of(Key.EMPTY, head.getAndIncrement()));
      Span<byte[]> work = requireNonNull(next.value());
      deferred.set(next, null);
      emitter.emit(Key.of(work.value()), work.start(), work.end() - 1);
      if (setup.mustYield()) {
        return false;
      }
    }
    earliestDeferred.set(NONE);
    return true;
  }
}
