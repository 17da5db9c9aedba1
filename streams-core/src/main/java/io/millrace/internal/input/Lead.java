package io.millrace.internal.input;

import io.millrace.internal.plan.Tuning;
import io.millrace.internal.wire.Watermarks;

/** Tells how far an inlet has run ahead in event time, counted in its own records. */
final class Lead {
  private final int aheadRecords;

  // The watermark as it was one to two times aheadRecords ago, and what will replace that.
  private long earlier = Watermarks.UNKNOWN;
  private long nextEarlier = Watermarks.UNKNOWN;
  private int sinceEarlier;

  Lead(Tuning tuning) {
    this.aheadRecords = tuning.aheadRecords();
  }

  void count(int records, Inlet inlet) {
    sinceEarlier += records;
    if (sinceEarlier >= aheadRecords) {
      sinceEarlier = 0;
      earlier = nextEarlier;
      nextEarlier = inlet.watermark();
    }
  }

  boolean isFarAheadOf(long watermark) {
    return Watermarks.isTime(earlier) && earlier > watermark;
  }
}
