package io.millrace.internal.input;

import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;

/**
 * Notices when a whole source goes on after a pause. Its producer may have been down, and then its
 * partitions come back one by one: those that are still quiet are not idle, and must not follow the
 * first. A worker owns it.
 */
public final class Outages {

  /** No partition is affected. */
  public static final long NONE = Long.MAX_VALUE;

  /** Every partition is, also one that has never had a record. */
  public static final long ALL = Long.MIN_VALUE;

  private final long idleMillis;
  private long highest = Watermarks.UNKNOWN;

  private long movedMillis;

  public Outages(long idleMillis, long nowMillis) {
    this.idleMillis = idleMillis;
    this.movedMillis = nowMillis;
  }

  /**
   * Takes the source's time over all tasks. A partition that has had a record since the moment that
   * this returns must begin its wait for idleness again.
   */
  public long observe(SourceTime time, long nowMillis) {
    boolean active = time.lowestActive() != Watermarks.NO_INPUT;
    boolean moved = active && time.highest() > highest && Watermarks.isTime(time.highest());
    highest = Math.max(highest, time.highest());
    if (!moved) {
      return NONE;
    }
    long pausedAt = movedMillis;
    movedMillis = nowMillis;
    if (nowMillis - pausedAt >= idleMillis) {
      return ALL;
    }
    // A shorter pause can still use up most of the wait of a partition that was busy before it.
    return nowMillis - pausedAt >= idleMillis / 2 ? pausedAt - idleMillis / 2 : NONE;
  }
}
