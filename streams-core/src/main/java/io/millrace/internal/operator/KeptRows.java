package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;

/** {@code keepRows}: holds the latest row of each key of a table, for queries to read. */
public final class KeptRows<K, V> extends RunningTable<K, V, V> {
  private final Codec<V> values;

  public KeptRows(OperatorContext context, Codec<K> keys, Input<V> input, Receiver<K, V> out) {
    super(context, keys, requireNonNull(input.codec()), out);
    this.values = requireNonNull(input.codec());
    context.bind(input, (key, value, stamp) -> update(row(key, stamp.time()), value, stamp.time()));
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
  V result(V state) {
    return values.copy(state);
  }
}
