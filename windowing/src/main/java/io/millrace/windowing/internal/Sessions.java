package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateCursor;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Timers;
import io.millrace.windowing.Windows;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Session windows. A key's open sessions are stored latest first, so one short scan finds those
 * that a record touches: at most one that it falls in, and one that starts within the gap after it.
 * The task's worker owns it.
 */
final class Sessions<V, A> implements Windower<V, A> {
  /** An entry of {@link #unsent} and its key, whose bytes are mostly a cell's. */
  private static final int UNSENT_BYTES = 96;

  private final Windows.Session windows;
  private final WindowSetup<V, A> setup;
  private final StateMap<Span<A>> open;

  /** One for each session, at or before its end: a record that extends it leaves the timer be. */
  private final Timers timers;

  /** The sessions changed since the last flush, and whether each has been emitted before. */
  private Map<Key, Boolean> unsent = new LinkedHashMap<>();

  private final Cache.Account account;
  private long earliestUnsent = Long.MAX_VALUE;

  Sessions(Windows.Session windows, WindowSetup<V, A> setup) {
    this.windows = windows;
    this.setup = setup;
    this.account = setup.store().account();
    this.open = setup.store().map(1, Span.codec(setup.codec()), Placement.KEY_FIRST);
    this.timers = setup.store().timers(2, NumberedKeys::key);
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
    for (Timers.Timer due = timers.poll(watermark); due != null; due = timers.poll(watermark)) {
      Key slot = due.key();
      Span<A> session = open.get(slot);
      if (session != null && session.end() > due.time()) {
        timers.add(session.end(), slot);
      } else if (session != null) {
        if (!setup.updates() || unsent.remove(slot) != null) {
          emit(slot, session);
        }
        open.delete(slot);
      }
      if (setup.mustYield()) {
        return false;
      }
    }
    return true;
  }

  @Override
  public void flush() {
    unsent.keySet().forEach(slot -> emit(slot, requireNonNull(open.get(slot))));
    unsent = new LinkedHashMap<>();
    account.set(0);
    earliestUnsent = Long.MAX_VALUE;
  }

  @Override
  public long earliestUnsent() {
    return earliestUnsent;
  }

  private void update(Key key, long time, Function<@Nullable A, A> change) {
    long end = time + windows.gapMillis();
    StateCursor<Span<A>> latestFirst = open.scan(slot(key, end - 1), slot(key, Long.MIN_VALUE));
    Span<A> found = latestFirst.next() ? latestFirst.value() : null;
    Span<A> later = null;
    if (found != null && found.start() > time) {
      later = found;
      found = latestFirst.next() ? latestFirst.value() : null;
    }
    Span<A> around = found != null && found.end() > time ? found : null;

    long start = around == null ? time : around.start();
    A total = change.apply(around == null ? null : around.value());
    if (later != null) {
      remove(key, later);
      total = setup.absorb(total, later.value());
      end = later.end();
    } else if (around != null) {
      end = Math.max(end, around.end());
    }
    end = Math.min(end, start + windows.maxLengthMillis());

    Key slot = slot(key, start);
    open.put(slot, new Span<>(start, end, total));
    if (around == null) {
      timers.add(end, slot);
    }
    if (setup.updates()) {
      unsent.putIfAbsent(slot, around != null);
      account.set((long) UNSENT_BYTES * unsent.size());
      earliestUnsent = Math.min(earliestUnsent, time);
    }
  }

  private void remove(Key key, Span<A> session) {
    Key slot = slot(key, session.start());
    open.delete(slot);
    if (setup.updates() && !Boolean.FALSE.equals(unsent.remove(slot))) {
      setup.out().emit(key, session.start(), session.end(), null);
    }
  }

  private void emit(Key slot, Span<A> session) {
    setup.out().emit(NumberedKeys.key(slot), session.start(), session.end(), session.value());
  }

  static Key slot(Key key, long start) {
    return NumberedKeys.of(key, ~start);
  }
}
