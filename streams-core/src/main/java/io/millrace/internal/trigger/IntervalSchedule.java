package io.millrace.internal.trigger;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.task.Tasks;
import java.util.List;

/**
 * {@code processingTime}: at each multiple of the interval, lets every input be read to where it
 * ends then. Between triggers records wait in Kafka, so nothing is held open or kept. The multiples
 * are of the wall clock, so that instances fire together. One worker owns it.
 */
final class IntervalSchedule implements TriggerSchedule {
  private static final long NEVER = Long.MIN_VALUE;

  private final Tasks tasks;
  private final Log log;
  private final long intervalMillis;
  private long lastFired;

  /** The last trigger whose ends are known. */
  private long current;

  IntervalSchedule(Tasks tasks, Log log, long intervalMillis) {
    this.tasks = tasks;
    this.log = log;
    this.intervalMillis = intervalMillis;
    this.lastFired = due();
    this.current = lastFired;
  }

  @Override
  public void beforeReading() {
    tasks
        .partitions()
        .filter(inlet -> !inlet.hasGoal())
        .forEach(inlet -> inlet.allowUpTo(inlet.endAtStart()));
    if (lastFired != due() && !tasks.worker.adminCalls().isAsking(this)) {
      long trigger = due();
      lastFired = trigger;
      tasks.splitSources.startRound();
      List<PartitionInlet<?, ?>> inlets = tasks.partitions().toList();
      List<Partition> partitions = inlets.stream().map(inlet -> inlet.partition).toList();
      tasks
          .worker
          .adminCalls()
          .ask(
              this,
              () -> log.endOffsets(partitions),
              ends -> {
                inlets.forEach(inlet -> inlet.allowUpTo(requireNonNull(ends.get(inlet.partition))));
                current = trigger;
              });
    }
  }

  @Override
  public boolean isReading() {
    return tasks.hasInputToRead();
  }

  @Override
  public void fire() {
    lastFired = NEVER;
  }

  @Override
  public long current() {
    return current;
  }

  private long due() {
    return Math.floorDiv(tasks.worker.nowMillis(), intervalMillis);
  }
}
