package io.millrace.internal.exchange;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.operator.Arrivals;
import io.millrace.internal.operator.Arrivals.Entrance;
import io.millrace.internal.operator.Headroom;
import io.millrace.internal.operator.Operator;
import io.millrace.internal.operator.Weigher;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.Key;
import org.jspecify.annotations.Nullable;

/**
 * Gathers one task's records for an operator into batches, so that their keys can be looked up
 * together. The task's worker owns it.
 *
 * <p>The worker cannot yield within a batch. So batches start at one record, and grow only while
 * they are quick and light.
 */
final class Prefetcher {
  /** Enough to make a batched read pay, and small beside any budget. */
  private static final int MAX_RECORDS = 256;

  private static final long SLOW_BATCH_MILLIS = 50;

  /** Passes one record to the operator. */
  @FunctionalInterface
  interface Applier {
    void apply(Entrance entrance, Key key, @Nullable Object value, Stamp stamp);
  }

  private final Operator operator;
  private final Applier applier;
  private final Headroom headroom;
  private final WorkerContext worker;

  /** What a record of each input has lately weighed. */
  private final long[] recordBytes;

  private @Nullable Arrivals waiting;
  private int batchRecords = 1;

  Prefetcher(
      Operator operator, int inputs, Applier applier, Headroom headroom, WorkerContext worker) {
    this.operator = operator;
    this.recordBytes = new long[inputs];
    this.applier = applier;
    this.headroom = headroom;
    this.worker = worker;
  }

  /** Whether the next record is to be gathered. It must not overtake those that wait. */
  boolean isGathering() {
    return waiting != null || operator.wantsPrefetch();
  }

  /** Whether the next record begins a batch, which is sized by {@link #begin}. */
  boolean isEmpty() {
    return waiting == null;
  }

  void begin(int input, Weigher<Object> weigher, @Nullable Object first) {
    recordBytes[input] = weigher.weigh(first, batchRecords);
    long heaviest = 1;
    for (long bytes : recordBytes) {
      heaviest = Math.max(heaviest, bytes);
    }
    long fitting = Math.min(headroom.maxResults(), 1 + headroom.taskBytes() / heaviest);
    batchRecords = (int) Math.min(batchRecords, fitting);
    waiting = new Arrivals(batchRecords);
  }

  void add(Entrance entrance, Key key, @Nullable Object value, Stamp stamp) {
    if (!requireNonNull(waiting).add(entrance, key, value, stamp)) {
      applyWaiting();
    }
  }

  void applyWaiting() {
    Arrivals batch = waiting;
    if (batch != null) {
      waiting = null;
      long cachedBytes = worker.cache().bytes();
      operator.prefetch(batch);
      long startMillis = worker.readSteadyClock();
      for (int i = 0; i < batch.size(); i++) {
        applier.apply(batch.entrance(i), batch.key(i), batch.value(i), batch.stamp(i));
      }
      boolean slow = worker.readSteadyClock() - startMillis >= SLOW_BATCH_MILLIS;
      boolean heavy = worker.cache().bytes() - cachedBytes > headroom.taskBytes();
      batchRecords =
          slow ? 1 : heavy ? (batch.size() + 1) / 2 : Math.min(MAX_RECORDS, 2 * batchRecords);
    }
  }
}
