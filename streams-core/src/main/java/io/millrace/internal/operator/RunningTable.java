package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import io.millrace.state.Codec;
import io.millrace.state.internal.Cell;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An operator with one value for each key, which emits each changed row once per commit, with the
 * latest time of the records that changed it.
 */
abstract class RunningTable<K, S, R> implements Expiring {
  /** The number of its map. */
  public static final int ROWS = 1;

  /** In place of a changed row's time: it has expired, and its tombstone is out. */
  private static final long EMITTED = Long.MIN_VALUE;

  final OperatorContext context;
  final StateMap<S> rows;
  final Headroom headroom;

  private final Codec<K> keyCodec;
  private final Codec<S> stateCodec;
  private final Receiver<K, R> out;

  /** The rows changed in this step, if they are to go out at its end. */
  private final @Nullable Set<Cell<S>> unsent;

  private long watermarkAtFlush;
  private @Nullable RowLifetimes lifetimes;

  RunningTable(
      OperatorContext context, Codec<K> keyCodec, Codec<S> stateCodec, Receiver<K, R> out) {
    this.context = context;
    this.headroom = context.headroom();
    this.rows = context.store().map(ROWS, stateCodec);
    this.keyCodec = keyCodec;
    this.stateCodec = stateCodec;
    this.out = out;
    this.unsent = context.isContinuous() ? new LinkedHashSet<>() : null;
    this.watermarkAtFlush = context.watermark();
  }

  /** What to emit for a row. It must share nothing with the state. */
  abstract R result(S state);

  final boolean expires() {
    return lifetimes != null;
  }

  /** The key's row for a record of this time, which is empty if it has expired. */
  final Cell<S> row(Key key, long time) {
    if (lifetimes != null) {
      lifetimes.expireIfDue(key, time);
    }
    return rows.cell(key);
  }

  final void prefetchRows(Collection<Key> keys) {
    rows.prefetch(keys);
    if (lifetimes != null) {
      lifetimes.prefetch(keys);
    }
  }

  final void update(Cell<S> row, @Nullable S state, long time) {
    if (row.isChanged()) {
      row.scratch = Math.max(row.scratch, time);
    } else {
      row.scratch = time;
      headroom.holdResult();
    }
    rows.set(row, state);
    if (unsent != null) {
      unsent.add(row);
    }
    if (lifetimes != null) {
      lifetimes.changed(row, state != null, row.scratch);
    }
  }

  @Override
  public final void expireAfter(long millis) {
    lifetimes = new RowLifetimes(context, millis, this::deleteExpired);
  }

  @Override
  public final boolean expire() {
    return lifetimes == null || lifetimes.sweep();
  }

  @Override
  public final long nextDeadline() {
    return lifetimes == null ? Deadlines.NONE : lifetimes.nextDeadline();
  }

  @Override
  public final boolean awaitsClock(long written) {
    return lifetimes != null && lifetimes.awaitsClock(written);
  }

  /** The tombstone cannot wait for the commit, or a join would read the row meanwhile. */
  private void deleteExpired(Key key, Stamp stamp) {
    Cell<S> row = rows.cell(key);
    if (unsent == null ? row.isChanged() : unsent.remove(row)) {
      emit(row);
    }
    rows.set(row, null);
    row.scratch = EMITTED;
    out.accept(keyCodec.decode(key.bytes()), null, stamp);
  }

  @Override
  public boolean advance() {
    if (unsent != null) {
      emitAll(unsent);
      unsent.clear();
    }
    return true;
  }

  @Override
  public final void flush() {
    if (unsent == null) {
      emitAll(rows.changed());
    }
  }

  private void emit(Cell<S> row) {
    S state = row.value();
    Stamp stamp = context.stampAt(row.scratch);
    R result;
    try {
      result = state == null ? null : result(state);
    } catch (Throwable e) {
      context.fail(row, stamp, () -> state == null ? null : stateCodec.encode(state), e);
      return;
    }
    out.accept(keyCodec.decode(row.bytes()), result, stamp);
  }

  private void emitAll(Collection<Cell<S>> changed) {
    headroom.flush(
        () -> {
          for (Cell<S> row : changed) {
            if (row.scratch != EMITTED) {
              emit(row);
            }
          }
        });
    watermarkAtFlush = context.watermark();
  }

  @Override
  public final long outputWatermark() {
    if (rows.changed().isEmpty()) {
      watermarkAtFlush = context.watermark();
    }
    return watermarkAtFlush;
  }
}
