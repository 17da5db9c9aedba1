package io.millrace.internal.operator;

import io.millrace.internal.log.Partition;
import io.millrace.internal.wire.Stamp;
import io.millrace.joins.internal.Owner;
import io.millrace.joins.internal.UpdateOrder;
import io.millrace.state.Codec;
import io.millrace.state.internal.StateMap;
import org.jspecify.annotations.Nullable;

/**
 * Makes a table of a topic or a stream: brings each key's updates to one task, and passes on those
 * that count. It keeps no rows, since each join keeps its own.
 */
public final class Upserts<K, V> extends RowOperator implements Expiring {
  /** Gives an update's version, or {@link Owner#NO_VERSION}. A null row is a delete. */
  @FunctionalInterface
  public interface VersionOf<V> {
    long apply(@Nullable V row, Stamp stamp);
  }

  private final UpdateOrder order;
  private final Codec<K> keys;
  private final Receiver<K, V> out;
  private @Nullable RowLifetimes lifetimes;

  public Upserts(
      OperatorContext context,
      Codec<K> keys,
      Input<V> input,
      VersionOf<V> versionOf,
      Receiver<K, V> out) {
    super(context);
    this.keys = keys;
    this.out = out;
    order = new UpdateOrder(context.store());
    context.bind(
        input,
        (key, row, stamp) -> {
          Owner update =
              new Owner(partitionOf(stamp.partition()), stamp.time(), versionOf.apply(row, stamp));
          if (lifetimes != null) {
            lifetimes.expireIfDue(key, stamp.time());
          }
          if (order.admit(key, update, row == null, context.nowMillis())) {
            if (lifetimes != null) {
              lifetimes.changed(key, row != null, stamp.time());
            }
            out.accept(keys.decode(key.bytes()), row, stamp);
          }
        });
  }

  @Override
  public void expireAfter(long millis) {
    lifetimes =
        new RowLifetimes(
            context,
            millis,
            (key, stamp) -> {
              order.forget(key);
              out.accept(keys.decode(key.bytes()), null, stamp);
            });
  }

  @Override
  public boolean expire() {
    return lifetimes == null || lifetimes.sweep();
  }

  @Override
  public long nextDeadline() {
    return lifetimes == null ? Deadlines.NONE : lifetimes.nextDeadline();
  }

  @Override
  public boolean awaitsClock(long written) {
    return lifetimes != null && lifetimes.awaitsClock(written);
  }

  @Override
  StateMap<?> rows() {
    return order.rows();
  }

  /** A number for the partition. Operators' results have no origin, and count as one more. */
  public static long partitionOf(@Nullable Partition origin) {
    return origin == null
        ? -1
        : (long) origin.topic().hashCode() << 32 | Math.max(0, origin.number());
  }
}
