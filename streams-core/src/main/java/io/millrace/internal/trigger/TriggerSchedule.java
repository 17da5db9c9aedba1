package io.millrace.internal.trigger;

import io.millrace.config.Trigger;
import io.millrace.internal.log.Log;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.Progress;

/**
 * Decides, for one worker, when its inputs are read. As it stands here, always. That worker owns
 * it.
 */
public interface TriggerSchedule {
  /** The one for the configured trigger. */
  static TriggerSchedule of(Tasks tasks, Log log, RunParticipation participation) {
    Trigger trigger = tasks.worker.deployment().config().trigger();
    if (tasks.worker.deployment().isRun()) {
      return new RunSchedule(tasks, log, participation);
    }
    return trigger.kind() == Trigger.Kind.PROCESSING_TIME
        ? new IntervalSchedule(tasks, log, trigger.interval().toMillis())
        : new TriggerSchedule() {};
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
