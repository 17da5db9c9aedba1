package io.millrace.internal.task;

import io.millrace.internal.commit.Background;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.Batch;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes what restoring and following tasks have read to their backends, in large sorted batches
 * and off the worker's thread, so that running tasks never wait for it. That worker owns it.
 */
public final class Replayer {
  private static final Logger LOG = LoggerFactory.getLogger(Replayer.class);
  private static final long REPORT_MILLIS = 10_000;

  private record Write(Backend backend, Batch batch) {}

  private final Tasks tasks;
  private final Background writes;
  private final long batchBytes;
  private final long longestWaitMillis;
  private long lastWriteMillis;
  private long nextReportMillis;

  public Replayer(Tasks tasks, Background writes) {
    this.tasks = tasks;
    this.writes = writes;
    this.batchBytes = tasks.worker.deployment().memory().replayBytes();
    this.longestWaitMillis = tasks.worker.deployment().tuning().checkpointMillis();
    this.lastWriteMillis = tasks.worker.steadyMillis();
    this.nextReportMillis = lastWriteMillis + REPORT_MILLIS;
  }

  /** Says whether a write began or ended. */
  public boolean step() {
    boolean worked = writes.settle(Duration.ZERO);
    List<Task> replaying = tasks.replaying();
    long now = tasks.worker.steadyMillis();
    if (replaying.isEmpty()) {
      lastWriteMillis = now;
      nextReportMillis = now + REPORT_MILLIS;
      return worked;
    }
    boolean full = replaying.stream().mapToLong(Task::replayedBytes).sum() >= batchBytes;
    boolean allDue = full || now - lastWriteMillis >= longestWaitMillis;
    boolean began =
        !writes.isBusy()
            && write(replaying.stream().filter(task -> allDue || task.isDueToWrite()).toList());
    if (began && allDue) {
      lastWriteMillis = now;
    }
    replaying.forEach(
        task -> task.shards.forEach(shard -> tasks.intake.setPaused(shard, full && !began)));
    if (now >= nextReportMillis) {
      nextReportMillis = now + REPORT_MILLIS;
      replaying.stream().filter(task -> task.isOwned() || !task.isWarm()).forEach(Replayer::report);
    }
    return worked || began;
  }

  /** Writes all that has been read, and waits for that. */
  public void finish() {
    writes.drain();
    write(tasks.replaying());
    writes.drain();
  }

  private boolean write(List<Task> due) {
    List<Task> written = due.stream().filter(task -> task.replayedBytes() > 0).toList();
    List<Write> batches = new ArrayList<>();
    // A task that is about to run does not wait for a flush; its first checkpoint makes one.
    List<Task> flushed = written.stream().filter(task -> !task.hasReadAll()).toList();
    for (Task task : written) {
      task.writesInFlight++;
      task.bytesInFlight = task.replayedBytes();
      task.shards.forEach(shard -> batches.add(new Write(task.backend, shard.takeReplayed())));
    }
    if (!written.isEmpty()) {
      writes.start(
          () -> {
            batches.forEach(write -> write.backend().write(write.batch()));
            // Or a crash would lose the positions, and replay it all again.
            flushed.forEach(task -> task.backend.flush());
            batches.clear();
            return written;
          },
          done ->
              done.forEach(
                  task -> {
                    task.writesInFlight--;
                    task.bytesInFlight = 0;
                  }));
    }
    return !written.isEmpty();
  }

  private static void report(Task task) {
    Status.Task status = task.status();
    LOG.info(
        "Task {} is {}% restored, with {} changelog offsets and {} to go",
        task.id,
        (int) (100 * status.restored()),
        status.lag(),
        status
            .timeLeft()
            .map(left -> "about " + (left.toSeconds() + 1) + " s")
            .orElse("an unknown time"));
  }
}
