package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.Segments;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.StoredLong;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Tumbling, hopping and calendar windows. A record updates one pane, and a pane is a segment, which
 * is dropped whole after its last window. Only windows that hold a pane are ever looked at, so
 * empty time costs nothing. The task's worker owns it.
 */
final class FixedWindows<V, A> implements Windower<V, A> {
  /** Up to here it is cheaper to merge a window's panes afresh than to store {@link Halves}. */
  private static final int MAX_PANES_TO_MERGE = 16;

  private final Windows.Fixed windows;
  private final WindowSetup<V, A> setup;
  private final Aggregator<? super V, A, ?> aggregator;
  private final Panes panes;
  private final Segments<A> stored;
  private final StoredLong firstOpen;
  private final Bookmark place;
  private final @Nullable Halves<A> halves;
  private final @Nullable Changes changes;

  /** Whether a pane that was updated since the last prefetch is worth prefetching. */
  private boolean missesCache;

  FixedWindows(Windows.Fixed windows, WindowSetup<V, A> setup) {
    this.windows = windows;
    this.setup = setup;
    this.aggregator = setup.aggregator();
    this.panes = Panes.of(windows, aggregator.canMerge());
    this.stored = setup.store().segments(1, setup.codec());
    this.firstOpen =
        setup.store().number("first-open", Long.MIN_VALUE, StoredLong.OnResize.HIGHEST);
    this.place = new Bookmark(setup.store(), 2, Placement.UNFINISHED);
    this.changes =
        setup.updates() ? new Changes(setup, panes.perWindow(), this::emitUpdates) : null;
    this.halves =
        !setup.updates() && panes.perWindow() > MAX_PANES_TO_MERGE
            ? new Halves<>(setup, stored, place)
            : null;
  }

  @Override
  public void add(Key key, V value, long time) {
    long pane = panes.paneOf(time);
    if (!aggregator.canMerge()) {
      Codec<V> values = requireNonNull(setup.recipe().values());
      for (long window = windows.firstWindow(time); window < pane; window++) {
        addTo(window, key, values.copy(value));
      }
    }
    addTo(pane, key, value);
  }

  @Override
  public void merge(Key key, A partial, long time) {
    long pane = panes.paneOf(time);
    StateMap<A> rows = stored.open(pane);
    Cell<A> row = rows.cell(key);
    update(pane, rows, row, aggregator.merge(row.value(), partial));
  }

  @Override
  public boolean advance(long watermark) {
    return changes == null ? closeAndEmit(watermark) : closeSilently(changes, watermark);
  }

  @Override
  public void flush() {
    if (changes != null) {
      changes.flush();
    }
  }

  @Override
  public long earliestUnsent() {
    return changes == null || changes.earliest() == Changes.NONE
        ? Long.MAX_VALUE
        : windows.endMillis(panes.firstWindow(changes.earliest())) - 1;
  }

  @Override
  public boolean wantsPrefetch() {
    return missesCache;
  }

  @Override
  public void prefetch(List<Key> keys, IntToLongFunction timeAt) {
    missesCache = false;
    Map<Long, List<Key>> byPane = new HashMap<>();
    List<Key> ofPane = null;
    long lastPane = 0;
    for (int i = 0; i < keys.size(); i++) {
      long pane = panes.paneOf(timeAt.applyAsLong(i));
      if (ofPane == null || pane != lastPane) {
        ofPane = byPane.computeIfAbsent(pane, unused -> new ArrayList<>(keys.size()));
        lastPane = pane;
      }
      ofPane.add(keys.get(i));
    }
    byPane.forEach(
        (pane, inPane) -> {
          StateMap<A> rows = stored.find(pane);
          if (rows != null) {
            rows.prefetch(inPane);
          }
        });
  }

  private void addTo(long pane, Key key, V value) {
    StateMap<A> rows = stored.open(pane);
    Cell<A> row = rows.cell(key);
    update(pane, rows, row, aggregator.add(row.value(), value));
  }

  private void update(long pane, StateMap<A> rows, Cell<A> row, A accumulator) {
    rows.set(row, accumulator);
    missesCache |= rows.wantsPrefetch();
    if (changes != null) {
      changes.mark(row, row, pane);
    }
  }

  private boolean closeAndEmit(long watermark) {
    for (long pane = stored.first(); pane != Segments.NONE; pane = stored.first()) {
      long window = Math.max(firstOpen.get(), panes.firstWindow(pane));
      if (windows.endMillis(window) > watermark) {
        break;
      }
      if (!emitFinal(window)) {
        return false;
      }
      firstOpen.set(window + 1);
      stored.dropBefore(panes.firstPane(window + 1));
      if (halves != null && stored.first() == Segments.NONE) {
        halves.drop();
      }
      if (setup.mustYield()) {
        return false;
      }
    }
    return true;
  }

  private boolean emitFinal(long window) {
    long start = windows.startMillis(window);
    long end = windows.endMillis(window);
    long firstPane = panes.firstPane(window);
    long endPane = panes.endPane(window);
    if (halves != null) {
      return halves.visit(
          firstPane, endPane, (key, total) -> setup.out().emit(key, start, end, total));
    }
    List<StateMap<A>> inWindow = new ArrayList<>();
    stored.forEachIn(firstPane, endPane, pane -> inWindow.add(stored.open(pane)));
    return place.walkSettled(
        inWindow, setup.shouldYield(), (key, parts) -> emitTotal(key, start, end, parts));
  }

  private void emitTotal(Key key, long start, long end, List<A> parts) {
    if (parts.size() == 1) {
      setup.out().emit(key, start, end, parts.get(0));
    } else {
      setup.merging(
          key, end - 1, parts::stream, () -> setup.out().emit(key, start, end, total(parts)));
    }
  }

  private A total(List<A> parts) {
    A total = setup.codec().copy(parts.get(0));
    for (int i = 1; i < parts.size(); i++) {
      total = setup.absorb(total, parts.get(i));
    }
    return total;
  }

  private boolean closeSilently(Changes unsent, long watermark) {
    boolean finished = unsent.emitDeferred();
    long sentUpTo = Math.min(watermark, earliestUnsent());
    for (long pane = stored.first();
        pane != Segments.NONE && windows.endMillis(panes.lastWindow(pane)) <= sentUpTo;
        pane = stored.first()) {
      stored.drop(pane);
      if (setup.mustYield()) {
        return false;
      }
    }
    return finished;
  }

  /** Emits the key's row of each window that holds either pane. */
  private int emitUpdates(Key key, long firstChanged, long lastChanged) {
    long first = panes.firstWindow(firstChanged);
    long last = panes.lastWindow(lastChanged);
    List<Span<A>> parts = new ArrayList<>();
    stored.forEachIn(
        panes.firstPane(first),
        panes.endPane(last),
        pane -> {
          A part = stored.get(pane, key);
          if (part != null) {
            parts.add(new Span<>(pane, pane + 1, part));
          }
        });
    setup.merging(
        key,
        windows.endMillis(first) - 1,
        () -> parts.stream().map(Span::value),
        () -> {
          SlidingTotal<A> sweep = new SlidingTotal<>(setup, parts);
          for (long window = first; window <= last; window++) {
            A total = requireNonNull(sweep.total(panes.firstPane(window), panes.endPane(window)));
            setup.out().emit(key, windows.startMillis(window), windows.endMillis(window), total);
          }
        });
    return (int) (last - first + 1);
  }
}
