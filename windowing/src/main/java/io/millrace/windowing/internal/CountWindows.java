package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.StateMap;
import io.millrace.windowing.Windows;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Windows of so many records. They are hopping windows over the records' numbers, and each is
 * emitted, with the stretch of its records' times, as it fills. The task's worker owns it.
 */
final class CountWindows<V, A> implements Windower<V, A> {
  /** One key's number of records, its unfinished pane, and its finished ones. */
  private static final class Tally<A> {
    final SlidingQueue<A> finished;
    long records;
    @Nullable Span<A> pane;

    Tally(SlidingQueue<A> finished) {
      this.finished = finished;
    }
  }

  private final Windows.Count windows;
  private final WindowSetup<V, A> setup;
  private final Panes panes;
  private final StateMap<Tally<A>> tallies;
  private final StateMap<Span<A>> items;

  CountWindows(Windows.Count windows, WindowSetup<V, A> setup) {
    this.windows = windows;
    this.setup = setup;
    this.panes = Panes.of(new Windows.Hopping(windows.size(), windows.slide(), 0), true);
    this.tallies =
        setup
            .store()
            .map(
                1,
                WindowCodecs.versioned(
                    "tally of " + setup.codec().format(), this::write, this::read));
    this.items = setup.store().map(2, Span.codec(setup.codec()), Placement.KEY_FIRST);
  }

  @Override
  public void add(Key key, V value, long time) {
    Cell<Tally<A>> cell = tallies.cell(key);
    Tally<A> tally =
        requireNonNullElseGet(cell.value(), () -> new Tally<>(new SlidingQueue<>(setup)));
    Span<A> before = tally.pane;
    A total = setup.aggregator().add(before == null ? null : before.value(), value);
    Span<A> pane =
        before == null ? new Span<>(time, time + 1, total) : before.covering(time, time + 1, total);
    tally.records++;
    if (windows.slide() == windows.size() && tally.records == windows.size()) {
      tallies.set(cell, null);
      emit(key, pane);
      return;
    }
    boolean paneIsFull = itemOf(tally.records) != itemOf(tally.records - 1);
    tally.pane = paneIsFull ? null : pane;
    if (paneIsFull) {
      slide(key, tally, pane);
    }
    tallies.set(cell, tally);
  }

  @Override
  public void merge(Key key, A partial, long time) {
    throw new IllegalStateException("a partial does not say how many records it holds");
  }

  @Override
  public boolean advance(long watermark) {
    return true;
  }

  @Override
  public boolean wantsPrefetch() {
    return tallies.wantsPrefetch();
  }

  @Override
  public void prefetch(List<Key> keys, IntToLongFunction timeAt) {
    tallies.prefetch(keys);
  }

  private void slide(Key key, Tally<A> tally, Span<A> pane) {
    SlidingQueue.Items<A> ofKey = SlidingQueue.Items.of(items, key);
    tally.finished.add(ofKey, pane);
    long firstRecord = tally.records - windows.size();
    if (firstRecord >= 0 && firstRecord % windows.slide() == 0) {
      emit(key, requireNonNull(tally.finished.total(ofKey, () -> false)));
      tally.finished.removeBefore(ofKey, itemOf(firstRecord + windows.slide()));
    }
  }

  /** Kept values are an item each, so that no stored value grows with the slide. */
  private long itemOf(long record) {
    return setup.recipe().keepsValues() ? record : panes.paneOf(record);
  }

  private void emit(Key key, Span<A> window) {
    setup.out().emit(key, window.start(), window.end(), window.value());
  }

  private void write(ByteWriter out, Tally<A> tally) {
    tally.finished.write(out);
    Span.writeNullable(out.writeUnsigned(tally.records), tally.pane, setup.codec());
  }

  private Tally<A> read(ByteReader in) {
    Tally<A> tally = new Tally<>(SlidingQueue.read(in, setup));
    tally.records = in.readUnsigned();
    tally.pane = Span.readNullable(in, setup.codec());
    return tally;
  }
}
