package io.millrace.windowing.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Image;
import io.millrace.state.internal.ImageCursor;
import io.millrace.state.internal.Key;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/**
 * Reads a key's open windows from what {@link FixedWindows} or {@link Sessions} has stored.
 * Thread-safe.
 */
public final class OpenWindows<V, A, R> {
  /** The number of the map in which both keep their accumulators. */
  private static final int MAP = 1;

  private final Recipe<V, A, R> recipe;
  private final WindowSetup<V, A> setup;

  @SuppressWarnings("NullAway") // A sweep only merges, so it needs no store.
  public OpenWindows(Recipe<V, A, R> recipe) {
    this.recipe = recipe;
    this.setup =
        new WindowSetup<>(
            recipe, null, false, () -> false, (key, start, end, total) -> {}, KeyWork.PLAIN);
  }

  /** Sliding and count windows store queues, and no window exists until it is emitted. */
  public static boolean canRead(Windows windows) {
    return windows instanceof Windows.Fixed || windows instanceof Windows.Session;
  }

  /**
   * The first windows that end after one time and start before another, the earliest first.
   *
   * @param endAfter no lower than the watermark, since a closed window may have lost some panes
   */
  public List<WindowResult<R>> read(
      Image image, Key key, long endAfter, long startBefore, int limit) {
    return recipe.windows() instanceof Windows.Fixed fixed
        ? fixed(fixed, image, key, endAfter, startBefore, limit)
        : sessions(image, key, endAfter, startBefore, limit);
  }

  private List<WindowResult<R>> fixed(
      Windows.Fixed windows, Image image, Key key, long endAfter, long startBefore, int limit) {
    Panes panes = Panes.of(windows, recipe.aggregator().canMerge());
    List<Span<A>> parts = new ArrayList<>();
    List<Long> numbers = new ArrayList<>();
    long first = windows.firstWindow(endAfter);
    long last = windows.lastWindow(startBefore - 1);
    image.visitSegments(
        MAP,
        panes.firstPane(first),
        (pane, serial) -> {
          if (panes.firstWindow(pane) > (numbers.size() < limit ? last : numbers.get(limit - 1))) {
            return false;
          }
          byte[] part = image.get(MAP, serial, key);
          if (part != null) {
            parts.add(new Span<>(pane, pane + 1, setup.codec().decode(part)));
            long next = numbers.isEmpty() ? first : numbers.get(numbers.size() - 1) + 1;
            next = Math.max(next, panes.firstWindow(pane));
            while (next <= Math.min(last, panes.lastWindow(pane)) && numbers.size() < limit) {
              numbers.add(next++);
            }
          }
          return true;
        });
    SlidingTotal<A> sweep = new SlidingTotal<>(setup, parts);
    List<WindowResult<R>> results = new ArrayList<>();
    for (long window : numbers) {
      // Where a window is one pane, there may be no merge to sweep with.
      A total =
          panes.perWindow() == 1
              ? parts.get(results.size()).value()
              : requireNonNull(sweep.total(panes.firstPane(window), panes.endPane(window)));
      results.add(result(windows.startMillis(window), windows.endMillis(window), total));
    }
    return results;
  }

  private List<WindowResult<R>> sessions(
      Image image, Key key, long endAfter, long startBefore, int limit) {
    Codec<Span<A>> spans = Span.codec(setup.codec());
    Deque<WindowResult<R>> results = new ArrayDeque<>();
    ImageCursor latestFirst =
        image.scan(MAP, Sessions.slot(key, startBefore - 1), Sessions.slot(key, Long.MIN_VALUE));
    while (latestFirst.next()) {
      Span<A> session = spans.decode(latestFirst.value());
      if (session.end() <= endAfter) {
        break;
      }
      results.addFirst(result(session.start(), session.end(), session.value()));
      if (results.size() > limit) {
        results.removeLast();
      }
    }
    return List.copyOf(results);
  }

  private WindowResult<R> result(long start, long end, A total) {
    return WindowCodecs.result(start, end, recipe.aggregator().finish(total));
  }
}
