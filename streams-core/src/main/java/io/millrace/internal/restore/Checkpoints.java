package io.millrace.internal.restore;

import io.millrace.internal.context.Background;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.task.Tasks;
import io.millrace.state.internal.Cache;
import org.jspecify.annotations.Nullable;

/**
 * Decides when an attempt's cached state goes to the backends, and writes it. That attempt owns it.
 */
public final class Checkpoints {
  private final WorkerContext context;
  private final Cache cache;
  private final Tuning tuning;
  private final Tasks tasks;
  public final Background writes;

  /** From taking a checkpoint until it has been written. */
  private boolean underWay;

  private long lastMillis;
  private long tailRecords;

  public Checkpoints(WorkerContext context, Tasks tasks, Background writes) {
    this.context = context;
    this.cache = context.cache();
    this.tuning = context.deployment().tuning();
    this.tasks = tasks;
    this.writes = writes;
    this.lastMillis = context.steadyMillis();
  }

  public boolean isUnderWay() {
    return underWay;
  }

  public boolean isDue(boolean hasBacklog) {
    return !underWay
        && (cache.needsCheckpoint()
            || (cache.isOverBudget() && cache.hasUnstored())
            // With time to spare, a shorter tail is worth having: it is what a restart waits for.
            || tailRecords > tuning.checkpointRecords() / (hasBacklog ? 1 : 8)
            || (tailRecords > 0
                && context.steadyMillis() - lastMillis >= tuning.checkpointMillis()));
  }

  /** Follows a seal at once. */
  public Checkpoint take(boolean refresh) {
    underWay = true;
    return new Checkpoint(tasks, refresh);
  }

  /** Notes a commit's changelog records, and starts to write the checkpoint of its seal, if any. */
  public void committed(long records, @Nullable Checkpoint checkpoint) {
    tailRecords += records;
    if (checkpoint != null) {
      tailRecords = 0;
      lastMillis = context.steadyMillis();
      checkpoint.committed();
      writes.start(
          checkpoint::write,
          written -> {
            written.finish();
            underWay = false;
          });
    }
  }

  /** Stores everything, and waits for that. All must have been committed. */
  public void storeAll() {
    writes.drain();
    committed(0, take(true));
    writes.drain();
  }
}
