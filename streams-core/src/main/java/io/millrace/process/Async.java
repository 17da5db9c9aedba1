package io.millrace.process;

import java.time.Duration;

/**
 * The limits of {@code mapAsync}.
 *
 * <pre>{@code
 * Async.concurrency(100).withTimeout(ofSeconds(2)).withRetries(3, ofMillis(100))
 * }</pre>
 *
 * @param concurrency the most calls that one worker has under way
 * @param timeout for each try
 * @param retries how often a call that fails or times out is made again
 * @param backoff the pause before the first retry; it doubles for each further one
 */
public record Async(int concurrency, Duration timeout, int retries, Duration backoff) {
  private static final int MAX_CONCURRENCY = 10_000;
  private static final int MAX_RETRIES = 20;

  /** In an upgrade a worker may have to wait for its calls, and the group waits five minutes. */
  private static final Duration MAX_TOTAL = Duration.ofMinutes(4);

  /** Gives the result of a call that has no try left. */
  @FunctionalInterface
  public interface Fallback<K, V, R> {
    /**
     * Runs on the worker's thread. It may throw {@link io.millrace.status.BadRecordException} to
     * have the record dead-lettered.
     *
     * @param failure that of the last try; a {@link java.util.concurrent.TimeoutException} if it
     *     had no answer in time
     */
    R apply(K key, V value, Throwable failure);
  }

  /** Checks the limits. */
  public Async {
    require(
        concurrency >= 1 && concurrency <= MAX_CONCURRENCY,
        "concurrency must be from 1 to " + MAX_CONCURRENCY + ", not " + concurrency);
    require(timeout.toMillis() >= 1, "timeout must be at least 1 ms, not " + timeout);
    require(
        retries >= 0 && retries <= MAX_RETRIES,
        "retries must be from 0 to " + MAX_RETRIES + ", not " + retries);
    require(!backoff.isNegative(), "backoff must not be negative, as " + backoff + " is");
    Duration total =
        timeout.multipliedBy(retries + 1L).plus(backoff.multipliedBy((1L << retries) - 1));
    require(
        total.compareTo(MAX_TOTAL) <= 0,
        "tries and pauses could take "
            + total
            + " for one record, which is over "
            + MAX_TOTAL
            + ". Lower the timeout, and then set the retries");
  }

  /** This many calls at once, each with a timeout of 30 s and no retry. */
  public static Async concurrency(int calls) {
    return new Async(calls, Duration.ofSeconds(30), 0, Duration.ZERO);
  }

  /** A copy with another timeout for each try. */
  public Async withTimeout(Duration limit) {
    return new Async(concurrency, limit, retries, backoff);
  }

  /** A copy that retries, first after this pause and then after twice the one before. */
  public Async withRetries(int times, Duration firstPause) {
    return new Async(concurrency, timeout, times, firstPause);
  }

  private static void require(boolean holds, String problem) {
    if (!holds) {
      throw new IllegalArgumentException("For mapAsync, " + problem);
    }
  }
}
