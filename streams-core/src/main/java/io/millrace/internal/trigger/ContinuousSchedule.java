package io.millrace.internal.trigger;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.log.LogAppender;
import io.millrace.internal.output.Outboxes;
import io.millrace.internal.task.Tasks;
import java.util.OptionalLong;

/** {@code continuous}: sinks write at once, outside the transaction. One worker owns it. */
final class ContinuousSchedule implements TriggerSchedule {
  private final WorkerContext worker;
  private final LogAppender appender;
  private final long intervalMillis;
  private final Outboxes outboxes;
  private boolean asked;
  private boolean fired;

  ContinuousSchedule(Tasks tasks, LogAppender appender, long intervalMillis) {
    this.worker = tasks.worker;
    this.outboxes = tasks.outboxes;
    this.appender = appender;
    this.intervalMillis = intervalMillis;
    worker
        .forSinks()
        .overflowAt(
            worker.deployment().memory().heldCommitBytes(),
            records -> records.forEach(appender::send));
  }

  @Override
  public void afterProcessing() {
    worker.forSinks().take().forEach(appender::send);
  }

  @Override
  public void fire() {
    asked = true;
  }

  @Override
  public void beforeReading() {
    fired = asked;
    asked = false;
  }

  @Override
  public OptionalLong commitMillis() {
    boolean early = fired || worker.isDraining() || outboxes.isClosing();
    return early ? OptionalLong.empty() : OptionalLong.of(intervalMillis);
  }

  /** No offset may be committed before the output that came of it is stored. */
  @Override
  public void beforeCommit() {
    appender.flush();
  }

  @Override
  public void close() {
    appender.close();
  }
}
