package io.millrace.internal.restore;

import io.millrace.internal.context.Background;
import io.millrace.internal.task.Task;
import io.millrace.internal.task.Tasks;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.backend.StagedBackend;
import io.millrace.state.internal.backend.StateBatch;
import io.millrace.state.internal.backend.StorageException;
import io.millrace.status.SafeLog;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Hands what restoring and following tasks have read to their backends, in large sorted batches and
 * off the worker's thread, so that running tasks never wait for it. That worker owns it.
 *
 * <ul>
 *   <li>One batch is filled while another is written. If the first is full meanwhile, changelogs
 *       are paused. So a restore holds two batches, what is staged, and what the reader holds.
 *   <li>An owned task's batches are only staged, for as long as the cache has room to spare, and
 *       the task runs on them. They go to disk once no task is waiting to run.
 *   <li>A batch carries its changelog's position, so the disk never claims more than it holds.
 * </ul>
 */
public final class Replayer {
  private static final SafeLog LOG = SafeLog.of(Replayer.class);
  private static final long REPORT_MILLIS = 10_000;

  /** A read searches each staged batch, so more would make it slower than one from disk. */
  private static final int MAX_STAGED_BATCHES = 8;

  /** For a task that has begun to run to catch up, before storing competes with it for the CPU. */
  private static final long HEAD_START_MILLIS = 1000;

  private record Write(StagedBackend backend, StateBatch batch) {}

  private final Tasks tasks;
  public final Background writes;
  private final long batchBytes;
  private final long longestWaitMillis;
  private final Cache cache;

  /** Staged batches are charged to the cache, and may fill it this far. */
  private final long roomBytes;

  private boolean stalled;
  private long stagedBytes;
  private long lastFlushMillis;
  private long lastWriteMillis;
  private long nextReportMillis;

  public Replayer(Tasks tasks, Background writes) {
    this.tasks = tasks;
    this.writes = writes;
    this.batchBytes = tasks.worker.deployment().memory().replayBytes();
    this.longestWaitMillis = tasks.worker.deployment().tuning().checkpointMillis();
    this.cache = tasks.worker.cache();
    this.roomBytes = tasks.worker.deployment().memory().cacheBytesPerWorker() / 3 * 2;
    this.lastWriteMillis = tasks.worker.steadyMillis();
    this.lastFlushMillis = lastWriteMillis;
    this.nextReportMillis = lastWriteMillis + REPORT_MILLIS;
  }

  /** Says whether a write began or ended. */
  public boolean step() {
    boolean worked = writes.settle(Duration.ZERO);
    stalled = false;
    List<Task> replaying = tasks.replaying();
    long now = tasks.worker.steadyMillis();
    measure(replaying, now);
    if (worked || stagedBytes > 0) {
      chargeStaged();
    }
    if (stagedBytes == 0) {
      lastFlushMillis = now;
    }
    if (replaying.isEmpty() && stagedBytes == 0) {
      lastWriteMillis = now;
      nextReportMillis = now + REPORT_MILLIS;
      return worked;
    }
    boolean full = replaying.stream().mapToLong(Task::replayedBytes).sum() >= batchBytes;
    boolean allDue = full || now - lastWriteMillis >= longestWaitMillis;
    boolean began =
        !writes.isBusy()
            && write(
                replaying.stream().filter(task -> allDue || task.isDueToWrite()).toList(),
                // Or a crash in a long restore would lose the positions, and replay it all again.
                now - lastFlushMillis >= longestWaitMillis
                    || (replaying.stream().noneMatch(Task::isOwned)
                        && tasks.millisSinceLastStart() >= HEAD_START_MILLIS));
    if (began && allDue) {
      lastWriteMillis = now;
    }
    stalled = full && !began;
    if (now >= nextReportMillis) {
      nextReportMillis = now + REPORT_MILLIS;
      tasks.status(true).stream().filter(Status.Task::restoring).forEach(Replayer::report);
      tasks.status(false).stream()
          .filter(task -> !tasks.isWarm(task.id()))
          .forEach(Replayer::report);
    }
    return worked || began;
  }

  /** Whether a whole batch has been read while the last is still being written. */
  public boolean isFull() {
    return stalled;
  }

  /** Writes all that has been read, and waits for that. */
  public void finish() {
    writes.drain();
    write(tasks.replaying(), true);
    writes.drain();
  }

  /**
   * Stores what is staged, or else failures in quick succession would each start the restore again.
   * No write may be in flight.
   */
  public void salvage() {
    for (Task task : open()) {
      try {
        if (task.backend.stagedBytes() > 0) {
          task.backend.flush();
        }
      } catch (StorageException e) {
        LOG.debug("Task {} will be restored again", task.id, e);
      }
    }
  }

  private void measure(List<Task> replaying, long now) {
    if (replaying.stream().allMatch(task -> task.leftToRestore() == 0)) {
      tasks.replayRate.rest();
    } else {
      tasks.replayRate.read(replaying.stream().mapToLong(Task::countReplayed).sum(), now);
    }
  }

  private List<Task> open() {
    return Stream.concat(tasks.all().stream(), tasks.retired().stream()).toList();
  }

  /** A checkpoint stores its task's staged batches too, so this may fall at any time. */
  private void chargeStaged() {
    long bytes = open().stream().mapToLong(task -> task.backend.stagedBytes()).sum();
    cache.charge(bytes - stagedBytes);
    stagedBytes = bytes;
  }

  /** The tasks that it does not own, and those that hold the most, until the rest have room. */
  private List<Task> toFlush(List<Task> due, boolean all) {
    record Holder(Task task, long bytes) {}
    List<Holder> holders = new ArrayList<>();
    long excess =
        -Math.min(MAX_STAGED_BATCHES * batchBytes, roomBytes - (cache.bytes() - stagedBytes));
    for (Task task : open()) {
      long bytes = task.backend.stagedBytes() + (due.contains(task) ? task.replayedBytes() : 0);
      if (bytes > 0) {
        holders.add(new Holder(task, bytes));
        excess += bytes;
      }
    }
    holders.sort(Comparator.comparingLong(Holder::bytes).reversed());
    List<Task> flushed = new ArrayList<>();
    for (Holder holder : holders) {
      if (all || excess > 0 || !holder.task.isOwned() || tasks.retired().contains(holder.task)) {
        flushed.add(holder.task);
        excess -= holder.bytes;
      }
    }
    return flushed;
  }

  private boolean write(List<Task> wanted, boolean flushAll) {
    List<Task> due = wanted.stream().filter(task -> task.replayedBytes() > 0).toList();
    List<Task> flushed = toFlush(due, flushAll);
    if (flushAll) {
      lastFlushMillis = tasks.worker.steadyMillis();
    }
    List<Task> written = Stream.concat(due.stream(), flushed.stream()).distinct().toList();
    if (written.isEmpty()) {
      return false;
    }
    List<Write> batches = new ArrayList<>();
    written.forEach(task -> task.beginWrite(due.contains(task) ? task.replayedBytes() : 0));
    for (Task task : due) {

      task.shards.forEach(shard -> batches.add(new Write(task.backend, shard.takeReplayed())));
    }
    writes.start(
        () -> {
          batches.forEach(write -> write.backend().stage(write.batch()));
          batches.clear();
          flushed.forEach(task -> task.backend.flush());
          return written;
        },
        done -> done.forEach(Task::endWrite));
    return true;
  }

  private static void report(Status.Task status) {
    LOG.info(
        "Task {} is {}% restored, with {} changelog offsets and {} to go",
        status.id(),
        (int) (100 * status.restored()),
        status.lag(),
        status
            .timeLeft()
            .map(left -> "about " + (left.toSeconds() + 1) + " s")
            .orElse("an unknown time"));
  }
}
