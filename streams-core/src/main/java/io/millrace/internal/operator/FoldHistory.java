package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.joins.internal.TimeQueue;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Every version of an aggregate, for an as-of join. The aggregate itself will not do: it folds in
 * order of arrival and emits once per commit. This folds in order of event time, as the watermark
 * passes, and emits after each record.
 */
public final class FoldHistory<K, V, S, R> implements Operator {
  /**
   * An aggregate, one value at a time.
   *
   * @param add takes and gives null for no state
   * @param result gives a value that shares nothing with the state
   */
  public record Fold<V, S, R>(
      Codec<S> states, BiFunction<@Nullable S, V, @Nullable S> add, Function<S, R> result) {}

  private final OperatorContext context;
  private final Codec<K> keys;
  private final Codec<V> values;
  private final Fold<V, S, R> fold;
  private final Receiver<K, R> out;
  private final StateMap<S> rows;
  private final TimeQueue<V> waiting;

  public FoldHistory(
      OperatorContext context,
      Codec<K> keys,
      Input<V> input,
      Fold<V, S, R> fold,
      Receiver<K, R> out) {
    this.context = context;
    this.keys = keys;
    this.values = requireNonNull(input.codec());
    this.fold = fold;
    this.out = out;
    this.rows = context.store().map(1, fold.states());
    this.waiting = new TimeQueue<>(context.store(), 2, values, context::shouldYield);
    context.bind(
        input, (key, value, stamp) -> waiting.add(stamp.time(), key, requireNonNull(value)));
  }

  @Override
  public boolean advance() {
    long watermark = context.watermark();
    return waiting.drain(time -> time < watermark, this::apply);
  }

  @Override
  public long outputWatermark() {
    return Math.min(context.watermark(), waiting.earliest());
  }

  private boolean apply(long time, Key key, V value) {
    Cell<S> row = rows.cell(key);
    S state = fold.add().apply(row.value(), values.copy(value));
    rows.set(row, state);
    out.accept(
        keys.decode(key.bytes()),
        state == null ? null : fold.result().apply(state),
        context.stampAt(time));
    return true;
  }
}
