package io.millrace.benchmarks.job;

import java.time.Duration;

/** What counts as a duplicate in the {@code dedupe} workload. */
public final class Duplicates {
  /** How many ids each key has. */
  public static final int IDS = 100;

  /** A record passes if it is more than this after the last with its key and id that passed. */
  public static final Duration GAP = Duration.ofSeconds(10);

  private Duplicates() {}

  /** The id of a value. */
  public static int idOf(long value) {
    return (int) (value % IDS);
  }
}
