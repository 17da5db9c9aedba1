package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.internal.StoredLong;

/**
 * {@code batches}: gives each record the time of its arrival, and promises the wall clock.
 *
 * <p>The end of a batch is promised only once it has been committed, and with it the times of the
 * batch's records. A replay therefore cannot move a record out of a batch that anything has seen
 * complete.
 */
public final class BatchClock<K, V> implements Operator {
  private final OperatorContext context;
  private final long intervalMillis;

  /** The start of the batch that takes records. It never goes back, whatever the clock does. */
  private final StoredLong open;

  private long committed;
  private long end = Watermarks.UNKNOWN;

  public BatchClock(
      OperatorContext context, long intervalMillis, Input<Pair<K, V>> input, Receiver<K, V> out) {
    this.context = context;
    this.intervalMillis = intervalMillis;
    this.open = context.store().number("open", Watermarks.UNKNOWN, StoredLong.OnResize.HIGHEST);
    this.committed = open.get();
    context.bind(
        input,
        (unused, pair, stamp) ->
            out.accept(
                requireNonNull(pair).first(),
                pair.second(),
                new Stamp(tick(), committed, stamp.origin())));
  }

  @Override
  public void followClock() {
    if (end == Watermarks.UNKNOWN) {
      var unused = tick();
    }
  }

  /** Closes the last batch without waiting for the clock. */
  @Override
  public boolean endOfInput() {
    if (end == Watermarks.UNKNOWN) {
      var unused = tick();
      end = open.get() + intervalMillis;
      openAt(end);
    }
    return committed >= end;
  }

  @Override
  public long outputWatermark() {
    return committed;
  }

  private long tick() {
    long now = context.nowMillis();
    long start = now - Math.floorMod(now, intervalMillis);
    if (start > open.get()) {
      openAt(start);
    }
    return Math.max(now, open.get());
  }

  private void openAt(long start) {
    open.set(start);
    context.afterCommit(() -> committed = start);
  }
}
