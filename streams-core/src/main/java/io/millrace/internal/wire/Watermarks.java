package io.millrace.internal.wire;

/**
 * A watermark is a time in epoch milliseconds: no record that is on time will be older. These are
 * its special values. Real times lie within {@link #TIME_LIMIT} of zero, so adding durations to
 * them cannot overflow; test {@link #isTime} before doing so to a watermark.
 */
public final class Watermarks {
  /** Nothing is known: a sender has not been heard from, or a table is still loading. */
  public static final long UNKNOWN = Long.MIN_VALUE;

  /** All that the sources held at the start has come through, but no time is promised. */
  public static final long LOADED = Long.MIN_VALUE + 1;

  /** The watermark of a sender that has no input. An operator's own watermark is never this. */
  public static final long NO_INPUT = Long.MAX_VALUE;

  /** About 35,000 years. */
  public static final long TIME_LIMIT = 1L << 50;

  private Watermarks() {}

  public static boolean isTime(long watermark) {
    return watermark > LOADED && watermark != NO_INPUT;
  }
}
