package io.millrace.internal.exchange;

import io.millrace.internal.wire.Watermarks;
import java.util.Arrays;

/**
 * The watermarks that one input of one task has from each sender. A watermark holds only once the
 * task has read what the sender wrote before it. Its worker owns it.
 */
final class SenderWatermarks {
  private static final long NOTHING_WAITING = -1;

  private final long[] holding;

  // The oldest that does not hold yet. With only the newest, a task that lags would never reach
  // one.
  private final long[] waiting;
  private final long[] waitingFor;

  SenderWatermarks(int senders) {
    holding = new long[senders];
    waiting = new long[senders];
    waitingFor = new long[senders];
    Arrays.fill(holding, Watermarks.UNKNOWN);
    Arrays.fill(waitingFor, NOTHING_WAITING);
  }

  /** Takes a sender's newest watermark and the offset that it needs. Returns the one that holds. */
  long update(int sender, long watermark, long written, long read) {
    // A sender that has gained a partition takes back what it promised, and that holds at once.
    holding[sender] = Math.min(holding[sender], watermark);
    waiting[sender] = Math.min(waiting[sender], watermark);
    if (written <= read) {
      holding[sender] = watermark;
      waitingFor[sender] = NOTHING_WAITING;
    } else if (waitingFor[sender] <= read) {
      if (waitingFor[sender] != NOTHING_WAITING) {
        holding[sender] = waiting[sender];
      }
      waiting[sender] = watermark;
      waitingFor[sender] = written;
    }
    return holding[sender];
  }
}
