package io.millrace.joins;

import io.millrace.joins.internal.Bounds;
import java.time.Duration;

/**
 * How far a right event may lie from a left one, in event time, for the two to be joined. Both ends
 * are included.
 *
 * <pre>{@code
 * orders.leftJoin("paid", payments, Within.after(ofSeconds(30)), Status::of);
 * Within.before(ofSeconds(5)).andAfter(ofMinutes(1));
 * }</pre>
 */
public final class Within {
  private static final Duration LONGEST = Duration.ofDays(365_000);

  private final Bounds bounds;

  private Within(Bounds bounds) {
    this.bounds = bounds;
  }

  /** The right event is at most this far from the left one, either way. */
  public static Within of(Duration distance) {
    return before(distance).andAfter(distance);
  }

  /** The right event is at the time of the left one, or at most this much earlier. */
  public static Within before(Duration distance) {
    return new Within(new Bounds.Interval(millis(distance), 0));
  }

  /** The right event is at the time of the left one, or at most this much later. */
  public static Within after(Duration distance) {
    return new Within(new Bounds.Interval(0, millis(distance)));
  }

  /** Keeps the bound on earlier events, and sets that on later ones. */
  public Within andAfter(Duration distance) {
    if (bounds instanceof Bounds.Interval interval) {
      return new Within(new Bounds.Interval(interval.beforeMillis(), millis(distance)));
    }
    throw new IllegalStateException("A window cannot be widened. Start with Within.before(...)");
  }

  /** For the engine. Not API: it may change in any release. */
  public static Within internalOf(Bounds bounds) {
    return new Within(bounds);
  }

  /** For the engine. Not API: it may change in any release. */
  public Bounds internalBounds() {
    return bounds;
  }

  @Override
  public String toString() {
    return bounds.toString();
  }

  private static long millis(Duration distance) {
    if (distance.isNegative() || distance.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException(
          "A join's bound must be between zero and 1,000 years, not " + distance);
    }
    if (!Duration.ofMillis(distance.toMillis()).equals(distance)) {
      throw new IllegalArgumentException(
          "A join's bound must be whole milliseconds, as event times are, not " + distance);
    }
    return distance.toMillis();
  }
}
