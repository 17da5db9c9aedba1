package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.windowing.Aggregator;
import org.jspecify.annotations.Nullable;

/** A running aggregate for each key: {@code aggregate}, {@code reduce} and {@code count}. */
public final class Aggregate<K, V, A, R> extends RunningTable<K, A, R> {
  private final Aggregator<? super V, A, R> aggregator;

  /** The partials, if any, are those of the input. */
  public Aggregate(
      OperatorContext context,
      Codec<K> keyCodec,
      Input<V> input,
      Input.@Nullable Partials<V, A> partials,
      Aggregator<? super V, A, R> aggregator,
      Receiver<K, R> out) {
    super(context, keyCodec, aggregator.codec(), out);
    this.aggregator = aggregator;
    context.bind(
        input,
        (key, value, stamp) -> {
          Cell<A> row = row(key, stamp.time());
          update(row, aggregator.add(row.value(), requireNonNull(value)), stamp.time());
        });
    if (partials != null) {
      context.bindPartials(
          partials,
          (key, partial, stamp) -> {
            Cell<A> row = row(key, stamp.time());
            update(row, aggregator.merge(row.value(), requireNonNull(partial)), stamp.time());
          });
    }
  }

  @Override
  public boolean wantsPrefetch() {
    return rows.wantsPrefetch();
  }

  @Override
  public void prefetch(Arrivals arrivals) {
    prefetchRows(arrivals.keys());
  }

  @Override
  R result(A state) {
    return aggregator.finish(state);
  }
}
