package io.millrace.internal.operator;

import io.millrace.process.Async;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * One worker's unfinished calls of {@code mapAsync}. That worker owns it; other threads only wake
 * it.
 */
public final class Calls {
  /** Looking is far cheaper than being woken, so it looks this often before it sleeps. */
  private static final int SPINS = 8;

  /** Also how late a timeout or a retry may be noticed. */
  private static final long SLEEP_MILLIS = 1;

  // While calls answer at once, it goes on for this long without a whole step between them.
  private static final int BURST_ROUNDS = 256;
  private static final long BURST_MILLIS = 10;

  /** Spares a task's next owner most repeats. The whole group waits for it. */
  private static final Duration GRACE = Duration.ofMillis(500);

  private final Map<String, CallPool> pools = new LinkedHashMap<>();
  private final Semaphore completions = new Semaphore(0);
  private final LongSupplier steadyClock;
  private int unfinished;
  private int fullPools;
  private int idleLooks;

  public Calls(LongSupplier steadyClock) {
    this.steadyClock = steadyClock;
  }

  /** The pool that all the worker's tasks share for one operator. */
  CallPool pool(String label, Async limits, long maxBytes) {
    return pools.computeIfAbsent(label, unused -> new CallPool(limits, maxBytes, this));
  }

  public boolean isEmpty() {
    return unfinished == 0;
  }

  /** By operator label, for how long its oldest call has had no answer. */
  public Map<String, Duration> longestWaits() {
    Map<String, Duration> waits = new LinkedHashMap<>();
    pools.forEach((label, pool) -> waits.put(label, pool.longestWait()));
    return waits;
  }

  /** Whether so many wait that no more input should be taken. */
  public boolean isFull() {
    return fullPools > 0;
  }

  /** Passes results on and starts calls. */
  public void work() {
    pause();
    long endMillis = steadyClock.getAsLong() + BURST_MILLIS;
    boolean moved = true;
    for (int left = BURST_ROUNDS; moved && left > 0; left--) {
      moved = false;
      for (CallPool pool : pools.values()) {
        moved |= pool.work();
      }
      moved &= steadyClock.getAsLong() < endMillis;
    }
  }

  /** Gives the calls a moment to end, before tasks leave. */
  public void windDown() {
    long endNanos = System.nanoTime() + GRACE.toNanos();
    while (!isEmpty() && System.nanoTime() - endNanos < 0) {
      work();
    }
  }

  /** Sleeps for a moment if looking keeps finding nothing. */
  void pause() {
    if (idleLooks++ >= SPINS) {
      try {
        boolean unused = completions.tryAcquire(SLEEP_MILLIS, TimeUnit.MILLISECONDS);
      } catch (InterruptedException e) {
        throw new MillraceException(
            "A worker thread was interrupted. Stop the application with close() instead", e);
      }
    }
    completions.drainPermits();
  }

  /** Gives up on all calls. */
  public void cancel() {
    pools.values().forEach(pool -> pool.cancel(call -> true));
  }

  /** Notes that a pool has gained or lost a call, and perhaps become full or ceased to be. */
  void changed(int calls, int full) {
    unfinished += calls;
    fullPools += full;
    idleLooks = 0;
  }

  void wake() {
    completions.release();
  }
}
