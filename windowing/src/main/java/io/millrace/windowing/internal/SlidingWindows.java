package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Timers;
import java.util.stream.Stream;

/**
 * Final results of sliding windows. Records enter their key's queue in the order of their times,
 * and each sets two timers: for the windows that end, and that start, just after it. Two windows
 * that coincide share a timer. The task's worker owns it.
 */
final class SlidingWindows<V, A> implements Windower<V, A> {
  private final long sizeMillis;
  private final WindowSetup<V, A> setup;
  private final TimeOrder<A> waiting;
  private final StateMap<SlidingQueue<A>> queues;
  private final StateMap<Span<A>> items;
  private final Timers ends;

  /** Whether the last window's total had to break off. */
  private boolean yielded;

  SlidingWindows(long sizeMillis, WindowSetup<V, A> setup) {
    this.sizeMillis = sizeMillis;
    this.setup = setup;
    this.waiting = new TimeOrder<>(setup.store(), setup.codec());
    this.queues =
        setup
            .store()
            .map(
                1,
                WindowCodecs.<SlidingQueue<A>>versioned(
                    "queue of " + setup.codec().format(),
                    (out, queue) -> queue.write(out),
                    in -> SlidingQueue.read(in, setup)));
    this.items = setup.store().map(2, Span.codec(setup.codec()), Placement.KEY_FIRST);
    this.ends = setup.store().timers(3);
  }

  @Override
  public void add(Key key, V value, long time) {
    merge(key, setup.aggregator().add(null, value), time);
  }

  @Override
  public void merge(Key key, A partial, long time) {
    waiting.add(key, partial, time, Key.EMPTY.bytes());
  }

  @Override
  public boolean advance(long watermark) {
    // A window is emitted after all records before its end have entered, and before any other has.
    while (waiting.release(
        () -> Math.min(watermark, ends.earliest()), setup.shouldYield(), this::enter)) {
      long end = ends.earliest();
      if (end == Timers.NONE || end > watermark) {
        return true;
      }
      for (Timers.Timer timer = ends.poll(end); timer != null; timer = ends.poll(end)) {
        if (!emit(timer.key(), end)) {
          ends.add(end, timer.key());
          return false;
        }
        if (setup.mustYield()) {
          return false;
        }
      }
    }
    return false;
  }

  private void enter(Key key, A part, long time) {
    setup.merging(key, time, () -> Stream.of(part), () -> append(key, part, time));
  }

  private void append(Key key, A part, long time) {
    Cell<SlidingQueue<A>> cell = queues.cell(key);
    SlidingQueue<A> queue = requireNonNullElseGet(cell.value(), () -> new SlidingQueue<>(setup));
    queue.add(SlidingQueue.Items.of(items, key), new Span<>(time, time + 1, part));
    queues.set(cell, queue);
    ends.add(time + 1, key);
    ends.add(time + 1 + sizeMillis, key);
  }

  private boolean emit(Key key, long end) {
    Cell<SlidingQueue<A>> cell = queues.cell(key);
    SlidingQueue<A> queue = requireNonNull(cell.value());
    SlidingQueue.Items<A> ofKey = SlidingQueue.Items.of(items, key);
    if (!queue.removeStartingBefore(ofKey, end - sizeMillis, setup.shouldYield())) {
      queues.set(cell, queue);
      return false;
    }
    if (queue.isEmpty()) {
      queues.set(cell, null);
      return true;
    }
    yielded = false;
    setup.merging(
        key,
        end,
        Stream::empty,
        () -> {
          Span<A> total = queue.total(ofKey, setup.shouldYield());
          yielded = total == null;
          if (total != null) {
            setup.out().emit(key, end - sizeMillis, end, total.value());
          }
        });
    queues.set(cell, queue);
    return !yielded;
  }
}
