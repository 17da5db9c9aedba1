package io.millrace.internal.trigger;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.task.Tasks;
import java.util.List;
import java.util.Map;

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

  IntervalSchedule(Tasks tasks, Log log, long intervalMillis) {
    this.tasks = tasks;
    this.log = log;
    this.intervalMillis = intervalMillis;
    this.lastFired = current();
  }

  @Override
  public boolean beforeReading(boolean draining) {
    if (lastFired != current()) {
      lastFired = current();
      tasks.connectors.startRound();
      List<Partition> inputs = tasks.sourceFeeds().map(feed -> feed.partition).toList();
      if (!inputs.isEmpty()) {
        Map<Partition, Long> ends = log.endOffsets(inputs);
        tasks.sourceFeeds().forEach(feed -> feed.goal = requireNonNull(ends.get(feed.partition)));
      }
    }
    return tasks.holdFeedsAtGoal();
  }

  @Override
  public boolean isReading() {
    return tasks.connectors.hasBacklog()
        || tasks.sourceFeeds().anyMatch(feed -> !feed.paused && feed.position < feed.goal);
  }

  @Override
  public void fire() {
    lastFired = NEVER;
  }

  private long current() {
    return Math.floorDiv(tasks.worker.nowMillis(), intervalMillis);
  }
}
