package io.millrace.internal.restore;

import io.millrace.internal.task.Task;
import io.millrace.internal.task.Tasks;
import io.millrace.state.internal.Cache;
import io.millrace.state.internal.backend.StateBatch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A worker's state as of one seal, on its way to the backends. It is taken on the worker's thread
 * at that seal, and may be written, on any thread, only once that seal has committed.
 */
public final class Checkpoint {
  private final Map<Task, StateBatch> batches = new LinkedHashMap<>();
  private final List<Task> tasks;
  private final Cache cache;
  private final boolean refresh;

  /**
   * Takes it.
   *
   * @param refresh whether to note for unchanged state too that it is up to date
   */
  public Checkpoint(Tasks tasks, boolean refresh) {
    this.refresh = refresh;
    this.tasks = tasks.running().stream().map(running -> running.task).toList();
    this.cache = tasks.worker.cache();
    for (Task task : this.tasks) {
      task.beginWrite(0);
      StateBatch batch = new StateBatch();
      task.shards.forEach(shard -> shard.checkpoint(batch));
      batches.put(task, batch);
    }
    cache.checkpointTaken();
  }

  /** Call on the worker's thread when the seal has committed, before the next one does. */
  public void committed() {
    batches
        .entrySet()
        .removeIf(
            entry ->
                entry.getKey().shards.stream()
                    .noneMatch(
                        shard -> shard.isAheadOfBackend() || (refresh && shard.position > 0)));
    batches.forEach((task, batch) -> task.shards.forEach(shard -> shard.stampPosition(batch)));
  }

  public Checkpoint write() {
    batches.forEach(
        (task, batch) -> {
          task.backend.write(batch);
          task.backend.flush();
        });
    batches.clear();
    return this;
  }

  /** Call on the worker's thread once it has been written. */
  public void finish() {
    tasks.forEach(Task::endWrite);
    cache.checkpointWritten();
  }
}
