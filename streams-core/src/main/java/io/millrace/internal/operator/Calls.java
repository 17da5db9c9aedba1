package io.millrace.internal.operator;

import io.millrace.process.Async;
import io.millrace.status.MillraceException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * One worker's unfinished calls of {@code mapAsync}. They are kept nowhere else, so nothing may be
 * sealed while there are any. That worker owns it; other threads only wake it.
 */
public final class Calls {
  /** Looking is far cheaper than being woken, so it looks this often before it sleeps. */
  private static final int SPINS = 8;

  /** Also how late a timeout or a retry may be noticed. */
  private static final long SLEEP_MILLIS = 1;

  private final Map<String, CallPool> pools = new LinkedHashMap<>();
  private final Semaphore completions = new Semaphore(0);
  private int unfinished;
  private int fullPools;
  private int idleLooks;

  /** The pool that all the worker's tasks share for one operator. */
  CallPool pool(String label, Async limits, long maxBytes) {
    return pools.computeIfAbsent(label, unused -> new CallPool(label, limits, maxBytes, this));
  }

  public boolean isEmpty() {
    return unfinished == 0;
  }

  /** Whether so many wait that no more input should be taken. */
  public boolean isFull() {
    return fullPools > 0;
  }

  /** Passes results on and starts calls. */
  public void work() {
    pause();
    pools.values().forEach(CallPool::work);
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

  /** Gives up on the calls that are under way. */
  public void cancel() {
    pools.values().forEach(CallPool::cancel);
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
