package io.millrace.internal.commit;

/**
 * Keeps commits small while the code that follows an aggregate is slow. That code runs in the seal,
 * where the worker cannot break off to poll the group. A worker owns it, across its attempts.
 */
public final class Throttle {
  private static final long SLOW_SEAL_MILLIS = 5_000;
  private static final long WANTED_SEAL_MILLIS = 1_000;

  private long limit = Long.MAX_VALUE;

  /** How many records stateful operators may take before a seal. */
  public long limit() {
    return limit;
  }

  public void sealed(long records, long millis) {
    if (millis >= SLOW_SEAL_MILLIS) {
      limit = Math.max(1, records * WANTED_SEAL_MILLIS / millis);
    } else if (records >= limit && millis < WANTED_SEAL_MILLIS) {
      limit = 2 * records;
    }
  }
}
