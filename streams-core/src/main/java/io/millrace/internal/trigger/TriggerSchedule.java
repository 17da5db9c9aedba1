package io.millrace.internal.trigger;

import io.millrace.config.Trigger;
import io.millrace.internal.log.Log;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.Progress;
import java.util.OptionalLong;

/**
 * All that one kind of trigger does differently on a worker, which owns it. The defaults are those
 * of the default trigger: read whatever is there, and commit as soon as it is done.
 */
public interface TriggerSchedule extends AutoCloseable {
  /** The one for the configured trigger. The name is for any client that it opens. */
  static TriggerSchedule of(Tasks tasks, Log log, RunParticipation participation, String name) {
    Deployment deployment = tasks.worker.deployment();
    Trigger trigger = deployment.config().trigger();
    if (deployment.isRun()) {
      return new RunSchedule(tasks, log, participation);
    }
    return switch (trigger.kind()) {
      case PROCESSING_TIME -> new IntervalSchedule(tasks, log, trigger.interval().toMillis());
      case CONTINUOUS ->
          new ContinuousSchedule(tasks, log.appender(name), trigger.interval().toMillis());
      default -> new TriggerSchedule() {};
    };
  }

  /** Says to the inlets how far they may be read. */
  default void beforeReading() {}

  /** Called whenever operators may have emitted something. */
  default void afterProcessing() {}

  /** Called when every operator has done all that is due. */
  default void caughtUp() {}

  /** Whether the current trigger has input left to read. */
  default boolean isReading() {
    return false;
  }

  /** A number for the current trigger, which all workers share. It is 0 if there is none. */
  default long current() {
    return 0;
  }

  /** Starts the next trigger early. */
  default void fire() {}

  /** The time between two commits, if it is the trigger that sets it. */
  default OptionalLong commitMillis() {
    return OptionalLong.empty();
  }

  /** Whether tasks must report their progress even if nothing depends on time. */
  default boolean needsProgress() {
    return false;
  }

  /** Adds to what a task tells the others. Says whether that may be told yet. */
  default boolean annotate(RunningTask task, Progress progress) {
    return true;
  }

  /** Called on the committer's thread, before each transaction. */
  default void beforeCommit() {}

  @Override
  default void close() {}
}
