package io.millrace.ops;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A job that asks the brokers for the page. It runs only while someone looks, once at a time, and
 * off the request's thread, so that the page answers while the brokers do not. Thread-safe.
 */
final class OnDemand implements AutoCloseable {
  private static final long PATIENCE_MILLIS = 1000;

  private final ThreadFactory threads;
  private final Duration period;
  private final Runnable job;
  private @Nullable Thread running;
  private long startedNanos;
  private boolean closed;

  OnDemand(ThreadFactory threads, Duration period, Runnable job) {
    this.threads = threads;
    this.period = period;
    this.job = job;
  }

  /** Starts the job if it is due, and then waits a moment for it. */
  void refresh() {
    CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
    synchronized (this) {
      boolean due =
          running == null
              || (!running.isAlive() && System.nanoTime() - startedNanos >= period.toNanos());
      if (closed || !due) {
        return;
      }
      startedNanos = System.nanoTime();
      running =
          threads.newThread(
              () -> {
                job.run();
                done.complete(null);
              });
      running.start();
    }
    done.completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS).join();
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (running != null) {
      running.interrupt();
    }
  }
}
