package io.millrace.internal.commit;

import io.millrace.internal.chain.Downstream;
import io.millrace.internal.context.Counts;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.time.Timekeeper;
import io.millrace.internal.trigger.TriggerSchedule;
import io.millrace.internal.wire.Progress;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gathers what a worker's tasks have done since the last commit into the next. That worker owns it.
 */
public final class Sealer {
  /** Far inside Kafka's seven days for offsets and one day for tombstones. */
  private static final long REFRESH_MILLIS = Duration.ofHours(1).toMillis();

  /**
   * A commit, and what follows from it.
   *
   * @param commit null if there is nothing to write
   * @param consumed how far exchange partitions have been read, so that they can be purged
   */
  record Sealed(
      @Nullable Commit commit, long bytes, Counts counts, Map<Partition, Long> consumed) {}

  private final Tasks tasks;
  private final Timekeeper time;
  private final TriggerSchedule trigger;
  private final Downstream downstream;
  private final WorkerContext worker;
  private final long progressMillis;
  private long nextRefreshMillis;

  Sealer(Tasks tasks, Timekeeper time, TriggerSchedule trigger, Downstream downstream) {
    this.downstream = downstream;
    this.trigger = trigger;
    this.tasks = tasks;
    this.time = time;
    this.worker = tasks.worker;
    this.progressMillis = worker.deployment().tuning().progressMillis();
    this.nextRefreshMillis = worker.steadyMillis() + REFRESH_MILLIS;
  }

  boolean hasWork() {
    return worker.cache().hasUnsealed()
        || worker.outgoing().bytes() > 0
        || tasks.outboxes.hasUnsealed()
        || tasks.running().stream()
            .anyMatch(
                task ->
                    isRefreshDue()
                        || task.hasMoved()
                        || downstream.isNoteStale(task)
                        || progressDue(task, false) != null);
  }

  boolean isRefreshDue() {
    return worker.steadyMillis() >= nextRefreshMillis;
  }

  /**
   * Seals all that has been processed.
   *
   * @param last whether tasks are about to leave, so that their progress must go out now
   */
  Sealed seal(Membership.Ticket ticket, boolean last) {
    boolean refresh = isRefreshDue();
    if (refresh) {
      nextRefreshMillis = worker.steadyMillis() + REFRESH_MILLIS;
    }
    time.advance(true);
    tasks.exchanges.forEach(Exchange::seal);
    tasks.outboxes.seal();
    Map<Partition, Progress> progress = new LinkedHashMap<>();
    Map<Partition, Committed> offsets = new LinkedHashMap<>();
    Map<Partition, Long> consumed = new HashMap<>();
    for (RunningTask task : tasks.running()) {
      boolean active = task.seal(offsets, refresh) || downstream.isNoteStale(task);
      task.exchangeFeeds().forEach(feed -> consumed.put(feed.partition, feed.committable()));
      Progress due = progressDue(task, last);
      if (due != null) {
        progress.put(task.task.anchor, due);
      }
      // The task's next owner waits for this offset, and so for the whole transaction.
      if (active || due != null) {
        offsets.put(
            task.task.anchor,
            task.anchor(tasks.progressPosition(task.id), due, downstream.noteOf(task)));
      }
    }
    worker.cache().sealed();
    downstream.sealed();
    long bytes = worker.outgoing().bytes();
    List<RecordBuffer> records = worker.outgoing().take();
    return new Sealed(
        bytes == 0 && offsets.isEmpty() ? null : new Commit(records, progress, offsets, ticket),
        bytes,
        worker.takeCounts(),
        consumed);
  }

  /** Call for each seal in turn, once it has committed. Returns how much the changelogs grew. */
  long committed(Map<Partition, Long> ends) {
    tasks.exchanges.forEach(exchange -> exchange.committed(ends));
    return tasks.running().stream()
        .flatMap(task -> task.task.shards.stream())
        .mapToLong(shard -> shard.committed(ends))
        .sum();
  }

  private @Nullable Progress progressDue(RunningTask task, boolean atOnce) {
    Progress last = task.lastProgress();
    if (!worker.deployment().plan().tracksTime()
        && !worker.deployment().plan().holdsRecords()
        && !trigger.needsProgress()
        && task.splits().isEmpty()
        && tasks.outboxes.isEmpty()) {
      return last == null && !task.handover().hasCommitted(task.task)
          ? time.progressOf(task, false)
          : null;
    }
    if (last != null && !atOnce && task.millisSinceProgress() < progressMillis) {
      return null;
    }
    Progress now = time.progressOf(task, trigger.needsProgress());
    task.splits().forEach(inlet -> inlet.annotate(now));
    if (tasks.outboxes.isBehind(task.id)) {
      now.markSinkBehind();
    }
    if (!trigger.annotate(task, now)) {
      return null;
    }
    return last != null
            && last.watermarks().equals(now.watermarks())
            && last.sources().equals(now.sources())
        ? null
        : now;
  }
}
