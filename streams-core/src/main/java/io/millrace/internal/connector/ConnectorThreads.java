package io.millrace.internal.connector;

import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Where one worker's connectors run, and how it waits for them. Thread-safe. */
public final class ConnectorThreads {
  final Executor executor;
  public final InstantSource clock;
  private final Semaphore finished = new Semaphore(0);

  public ConnectorThreads(Executor executor, InstantSource clock) {
    this.executor = executor;
    this.clock = clock;
  }

  /** Returns when a job has finished since the last call, or after the wait. */
  public void await(Duration wait) {
    try {
      var unused = finished.tryAcquire(wait.toNanos(), TimeUnit.NANOSECONDS);
      finished.drainPermits();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  void signal() {
    if (finished.availablePermits() == 0) {
      finished.release();
    }
  }
}
