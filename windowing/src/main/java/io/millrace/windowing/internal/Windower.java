package io.millrace.windowing.internal;

import io.millrace.state.internal.Key;
import java.util.List;
import java.util.function.IntToLongFunction;

/**
 * One task's open windows of one kind. The task's worker owns it, and all that must outlast a
 * commit is in its store. It is never given a record that is late by a watermark that it has seen.
 */
public interface Windower<V, A> {
  void add(Key key, V value, long time);

  /** Adds an accumulator whose values all have this time, or for fixed windows, this pane. */
  void merge(Key key, A partial, long time);

  /**
   * Closes the windows that end at or before the watermark, or as many as it can before it must
   * yield.
   *
   * @return whether it has finished
   */
  boolean advance(long watermark);

  /** Emits the rows that have changed, or leaves some of them to {@link #advance}. */
  default void flush() {}

  /** The earliest time of a changed row that has not been emitted, although it may be closed. */
  default long earliestUnsent() {
    return Long.MAX_VALUE;
  }

  default boolean wantsPrefetch() {
    return false;
  }

  /** Loads, in few reads, the state that records with these keys and times will need. */
  default void prefetch(List<Key> keys, IntToLongFunction timeAt) {}
}
