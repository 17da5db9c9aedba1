package io.millrace.internal.commit;

import io.millrace.internal.context.Counts;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.input.Feed;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.task.Shard;
import io.millrace.internal.task.Task;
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
  public record Sealed(@Nullable Commit commit, Counts counts, Map<Partition, Long> consumed) {}

  private final Tasks tasks;
  private final Timekeeper time;
  private final TriggerSchedule pacer;
  private final WorkerContext worker;
  private final long progressMillis;
  private long nextRefreshMillis;

  public Sealer(Tasks tasks, Timekeeper time, TriggerSchedule pacer) {
    this.pacer = pacer;
    this.tasks = tasks;
    this.time = time;
    this.worker = tasks.worker;
    this.progressMillis = worker.deployment().tuning().progressMillis();
    this.nextRefreshMillis = worker.steadyMillis() + REFRESH_MILLIS;
  }

  public boolean hasWork() {
    return worker.cache().hasUnsealed()
        || worker.outgoing().bytes() > 0
        || tasks.connectors.hasUnsealed()
        || tasks.running.stream()
            .anyMatch(
                task -> isRefreshDue() || task.hasMoved() || progressDue(task, false) != null);
  }

  public boolean isRefreshDue() {
    return worker.steadyMillis() >= nextRefreshMillis;
  }

  /**
   * Seals all that has been processed.
   *
   * @param last whether tasks are about to leave, so that their progress must go out now
   */
  public Sealed seal(Membership.Ticket ticket, boolean last) {
    boolean refresh = isRefreshDue();
    if (refresh) {
      nextRefreshMillis = worker.steadyMillis() + REFRESH_MILLIS;
    }
    time.advance(true);
    tasks.exchanges.forEach(Exchange::seal);
    tasks.connectors.seal();
    Map<Partition, Progress> progress = new LinkedHashMap<>();
    Map<Partition, Committed> offsets = new LinkedHashMap<>();
    Map<Partition, Long> consumed = new HashMap<>();
    for (Task task : tasks.running) {
      task.backend.rethrowFailedRead();
      boolean active = refresh || !task.hasSealed;
      task.hasSealed = true;
      for (Shard shard : task.shards) {
        active |= shard.seal();
      }
      for (Feed.Committing feed : task.committingFeeds()) {
        if (refresh || feed.hasMoved()) {
          offsets.put(feed.partition, feed.seal());
          active = true;
        }
      }
      task.exchangeFeeds.forEach(feed -> consumed.put(feed.partition, feed.committable()));
      Progress due = progressDue(task, last);
      if (due != null) {
        progress.put(task.anchor, due);
        task.published = due;
        task.publishedMillis = worker.steadyMillis();
      }
      // The task's next owner waits for this offset, and so for the whole transaction.
      if (active || due != null) {
        // Past a new progress record and its marker, so that the group shows no lag there.
        long position = tasks.progressPosition(task.id) + (due == null ? 0 : 2);
        offsets.put(task.anchor, new Committed(position, task.anchorNote.text()));
      }
    }
    worker.cache().sealed();
    List<RecordBuffer> records = worker.outgoing().take();
    return new Sealed(
        records.isEmpty() && offsets.isEmpty()
            ? null
            : new Commit(records, progress, offsets, ticket),
        worker.takeCounts(),
        consumed);
  }

  /** Call for each seal in turn, once it has committed. Returns how much the changelogs grew. */
  public long committed(Map<Partition, Long> ends) {
    tasks.exchanges.forEach(exchange -> exchange.committed(ends));
    return tasks.running.stream()
        .flatMap(task -> task.shards.stream())
        .mapToLong(shard -> shard.committed(ends))
        .sum();
  }

  private @Nullable Progress progressDue(Task task, boolean atOnce) {
    Progress last = task.published;
    if (!worker.deployment().plan().tracksTime()
        && !worker.deployment().plan().usesClock()
        && !pacer.needsProgress()
        && !tasks.connectors.needsProgress()) {
      return last == null && !task.hasCommittedBefore() ? time.progressOf(task, false) : null;
    }
    if (last != null && !atOnce && worker.steadyMillis() - task.publishedMillis < progressMillis) {
      return null;
    }
    Progress now = time.progressOf(task, pacer.needsProgress());
    tasks.connectors.annotate(task, now);
    if (!pacer.annotate(task.id, now)) {
      return null;
    }
    return last != null
            && last.promises().equals(now.promises())
            && last.sources().equals(now.sources())
        ? null
        : now;
  }
}
