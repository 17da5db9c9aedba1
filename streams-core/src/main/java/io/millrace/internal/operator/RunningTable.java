package io.millrace.internal.operator;

import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.StateMap;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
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

  /** The rows changed in this step, if they are to go out at its end. */
  private final @Nullable Set<Cell<S>> unsent;

  private long watermarkAtFlush;

  RunningTable(
      OperatorContext context, Codec<K> keyCodec, Codec<S> stateCodec, Receiver<K, R> out) {
    this.context = context;
    this.rows = context.store().map(ROWS, stateCodec);
    this.keyCodec = keyCodec;
    this.out = out;
    this.unsent = context.isContinuous() ? new LinkedHashSet<>() : null;
    this.watermarkAtFlush = context.watermark();
  }

  /** What to emit for a row. It must share nothing with the state. */
  abstract R result(S state);

  final void update(Cell<S> row, @Nullable S state, long time) {
    row.scratch = row.isChanged() ? Math.max(row.scratch, time) : time;
    rows.set(row, state);
    if (unsent != null) {
      unsent.add(row);
    }
  }

  @Override
  public boolean advance() {
    if (unsent != null) {
      emit(unsent);
      unsent.clear();
    }
    return true;
  }

  @Override
  public final void flush() {
    if (unsent == null) {
      emit(rows.changed());
    }
  }

  private void emit(Collection<Cell<S>> changed) {
    for (Cell<S> row : changed) {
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
