package io.millrace.status;

/** Hears of an instance's changes, on one of its threads. It should return quickly. */
@FunctionalInterface
public interface Listener {
  void stateChanged(RunState from, RunState to);

  /** Called once, before the state becomes {@link RunState#FAILED}. */
  default void failed(MillraceException cause) {}

  /** Called by each worker after each trigger in which it read or wrote a record. */
  default void progressed(TriggerProgress progress) {}
}
