package io.millrace.windowing.internal;

import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Timers;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sliding windows as they change. It keeps an accumulator for each key and millisecond, and a flush
 * sweeps over those around each change. The task's worker owns it.
 *
 * <p>A sweep holds a bounded number of parts, however many a window has: it takes only so many
 * windows at once, and the parts that are in all of them become one.
 */
final class SlidingUpdates<V, A> implements Windower<V, A> {
  /** Of the parts that leave a sweep's windows, and again of those that enter them. */
  private static final int MAX_PARTS = 16_384;

  private final long sizeMillis;
  private final WindowSetup<V, A> setup;
  private final StateMap<A> parts;
  private final Timers expiries;
  private final Changes changes;

  /** How many windows the last sweep had. */
  private int emitted;

  SlidingUpdates(long sizeMillis, WindowSetup<V, A> setup) {
    this.sizeMillis = sizeMillis;
    this.setup = setup;
    this.parts = setup.store().map(1, setup.codec(), Placement.KEY_FIRST);
    this.expiries = setup.store().timers(2, NumberedKeys::key);
    this.changes = new Changes(setup, sizeMillis, this::emit);
  }

  @Override
  public void add(Key key, V value, long time) {
    update(key, time, before -> setup.aggregator().add(before, value));
  }

  @Override
  public void merge(Key key, A partial, long time) {
    update(key, time, before -> setup.aggregator().merge(before, partial));
  }

  @Override
  public boolean advance(long watermark) {
    if (!changes.emitDeferred()) {
      return false;
    }
    long sentUpTo = Math.min(watermark, earliestUnsent());
    for (Timers.Timer due = expiries.poll(sentUpTo); due != null; due = expiries.poll(sentUpTo)) {
      parts.delete(due.key());
      if (setup.mustYield()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void flush() {
    changes.flush();
  }

  @Override
  public long earliestUnsent() {
    return changes.earliest();
  }

  private void update(Key key, long time, Function<@Nullable A, A> change) {
    Key slot = NumberedKeys.of(key, time);
    Cell<A> part = parts.cell(slot);
    if (part.value() == null) {
      // Until then it marks the start of a window, although it is not in that one.
      expiries.add(time + 1 + sizeMillis, slot);
    }
    parts.set(part, change.apply(part.value()));
    changes.mark(part, key, time);
  }

  /**
   * Emits the windows that end after the first time, up to the one that starts just after the last.
   * It defers those that are too many for one sweep.
   */
  private int emit(Key key, long first, long last) {
    emitted = 1;
    setup.merging(key, first, Stream::empty, () -> emitted = sweep(key, first, last));
    return emitted;
  }

  private int sweep(Key key, long first, long last) {
    long finalEnd = last + 1 + sizeMillis;
    List<Span<A>> near = new ArrayList<>();
    long lastEnd = gather(key, first, finalEnd, near);
    if (lastEnd < finalEnd) {
      changes.defer(key, lastEnd, last);
    }
    long[] ends =
        near.stream()
            .flatMapToLong(part -> LongStream.of(part.end(), part.end() + sizeMillis))
            .filter(end -> end > first && end <= lastEnd)
            .sorted()
            .distinct()
            .toArray();
    SlidingTotal<A> sweep = new SlidingTotal<>(setup, near);
    for (long end : ends) {
      A total = sweep.total(end - sizeMillis, end);
      if (total != null) {
        setup.out().emit(key, end - sizeMillis, end, total);
      }
    }
    return ends.length;
  }

  /** Gathers the parts of the windows that end in a stretch, and returns how far they suffice. */
  private long gather(Key key, long after, long upTo, List<Span<A>> near) {
    StateCursor<A> cursor =
        parts.scan(NumberedKeys.of(key, after - sizeMillis), NumberedKeys.of(key, upTo));
    long lastEnd = upTo;
    int entering = 0;
    while (cursor.next()) {
      long time = NumberedKeys.number(cursor.key());
      if (time >= lastEnd || (time >= after && ++entering > MAX_PARTS)) {
        return Math.min(lastEnd, time);
      }
      if (time >= after || near.size() < MAX_PARTS) {
        near.add(new Span<>(time, time + 1, cursor.value()));
      } else if (near.size() == MAX_PARTS) {
        lastEnd = Math.min(lastEnd, time + sizeMillis);
        near.add(new Span<>(time, time + 1, setup.codec().copy(cursor.value())));
      } else {
        Span<A> common = near.get(MAX_PARTS);
        A total = setup.absorb(common.value(), cursor.value());
        near.set(MAX_PARTS, new Span<>(common.start(), common.end(), total));
      }
    }
    return lastEnd;
  }
}
