package io.millrace.benchmarks.job;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;

/** What the {@code async} workload calls: it adds one, after a fixed delay. Thread-safe. */
public final class SlowService {
  public static final int CONCURRENCY = 500;
  private static final int DELAY_MILLIS = 20;

  /** The most calls a second that the concurrency and the delay allow. */
  public static final double CEILING = CONCURRENCY * 1000.0 / DELAY_MILLIS;

  private static final Executor LATER =
      CompletableFuture.delayedExecutor(DELAY_MILLIS, TimeUnit.MILLISECONDS, Runnable::run);

  private SlowService() {}

  public static CompletableFuture<Long> addOne(long value) {
    return CompletableFuture.supplyAsync(() -> value + 1, LATER);
  }
}
