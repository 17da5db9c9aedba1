package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.joins.internal.AsOfJoiner;
import io.millrace.joins.internal.LatestJoin;
import io.millrace.joins.internal.TableLookup;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import org.jspecify.annotations.Nullable;

/** Joins events with a table's latest rows, or those of their time. A result keeps its stamp. */
public final class StreamTableJoin<K, V, R, O> extends RowOperator {
  private final Join<K, V, R, O> join;
  private final TableLookup<Stamped<V>, R> lookup;
  private final Receiver<K, O> out;

  public StreamTableJoin(
      OperatorContext context, Join<K, V, R, O> join, boolean asOf, Receiver<K, O> out) {
    super(context);
    this.join = join;
    this.out = out;
    Codec<Stamped<V>> events = Stamped.codec(join.lefts());
    long tableWatermark = context.watermark(join.right());
    this.lookup =
        asOf
            ? new AsOfJoiner<>(
                context.store(),
                events,
                join.rights(),
                tableWatermark,
                context::shouldYield,
                this::emit)
            : new LatestJoin<>(
                context.store(),
                events,
                join.rights(),
                tableWatermark,
                context::shouldYield,
                this::emit);
    context.bind(
        join.left(),
        (key, value, stamp) ->
            lookup.addEvent(
                key, stamp.time(), new Stamped<>(requireNonNull(value), stamp.detached())));
    context.bind(
        join.right(),
        (key, row, stamp) -> {
          if (asOf && stamp.time() < context.watermark(join.right())) {
            context.countBehind(context.watermark(join.right()) - stamp.time());
          }
          lookup.update(key, stamp.time(), row);
        });
  }

  @Override
  public boolean advance() {
    return lookup.advance(context.watermark(join.left()), context.watermark(join.right()));
  }

  @Override
  public long outputWatermark() {
    return lookup.outputWatermark(context.watermark(join.left()));
  }

  @Override
  StateMap<?> rows() {
    return lookup.rows();
  }

  private void emit(Key key, Stamped<V> event, @Nullable R row) {
    if (join.kind().hasRow(true, row != null)) {
      out.accept(join.keys().decode(key.bytes()), join.apply(event.value(), row), event.stamp());
    }
  }
}
