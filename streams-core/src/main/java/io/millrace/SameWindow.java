package io.millrace;

import io.millrace.joins.Within;
import io.millrace.joins.internal.Bounds;
import io.millrace.windowing.Windows;

/**
 * Bounds a join by windows instead of distances.
 *
 * <pre>{@code
 * views.join("viewed-and-bought", orders, SameWindow.of(Windows.daily(berlin)), Visit::new);
 * }</pre>
 */
public final class SameWindow {
  private SameWindow() {}

  /** Two events are joined if some window holds both: once, however many windows do. */
  public static Within of(Windows.Fixed windows) {
    return Within.internalOf(new Shared(windows));
  }

  private record Shared(Windows.Fixed windows) implements Bounds {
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
      return windows instanceof Windows.Hopping hopping
          ? 2 * hopping.sizeMillis() - hopping.slideMillis()
          : ((Windows.Calendar) windows).unit().getDuration().toMillis();
    }

    @Override
    public String toString() {
      return "in the same window, " + windows;
    }
  }
}
