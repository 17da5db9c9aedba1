package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins each event with its key's current row. Until the table has loaded, events wait in state, in
 * order of arrival. The task's worker owns it.
 */
public final class LatestJoin<E, R> implements TableLookup<E, R> {
  /** The watermark of a table that has not loaded. */
  private static final long LOADING = Long.MIN_VALUE;

  private final StateMap<R> rows;
  private final TimeQueue<E> waiting;
  private final Output<E, R> out;
  private boolean loaded;

  public LatestJoin(
      Store store,
      Codec<E> events,
      Codec<R> rowCodec,
      long tableWatermark,
      BooleanSupplier shouldYield,
      Output<E, R> out) {
    this.rows = store.map(1, rowCodec);
    this.waiting = new TimeQueue<>(store, 2, events, shouldYield);
    this.out = out;
    this.loaded = tableWatermark != LOADING;
  }

  @Override
  public void addEvent(Key key, long time, E event) {
    if (loaded && waiting.isEmpty()) {
      out.accept(key, event, rows.get(key));
    } else {
      waiting.add(0, key, event);
    }
  }

  @Override
  public void update(Key key, long time, @Nullable R row) {
    if (row == null) {
      rows.delete(key);
    } else {
      rows.put(key, row);
    }
  }

  @Override
  public boolean advance(long streamWatermark, long tableWatermark) {
    loaded = tableWatermark != LOADING;
    return waiting.drain(
        time -> loaded,
        (time, key, event) -> {
          out.accept(key, event, rows.get(key));
          return true;
        });
  }

  @Override
  public long outputWatermark(long streamWatermark) {
    return waiting.isEmpty() ? streamWatermark : LOADING;
  }

  @Override
  public StateMap<?> rows() {
    return rows;
  }
}
