package io.millrace.windowing.internal;

import io.millrace.windowing.Windows;

/**
 * Cuts time into panes, numbered in order, so that each window is a run of whole panes. If the size
 * is no multiple of the slide, each slide is cut in two where windows end: their greatest common
 * divisor could be a millisecond.
 *
 * @param perSlide the panes from one window's start to the next's
 * @param cutMillis where in a slide its second pane starts
 */
record Panes(Windows.Fixed windows, int perSlide, int perWindow, long cutMillis) {
  /** Unless they may be shared between windows, each window is its own pane. */
  static Panes of(Windows.Fixed windows, boolean shared) {
    Windows.Fixed even = windows instanceof Windows.Zoned zoned ? zoned.local() : windows;
    if (!shared || !(even instanceof Windows.Hopping hopping)) {
      return new Panes(windows, 1, 1, 0);
    }
    int slides = (int) (hopping.sizeMillis() / hopping.slideMillis());
    long cut = hopping.sizeMillis() % hopping.slideMillis();
    return cut == 0 ? new Panes(windows, 1, slides, 0) : new Panes(windows, 2, 2 * slides + 1, cut);
  }

  long paneOf(long time) {
    return windows instanceof Windows.Zoned zoned
        ? paneOf(zoned.local(), zoned.reachedMillis(time))
        : paneOf(windows, time);
  }

  private long paneOf(Windows.Fixed even, long time) {
    long window = even.lastWindow(time);
    return perSlide == 1
        ? window
        : 2 * window + (time - even.startMillis(window) < cutMillis ? 0 : 1);
  }

  long firstPane(long window) {
    return window * perSlide;
  }

  /** The first pane after the window. */
  long endPane(long window) {
    return firstPane(window) + perWindow;
  }

  long firstWindow(long pane) {
    return lastWindow(pane - perWindow) + 1;
  }

  long lastWindow(long pane) {
    return Math.floorDiv(pane, perSlide);
  }
}
