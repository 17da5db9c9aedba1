package io.millrace.internal.operator;

import io.millrace.joins.internal.Both;
import io.millrace.joins.internal.KeyJoin;
import io.millrace.state.internal.StateMap;

/** Joins two tables on their key, and emits each changed row once per commit. */
public final class TableJoin<K, L, R, O> extends RowOperator {
  private final Join<K, L, R, O> join;
  private final KeyJoin<L, R> sides;
  private final Receiver<K, O> out;
  private long watermarkAtFlush;

  public TableJoin(OperatorContext context, Join<K, L, R, O> join, Receiver<K, O> out) {
    super(context);
    this.join = join;
    this.out = out;
    this.sides = new KeyJoin<>(context.store(), join.kind(), join.lefts(), join.rights());
    this.watermarkAtFlush = context.watermark();
    context.bind(join.left(), (key, row, stamp) -> sides.setLeft(key, row, stamp.time()));
    context.bind(join.right(), (key, row, stamp) -> sides.setRight(key, row, stamp.time()));
  }

  @Override
  public void flush() {
    sides.flush(
        (key, row, time) ->
            out.accept(
                join.keys().decode(key.bytes()),
                row == null ? null : join.apply(row.left(), row.right()),
                context.stampAt(time)));
    watermarkAtFlush = context.watermark();
  }

  @Override
  public long outputWatermark() {
    if (rows().changed().isEmpty()) {
      watermarkAtFlush = context.watermark();
    }
    return watermarkAtFlush;
  }

  @Override
  StateMap<?> rows() {
    return sides.rows();
  }

  /** It stores both sides, so a query joins them afresh. */
  public static <L, R, O> Readout<O> readout(Join<?, L, R, O> join) {
    return Readout.Rows.<Both<L, R>, O>of(
        Both.codec(join.lefts(), join.rights()),
        sides ->
            join.kind().hasRow(sides.left() != null, sides.right() != null)
                ? join.joiner().apply(sides.left(), sides.right())
                : null,
        null);
  }
}
