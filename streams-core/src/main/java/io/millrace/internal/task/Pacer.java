package io.millrace.internal.task;

import io.millrace.config.Trigger;
import io.millrace.internal.log.Log;
import io.millrace.internal.wire.Progress;

/**
 * Decides, for one worker, when its inputs are read. As it stands here, always. That worker owns
 * it.
 */
public interface Pacer {
  /** The one for the configured trigger. */
  static Pacer of(Tasks tasks, Log log, Participation participation) {
    Trigger trigger = tasks.worker.deployment().config().trigger();
    if (tasks.worker.deployment().isRun()) {
      return new RunPacer(tasks, log, participation);
    }
    return trigger.kind() == Trigger.Kind.PROCESSING_TIME
        ? new IntervalPacer(tasks, log, trigger.interval().toMillis())
        : new Pacer() {};
  }

  /** Holds inputs back or lets them go. Says whether it let any go. */
  default boolean beforeReading(boolean draining) {
    return false;
  }

  /** Called when every operator has done all that is due. */
  default void caughtUp() {}

  /** Whether the current trigger has input left to read. */
  default boolean isReading() {
    return false;
  }

  /** Starts the next trigger early. */
  default void fire() {}

  /** Whether tasks must report their progress even if nothing depends on time. */
  default boolean needsProgress() {
    return false;
  }

  /** Adds to what a task tells the others. Says whether that may be told yet. */
  default boolean annotate(int task, Progress progress) {
    return true;
  }
}
