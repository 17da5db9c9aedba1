package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import io.millrace.state.internal.Store;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Joins each event with the row that was valid at its time, once the table's watermark has passed
 * that time. No event may be older than the stream's watermark. The task's worker owns it.
 */
public final class AsOfJoiner<E, R> implements TableLookup<E, R> {
  private final Versions<R> versions;
  private final TimeQueue<E> waiting;
  private final BooleanSupplier shouldYield;
  private final Output<E, R> out;
  private long tableWatermark;

  public AsOfJoiner(
      Store store,
      Codec<E> events,
      Codec<R> rowCodec,
      long tableWatermark,
      BooleanSupplier shouldYield,
      Output<E, R> out) {
    this.versions = new Versions<>(store, 1, rowCodec);
    this.waiting = new TimeQueue<>(store, 4, events, shouldYield);
    this.shouldYield = shouldYield;
    this.out = out;
    this.tableWatermark = tableWatermark;
  }

  @Override
  public void addEvent(Key key, long time, E event) {
    if (time < tableWatermark && time < waiting.earliest()) {
      out.accept(key, event, versions.at(key, time));
    } else {
      waiting.add(time, key, event);
    }
  }

  @Override
  public void update(Key key, long time, @Nullable R row) {
    versions.put(key, time, row);
  }

  @Override
  public boolean advance(long streamWatermark, long tableWatermark) {
    this.tableWatermark = tableWatermark;
    return waiting.drain(time -> time < tableWatermark, this::join)
        && versions.forgetBefore(outputWatermark(streamWatermark), shouldYield);
  }

  @Override
  public long outputWatermark(long streamWatermark) {
    return Math.min(streamWatermark, waiting.earliest());
  }

  @Override
  public StateMap<?> rows() {
    return versions.newest();
  }

  private boolean join(long time, Key key, E event) {
    out.accept(key, event, versions.at(key, time));
    return true;
  }
}
