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
import org.jspecify.annotations.Nullable;

/**
 * Sliding windows as they change. It keeps an accumulator for each key and millisecond, and a flush
 * sweeps over those around each change. The task's worker owns it.
 */
final class SlidingUpdates<V, A> implements Windower<V, A> {
  private final long sizeMillis;
  private final WindowSetup<V, A> setup;
  private final StateMap<A> parts;
  private final Timers expiries;
  private final Changes changes;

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

  /** Emits the windows that hold either time, and the one that starts just after the last. */
  private int emit(Key key, long first, long last) {
    long lastEnd = last + 1 + sizeMillis;
    List<Span<A>> near = new ArrayList<>();
    StateCursor<A> cursor =
        parts.scan(NumberedKeys.of(key, first - sizeMillis), NumberedKeys.of(key, lastEnd));
    while (cursor.next()) {
      long time = NumberedKeys.number(cursor.key());
      near.add(new Span<>(time, time + 1, cursor.value()));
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
}
