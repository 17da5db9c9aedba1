package io.millrace.internal.operator;

import io.millrace.state.internal.Key;
import org.jspecify.annotations.Nullable;

/**
 * One task's instance of a stateful operator, owned by that task's worker. All that must outlast a
 * commit belongs in its store: after any failure it is thrown away and made anew from there.
 *
 * <p>Each step of the worker passes records to the ports, then, upstream operators first, calls
 * {@link #endOfBatch}, {@link #advance}, before a seal {@link #flush}, and {@link
 * #outputWatermark}.
 */
public interface Operator {
  /** An operator's watermark, its write time and the wall clock when a record reached it. */
  record Arrival(long watermark, long clock, long wallMillis) {}

  /**
   * Whether records should be gathered for {@link #prefetch}: the state is too large to be close at
   * hand.
   */
  default boolean wantsPrefetch() {
    return false;
  }

  /** Loads, in one read, the state that these records will need. */
  default void prefetch(Arrivals arrivals) {}

  /**
   * Deletes rows whose time to live is over. It comes before a step's input, and none is read until
   * it has finished, so that no later operator sees such a row.
   *
   * @return whether it has finished
   */
  default boolean expire() {
    return true;
  }

  /** The earliest write time at which something of it may expire or fire. */
  default long nextDeadline() {
    return Deadlines.NONE;
  }

  /**
   * Whether a record that was written then, after the clock, must follow all that were written
   * earlier.
   */
  default boolean awaitsClock(long written) {
    return false;
  }

  /**
   * Whether a key's record, which came at this watermark of its partition, would overtake a timer.
   */
  default boolean awaitsWatermark(Key key, long watermark) {
    return false;
  }

  /**
   * Whether a key's records that wait for the watermark keep their order also across partitions.
   */
  default boolean keepsOrderOfKeys() {
    return false;
  }

  /** Applies records that it has been gathering outside its store. */
  default void endOfBatch() {}

  /**
   * Does the work that the watermarks have made due, and stops early if the task says to yield. No
   * more input is read until it has finished or {@link #awaitsInput}, but commits go on, so its
   * place must be in the store.
   *
   * @return whether it has finished
   */
  default boolean advance() {
    return true;
  }

  /**
   * Whether its unfinished work is waiting for {@link #inputAdmitted}. Only work that the wall
   * clock brings may do so, since that can come faster than it is done.
   */
  default boolean awaitsInput() {
    return false;
  }

  default void inputAdmitted() {}

  /** How far it is behind the wall clock, while more than one batch is due. Otherwise 0. */
  default long overdueMillis() {
    return 0;
  }

  /** Lets an operator that starts time follow the wall clock. It comes before {@link #advance}. */
  default void followClock() {}

  /** Emits what it holds back until a commit: the rows that have changed. */
  default void flush() {}

  /**
   * Called at each step, on an operator that starts time, once bounded sources have ended in all
   * tasks.
   *
   * @return whether it has promised all that its records need
   */
  default boolean endOfInput() {
    return true;
  }

  /** That of the oldest record whose call has yet to answer. */
  default @Nullable Arrival oldestUnfinished() {
    return null;
  }

  /** Whether so many records wait for their calls that its task should read no more for it. */
  default boolean isBacklogged() {
    return false;
  }

  /** Its task is leaving the worker, which goes on. */
  default void close() {}

  /** The earliest time of anything that it may still emit on time, as a watermark. */
  long outputWatermark();
}
