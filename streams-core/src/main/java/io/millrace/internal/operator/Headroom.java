package io.millrace.internal.operator;

import io.millrace.state.internal.Cache;

/**
 * What one task's instance of an operator may put on the heap where the worker cannot yield. That
 * worker owns it.
 *
 * <ul>
 *   <li>What it gathers or queues outside its store is bounded by a share of the cache's budget.
 *   <li>A flush cannot stop, and what it hands to an operator without an exchange stays in the
 *       cache until the commit. So it asks for that commit before it holds back more results than
 *       fit in its share, going by what earlier ones took.
 *   <li>The effect of one record or one call of user code cannot be split between commits. Past
 *       {@link #MAX_OVERRUN_BYTES} it is refused, while the heap can still say so.
 * </ul>
 */
public final class Headroom {
  /** How far the cache may go beyond its budget. */
  static final long MAX_OVERRUN_BYTES = Runtime.getRuntime().maxMemory() / 4;

  /** Smaller batches would cost speed, and save nothing that matters beside Kafka's clients. */
  private static final long MIN_TASK_BYTES = 256 << 10;

  private static final long MIN_WORKER_BYTES = 4 << 20;

  /** What a result is taken to put in the cache until flushes have shown less. */
  private static final long FIRST_RESULT_BYTES = 128 << 10;

  /**
   * The most by which one flush lowers that estimate. It may have seen too little, since the next
   * operator can leave its last records for a batch.
   */
  private static final int MAX_FALL = 4;

  private final Cache cache;
  private final long budgetBytes;
  private final long workerBytes;
  private final long taskBytes;
  private final boolean feedsState;
  private final Runnable askForSeal;
  private long resultBytes = FIRST_RESULT_BYTES;
  private long maxResults;
  private long results;

  /** It feeds state if some operator takes its results without an exchange. */
  public Headroom(
      Cache cache, long cacheBytes, int width, boolean feedsState, Runnable askForSeal) {
    this.cache = cache;
    this.budgetBytes = cacheBytes;
    this.workerBytes = workerBytes(cacheBytes);
    this.taskBytes = Math.max(MIN_TASK_BYTES, cacheBytes / 4 / width);
    this.feedsState = feedsState;
    this.askForSeal = askForSeal;
    this.maxResults = feedsState ? fittingResults() : Long.MAX_VALUE;
  }

  /** The share of something that a worker has one of, for all its tasks. */
  public static long workerBytes(long cacheBytes) {
    return Math.max(MIN_WORKER_BYTES, cacheBytes / 4);
  }

  long workerBytes() {
    return workerBytes;
  }

  /** The share of something that each task has. */
  public long taskBytes() {
    return taskBytes;
  }

  /** Call before state grows in work that may have gone on for long without yielding. */
  public void require() {
    if (cache.bytes() > budgetBytes && isPastLimit()) {
      throw new OperatorFailure.Refused(
          "one record or call has changed over %d MiB of state, which is a quarter of the heap, and all of that must go into one commit. Spread the work over several records or timers, put keyBy(...) in front of an operator that a fan-out feeds, or raise -Xmx"
              .formatted(MAX_OVERRUN_BYTES >> 20));
    }
  }

  /**
   * Objects are charged twice their encoding, which leaves room for a checkpoint. Raw bytes are
   * not.
   */
  private boolean isPastLimit() {
    return cache.bytes() > budgetBytes + MAX_OVERRUN_BYTES
        || cache.unsealedRawBytes() > Math.max(MAX_OVERRUN_BYTES, budgetBytes + budgetBytes / 4);
  }

  /** How many results it may hold back. */
  public long maxResults() {
    return maxResults;
  }

  /** Counts one more result that waits for {@link #flush}. */
  void holdResult() {
    if (++results >= maxResults) {
      askForSeal.run();
    }
  }

  /** Runs what emits the results that wait. */
  void flush(Runnable emitAll) {
    long before = cache.bytes();
    emitAll.run();
    if (feedsState && results > 0) {
      long found = Math.max(1, (cache.bytes() - before) / results);
      resultBytes = Math.max(found, results >= maxResults ? resultBytes / MAX_FALL : resultBytes);
      maxResults = fittingResults();
    }
    results = 0;
  }

  private long fittingResults() {
    return Math.max(1, taskBytes / 2 / resultBytes);
  }
}
