package io.millrace.process;

import java.time.Instant;
import java.util.function.Consumer;

/**
 * What a {@link Processor} can do for the key at hand. It, and the state that it gives, are valid
 * only during the call.
 */
public interface ProcessContext<R> {
  /** This key's part of a state that was passed to {@code process}. */
  <H> H state(KeyedState<H> state);

  /** Emits a result under this key, with the time and headers of {@link #metadata}. */
  void emit(R result);

  /** The same, to a side output. */
  <T> void emit(SideOutput<T> side, T value);

  /** Sets a timer, in place of any of this key's with the same name. */
  void setTimer(Timer timer);

  /** Does nothing if this key has no timer of that name. */
  void cancelTimer(String name);

  /**
   * Calls an action for this key later, before the next commit, unless one is waiting for the key
   * already. So many changes can give one result. The action gets a context of its own, with the
   * latest event time of the calls that asked, and no headers or origin. It cannot defer another.
   */
  void defer(Consumer<ProcessContext<R>> action);

  /** That of the record. A timer has an event time, but no headers and no origin. */
  Metadata metadata();

  /** The event time of {@link #metadata}. */
  Instant eventTime();

  /** Whether the record is older than the watermark of the partition that it came from. */
  boolean isLate();

  /**
   * The wall clock as it was when the record was written, which on a backlog is in the past. Tests
   * can move it.
   */
  Instant now();
}
