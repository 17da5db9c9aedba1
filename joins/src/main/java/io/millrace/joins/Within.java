package io.millrace.joins;

import static java.util.Objects.requireNonNull;

import io.millrace.windowing.Windows;
import java.time.Duration;

/**
 * How far a right event may lie from a left one, in event time, for the two to be joined. Both ends
 * are included.
 *
 * <pre>{@code
 * orders.leftJoin("paid", payments, Within.after(ofSeconds(30)), Status::of);
 * Within.before(ofSeconds(5)).andAfter(ofMinutes(1));
 * Within.sameWindow(Windows.daily(berlin));
 * }</pre>
 */
public sealed interface Within {
  /** The right event is at most this far from the left one, either way. */
  static Distance of(Duration distance) {
    return new Distance(distance, distance);
  }

  /** The right event is at the time of the left one, or at most this much earlier. */
  static Distance before(Duration distance) {
    return new Distance(distance, Duration.ZERO);
  }

  /** The right event is at the time of the left one, or at most this much later. */
  static Distance after(Duration distance) {
    return new Distance(Duration.ZERO, distance);
  }

  /** Two events are joined if some window holds both: once, however many windows do. */
  static SameWindow sameWindow(Windows.Fixed windows) {
    return new SameWindow(windows);
  }

  /** See {@link Within#of}, {@link Within#before} and {@link Within#after}. */
  record Distance(Duration before, Duration after) implements Within {
    private static final Duration LONGEST = Duration.ofDays(365_000);

    public Distance {
      check(before);
      check(after);
    }

    /** Keeps the bound on earlier events, and sets that on later ones. */
    public Distance andAfter(Duration distance) {
      return new Distance(before, distance);
    }

    private static void check(Duration distance) {
      if (distance.isNegative() || distance.compareTo(LONGEST) > 0) {
        throw new IllegalArgumentException(
            "A join's bound must be between zero and 1,000 years, not " + distance);
      }
      if (!Duration.ofMillis(distance.toMillis()).equals(distance)) {
        throw new IllegalArgumentException(
            "A join's bound must be whole milliseconds, as event times are, not " + distance);
      }
    }
  }

  /** See {@link #sameWindow}. */
  record SameWindow(Windows.Fixed windows) implements Within {
    public SameWindow {
      requireNonNull(windows, "windows");
    }
  }
}
