package io.millrace.joins.internal;

import io.millrace.joins.Within;
import io.millrace.windowing.Windows;

/**
 * The times at which an event's partners may lie, ends included. Neither end ever falls as the
 * event's time rises. {@code toString} goes into the manifest.
 */
public interface Bounds {
  static Bounds of(Within within) {
    return within instanceof Within.Distance distance
        ? new Interval(distance.before().toMillis(), distance.after().toMillis())
        : new Shared(((Within.SameWindow) within).windows());
  }

  long earliest(long time);

  long latest(long time);

  /** The same relation, as the partners see it. */
  Bounds mirrored();

  /** About how far the two ends lie apart. It shapes the stored state, so it must never change. */
  long widthMillis();

  /** Fixed distances. */
  record Interval(long beforeMillis, long afterMillis) implements Bounds {
    @Override
    public long earliest(long time) {
      return time - beforeMillis;
    }

    @Override
    public long latest(long time) {
      return time + afterMillis;
    }

    @Override
    public Bounds mirrored() {
      return new Interval(/* beforeMillis= */ afterMillis, /* afterMillis= */ beforeMillis);
    }

    @Override
    public long widthMillis() {
      return beforeMillis + afterMillis;
    }

    @Override
    public String toString() {
      return beforeMillis + " ms before to " + afterMillis + " ms after";
    }
  }

  /** Windows that hold both. */
  record Shared(Windows.Fixed windows) implements Bounds {
    @Override
    public long earliest(long time) {
      return windows.startMillis(windows.firstWindow(time));
    }

    @Override
    public long latest(long time) {
      return windows.endMillis(windows.lastWindow(time)) - 1;
    }

    @Override
    public Bounds mirrored() {
      return this;
    }

    @Override
    public long widthMillis() {
      // From the definition alone: time zone rules change between Java releases.
      Windows.Fixed even = windows instanceof Windows.Zoned zoned ? zoned.local() : windows;
      return even instanceof Windows.Hopping hopping
          ? 2 * hopping.sizeMillis() - hopping.slideMillis()
          : ((Windows.Calendar) windows).unit().getDuration().toMillis();
    }

    @Override
    public String toString() {
      return "in the same window, " + windows;
    }
  }
}
