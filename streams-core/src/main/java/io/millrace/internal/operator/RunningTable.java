package io.millrace.internal.operator;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.StateMap;
import org.jspecify.annotations.Nullable;

/**
 * An operator with one value for each key, which emits each changed row once per commit, with the
 * latest time of the records that changed it.
 */
abstract class RunningTable<K, S, R> implements Operator {
  /** The number of its map. */
  public static final int ROWS = 1;

  final OperatorContext context;
  final StateMap<S> rows;

  private final Codec<K> keyCodec;
  private final Receiver<K, R> out;
  private long watermarkAtFlush;

  RunningTable(
      OperatorContext context, Codec<K> keyCodec, Codec<S> stateCodec, Receiver<K, R> out) {
    this.context = context;
    this.rows = context.store().map(ROWS, stateCodec);
    this.keyCodec = keyCodec;
    this.out = out;
    this.watermarkAtFlush = context.watermark();
  }

  /** What to emit for a row. It must share nothing with the state. */
  abstract R result(S state);

  final void update(Cell<S> row, @Nullable S state, long time) {
    row.scratch = row.isChanged() ? Math.max(row.scratch, time) : time;
    rows.set(row, state);
  }

  @Override
  public final void flush() {
    for (Cell<S> row : rows.changed()) {
      S state = row.value();
      out.accept(
          keyCodec.decode(row.bytes()),
          state == null ? null : result(state),
          context.stampAt(row.scratch));
    }
    watermarkAtFlush = context.watermark();
  }

  @Override
  public final long promise() {
    if (rows.changed().isEmpty()) {
      watermarkAtFlush = context.watermark();
    }
    return watermarkAtFlush;
  }
}
