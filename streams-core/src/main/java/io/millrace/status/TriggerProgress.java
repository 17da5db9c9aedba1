package io.millrace.status;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * What one worker has committed in one trigger.
 *
 * @param worker its number in the instance, from 0
 * @param end when its last commit ended
 * @param sincePrevious since the worker's previous report, or its start
 * @param processing from the trigger's first work until its last commit was sealed
 * @param committing from then until the end
 * @param recordsOut records written to Kafka sinks, or committed for sink connectors
 * @param lag offsets left to read, as last heard from the brokers
 * @param cachedBytes the estimated heap that state holds, without what is only on disk
 */
public record TriggerProgress(
    int worker,
    Instant end,
    Duration sincePrevious,
    Duration processing,
    Duration committing,
    long recordsIn,
    long recordsOut,
    long lag,
    List<Status.Watermark> watermarks,
    long cachedBytes) {

  /** How fast input came. */
  public double inputRowsPerSecond() {
    return perSecond(sincePrevious);
  }

  /** How fast it was worked off. */
  public double processedRowsPerSecond() {
    return perSecond(processing.plus(committing));
  }

  private double perSecond(Duration time) {
    return recordsIn * 1000.0 / Math.max(1, time.toMillis());
  }
}
