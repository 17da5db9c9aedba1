package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNullElse;

import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Placement;
import io.millrace.state.internal.Segments;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.StoredLong;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * Slides a window of many panes for all keys at once, at one merge for each result and at most two
 * for each entry of a pane, and without subtracting. The task's worker owns it.
 *
 * <p>This is {@link SlidingQueue} turned sideways. The <em>back</em> map holds each key's total
 * over the panes from {@code frontEnd} on, and grows as panes enter. The <em>front</em> map holds
 * its total over the window's panes before that. The front is built from its last pane to its
 * first, and each pane records the totals that it overwrote, to be put back when it leaves. Once
 * the window has left the front behind, the whole window becomes the new front.
 *
 * <p>Each step is a walk that can stop anywhere, and the stored numbers alone say which is next.
 */
final class Halves<A> {
  private static final long FRONT = 0;
  private static final long BACK = 1;

  private final WindowSetup<?, A> setup;
  private final Segments<A> panes;
  private final Bookmark place;

  /** Empty stands for a key that has left, since a segment has no deletes. */
  private final Segments<Optional<A>> totals;

  private final Segments<Optional<A>> overwritten;
  private final StoredLong frontStart;
  private final StoredLong frontEnd;
  private final StoredLong backEnd;

  Halves(WindowSetup<?, A> setup, Segments<A> panes, Bookmark place) {
    this.setup = setup;
    this.panes = panes;
    this.place = place;
    this.totals = setup.store().segments(3, setup.codec().optional(), Placement.NONE);
    this.overwritten = setup.store().segments(4, setup.codec().optional(), Placement.NONE);
    this.frontStart =
        setup.store().number("front-start", Long.MIN_VALUE, StoredLong.OnResize.RESET);
    this.frontEnd = setup.store().number("front-end", Long.MIN_VALUE, StoredLong.OnResize.RESET);
    this.backEnd = setup.store().number("back-end", Long.MIN_VALUE, StoredLong.OnResize.RESET);
  }

  /**
   * Visits each key's total over a run of panes, which is later than the last run finished.
   *
   * @return whether it has finished
   */
  boolean visit(long firstPane, long endPane, BiConsumer<Key, A> visitor) {
    if (firstPane >= frontEnd.get()) {
      drop();
      frontStart.set(endPane);
      frontEnd.set(endPane);
      backEnd.set(endPane);
    }
    return buildFront(firstPane)
        && shrinkFront(firstPane)
        && growBack(endPane)
        && place.walk(
            List.of(totals.open(FRONT), totals.open(BACK)),
            setup.shouldYield(),
            (key, halves) ->
                setup.merging(
                    key,
                    endPane,
                    () -> halves.stream().flatMap(Optional::stream),
                    () -> {
                      A total = halves.size() == 1 ? halves.get(0).orElse(null) : total(halves);
                      if (total != null) {
                        visitor.accept(key, total);
                      }
                    }));
  }

  /** Forgets all totals. */
  void drop() {
    totals.dropBefore(Segments.NONE);
    overwritten.dropBefore(Segments.NONE);
  }

  private A total(List<Optional<A>> halves) {
    A back = halves.get(1).orElseThrow();
    return halves.get(0).isEmpty() ? back : setup.merged(halves.get(0).get(), back);
  }

  private boolean buildFront(long firstPane) {
    for (long pane = panes.lastIn(firstPane, frontStart.get());
        pane != Segments.NONE;
        pane = panes.lastIn(firstPane, pane)) {
      StateMap<Optional<A>> front = totals.open(FRONT);
      StateMap<Optional<A>> undo = overwritten.open(pane);
      if (!mergeEach(
          pane,
          (key, part) -> {
            Cell<Optional<A>> total = front.cell(key);
            Optional<A> later = requireNonNullElse(total.value(), Optional.empty());
            undo.put(key, later);
            front.set(total, Optional.of(later.isEmpty() ? part : setup.merged(part, later.get())));
          })) {
        return false;
      }
      frontStart.set(pane);
      if (setup.mustYield()) {
        return false;
      }
    }
    return true;
  }

  private boolean shrinkFront(long firstPane) {
    for (long pane = overwritten.first(); pane < firstPane; pane = overwritten.first()) {
      if (!walk(overwritten.open(pane), totals.open(FRONT)::put)) {
        return false;
      }
      overwritten.drop(pane);
      if (setup.mustYield()) {
        return false;
      }
    }
    return true;
  }

  private boolean growBack(long endPane) {
    for (long pane = panes.firstIn(backEnd.get(), endPane);
        pane != Segments.NONE;
        pane = panes.firstIn(pane + 1, endPane)) {
      StateMap<Optional<A>> back = totals.open(BACK);
      if (!mergeEach(
          pane,
          (key, part) -> {
            Cell<Optional<A>> total = back.cell(key);
            Optional<A> earlier = total.value();
            back.set(
                total,
                Optional.of(setup.absorb(earlier == null ? null : earlier.orElseThrow(), part)));
          })) {
        return false;
      }
      backEnd.set(pane + 1);
      if (setup.mustYield()) {
        return false;
      }
    }
    return true;
  }

  private boolean mergeEach(long pane, BiConsumer<Key, A> merger) {
    return walk(
        panes.open(pane),
        (key, part) ->
            setup.merging(key, pane, () -> Stream.of(part), () -> merger.accept(key, part)));
  }

  private <T> boolean walk(StateMap<T> map, BiConsumer<Key, T> visitor) {
    return place.walkSettled(
        List.of(map), setup.shouldYield(), (key, values) -> visitor.accept(key, values.get(0)));
  }
}
