package io.millrace.internal.input;

import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.SourceTime;

/**
 * A way by which a source's records enter a task: one Kafka partition, or the task's splits of a
 * connector. Time, flow control and status know inputs only as this. The task's worker owns it.
 */
public interface Inlet extends Pausable {
  Plan.PlannedSource source();

  /** Nothing on time that it has yet to give is older. */
  long watermark();

  void raiseWatermark(long to);

  /**
   * The write time before which it has given all its records.
   *
   * @param awaitsLoad whether the taker needs all that was there at a moment, not only before it
   */
  long clock(boolean awaitsLoad);

  SourceTime time();

  /** Whether it has yet to be read to where it ended at the start. */
  boolean isLoading();

  default boolean isLoadingTable() {
    return source().node().isTable() && isLoading();
  }

  /** Whether it has given many records since it passed this watermark. */
  boolean isFarAheadOf(long watermark);

  /** Whether it has been read as far as the trigger allows. */
  boolean awaitsTrigger();

  /** Whether it has splits that another task may have read under another name. */
  default boolean awaitsRenameCheck() {
    return false;
  }
}
