package io.millrace.internal.operator;

import io.millrace.connect.internal.SourceSpec;
import io.millrace.joins.internal.GlobalRows;

/** What a stage may ask of the task that it runs in. */
public interface TaskContext {
  /** The wall clock, as read at most a few records ago. */
  long nowMillis();

  /**
   * Whether long work should return to the worker, because the step's time, the output buffer or
   * the cache is used up. Do at least one piece of work before asking. It is cheap enough to ask
   * often.
   */
  boolean shouldYield();

  /** Counts a late record that goes to a side stream instead of the dead-letter topic. */
  void countLate();

  /** The instance's rows of the global table that reads this source. They have been loaded. */
  <V> GlobalRows<V> globalRows(SourceSpec<?, V> source);
}
