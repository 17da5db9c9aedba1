package io.millrace.windowing.internal;

import io.millrace.state.internal.Key;
import org.jspecify.annotations.Nullable;

/** Takes windows' rows. */
@FunctionalInterface
public interface RowSink<A> {
  /**
   * Takes one.
   *
   * @param accumulator only lent, so neither to be changed nor kept; null retracts the row
   */
  void emit(Key key, long start, long end, @Nullable A accumulator);
}
