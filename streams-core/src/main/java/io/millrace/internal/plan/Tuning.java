package io.millrace.internal.plan;

/**
 * The engine's own sizes and intervals. None can change a result, which tests check by varying
 * them, and none is a setting, because users should have nothing to tune.
 *
 * @param progressMillis the least time between a task's progress records
 * @param discoveryMillis how often to look for new partitions and topics
 * @param checkpointMillis the longest that committed state waits to be written to the backend
 * @param checkpointRecords the longest changelog tail, for a whole worker, that a crash may replay
 * @param aheadRecords how far a partition may run ahead in event time: one to two times this
 * @param packBytes the size at which an exchange record is closed
 * @param retryMillis the first pause after a failure; it doubles while failures go on
 */
public record Tuning(
    long progressMillis,
    long discoveryMillis,
    long checkpointMillis,
    long checkpointRecords,
    int aheadRecords,
    int packBytes,
    long retryMillis) {
  public static final Tuning DEFAULT =
      new Tuning(100, 5_000, 30_000, 2_000_000, 50_000, 32 << 10, 50);
}
