package io.millrace.joins.internal;

import io.millrace.state.internal.Key;
import io.millrace.state.internal.StateMap;
import org.jspecify.annotations.Nullable;

/** Joins events with the rows of a table, of which it keeps its own copy. */
public interface TableLookup<E, R> {
  /** Takes an event and its row, if it has one. The row belongs to the join. */
  @FunctionalInterface
  interface Output<E, R> {
    void accept(Key key, E event, @Nullable R row);
  }

  void addEvent(Key key, long time, E event);

  /** Sets a row; null deletes it. */
  void update(Key key, long time, @Nullable R row);

  /** Joins the events that need wait no longer. Returns false if it has to go on later. */
  boolean advance(long streamWatermark, long tableWatermark);

  /** No later result is older. */
  long outputWatermark(long streamWatermark);

  /** The map that events and updates read, by their keys. */
  StateMap<?> rows();
}
