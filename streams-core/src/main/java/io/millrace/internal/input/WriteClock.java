package io.millrace.internal.input;

import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.Watermarks;
import java.time.Duration;

/**
 * Tells when one input partition's records were written, so that a backlog can be treated as it
 * would have been live. That partition's worker owns it.
 *
 * <p>A record was written at its Kafka timestamp, but not before the record in front of it, not
 * before the partition was last seen to end short of it, and not after now. Producers may set any
 * timestamp, so one that cannot be a time of writing is not believed. If they are seen to lag while
 * the partition is read live, a backlog's are taken to lag by as much.
 */
public final class WriteClock {

  /** An older timestamp is of the event that the record tells of, or is no time at all. */
  private static final long OLDEST_MILLIS = Duration.ofDays(3653).toMillis();

  /** Allows for a producer's buffer and retries, and for a clock that is a little behind. */
  private static final long DELIVERY_MILLIS = Duration.ofMinutes(1).toMillis();

  /** Two looks at the partition's end that are closer than this show how far its timestamps lag. */
  private static final long MEASURING_MILLIS = 5000;

  /** A smaller lag is only the time of delivery. */
  private static final long LEAST_LAG_MILLIS = 1000;

  private static final long NO_END = Long.MAX_VALUE;

  private long reached;
  private long caughtUp;
  private boolean believed;
  private long lagMillis;

  /** Whether an earlier application writes it, and may do so out of order. */
  private boolean unordered;

  /** What has been reached while it does. */
  private long settled;

  /** The highest timestamp since it was last caught up. */
  private long highest = -1;

  /** How many more event times have fitted their records' write times than have not. */
  private long fitted;

  /** Where the partition ended at a moment, if it has yet to be read that far. */
  private long end = NO_END;

  private long endMillis;

  WriteClock(ClockNote.Seen before, long nowMillis) {
    long caughtUpMillis = before.caughtUpMillis();
    lagMillis = before.lagMillis();
    reached = caughtUpMillis;
    settled = caughtUpMillis;
    caughtUp = Watermarks.isTime(caughtUpMillis) ? caughtUpMillis : nowMillis - OLDEST_MILLIS;
  }

  /** Takes the next record, and returns the latest write time so far. */
  long next(long timestamp, long nowMillis) {
    highest = Math.max(highest, timestamp);
    long claimed = Math.min(timestamp, nowMillis) + lagMillis;
    believed |= timestamp >= 0 && claimed >= caughtUp - DELIVERY_MILLIS;
    reached = Math.min(nowMillis, believed ? Math.max(reached, claimed) : nowMillis);
    if (!unordered || !believed) {
      settled = reached;
    }
    return reached;
  }

  /** The write time of that record itself, which out of order may be before an earlier one's. */
  long own(long timestamp) {
    return Math.min(reached, Math.max(settled, timestamp + lagMillis));
  }

  /** The latest write time so far. */
  long latest() {
    return reached;
  }

  void setUnordered(boolean unordered) {
    this.unordered = unordered;
  }

  /** Notes that all which was written before this has been read. */
  void settle(long millis) {
    settled = Math.max(settled, millis);
  }

  /**
   * Takes whether an event time fits its record's write time. Says how many more of the earlier
   * ones have than have not: where most do not, the timestamps are of something else than writing.
   */
  long countFit(boolean fits) {
    fitted += fits ? 1 : -1;
    return fitted + (fits ? -1 : 1);
  }

  /** No record that is yet to be read was written before this. */
  public long reached() {
    return settled;
  }

  /** The same, but short of the moment of any end that is yet to be read up to. */
  public long reachedBeforeEnd() {
    return isBehind() ? Math.min(settled, endMillis - 1) : settled;
  }

  public long lagMillis() {
    return lagMillis;
  }

  public long caughtUpMillis() {
    return caughtUp;
  }

  /** Whether it has been told of an end that is yet to be read up to. */
  public boolean isBehind() {
    return end != NO_END;
  }

  /** Notes that the partition ended at this offset, or before, at that moment. */
  public void endedAt(long offset, long millis, long position) {
    end = offset;
    endMillis = millis;
    readUpTo(position);
  }

  void readUpTo(long position) {
    if (position >= end) {
      if (highest >= 0 && endMillis - caughtUp <= MEASURING_MILLIS) {
        long lag = caughtUp - highest;
        lagMillis = lag < LEAST_LAG_MILLIS || lag > OLDEST_MILLIS ? 0 : lag;
      }
      highest = -1;
      end = NO_END;
      caughtUp = endMillis;
      reached = Math.max(reached, endMillis);
      settle(endMillis);
      believed = false;
    }
  }
}
