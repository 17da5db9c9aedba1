package io.millrace.internal.task;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.input.Pausable;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Deployment;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StagedBackend;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Slice {@code id} of the whole topology: the input partitions whose number is {@code id} modulo
 * the width, and the state of the keys that hash to it. One worker owns it.
 *
 * <p>Its state only goes forward, from following to restoring to running. It runs only once it
 * holds all that its earlier owner committed. Its backend stays open while any job may write to it.
 */
public final class Task {
  /** What the worker does with a task. */
  sealed interface State permits Following, Restoring, RunningTask {}

  /** It keeps a copy of a task that runs elsewhere. */
  record Following() implements State {}

  /** It owns the task, and reads the rest of its changelogs. */
  record Restoring(Handover handover) implements State {}

  public final int id;
  public final Partition anchor;
  public final StagedBackend backend;
  public final List<Shard> shards;
  private final long batchBytes;
  private State state = new Following();
  private int writesInFlight;

  /** Replayed, and being written. */
  private long bytesInFlight;

  private long offsetsCounted;
  private boolean warm;

  /** Finds where its local state stands in its changelogs. */
  Task(int id, Backend local, Handover log, WorkerContext worker) {
    Deployment deployment = worker.deployment();
    this.id = id;
    this.backend = new StagedBackend(local);
    this.anchor = new Partition(deployment.topics().progress(), id);
    this.batchBytes = deployment.memory().replayBytes();
    this.shards =
        deployment.plan().operators().stream()
            .map(
                operator -> {
                  Partition changelog =
                      new Partition(deployment.topics().changelog(operator.name()), id);
                  return new Shard(
                      operator,
                      changelog,
                      backend,
                      log.start(changelog),
                      log.end(changelog),
                      worker);
                })
            .toList();
  }

  State state() {
    return state;
  }

  void restore(Handover handover) {
    moveOn(Following.class, new Restoring(handover));
    shards.forEach(shard -> shard.restoreTo(handover.end(shard.partition)));
  }

  void run(RunningTask running) {
    moveOn(Restoring.class, running);
  }

  private void moveOn(Class<? extends State> from, State to) {
    if (!from.isInstance(state)) {
      throw new IllegalStateException("Task " + id + " cannot go from " + state + " to " + to);
    }
    state = to;
  }

  public boolean isOwned() {
    return !(state instanceof Following);
  }

  public boolean isRunning() {
    return state instanceof RunningTask;
  }

  /** Notes a job that will write to its backend, with so many replayed bytes. */
  public void beginWrite(long replayedBytes) {
    writesInFlight++;
    bytesInFlight += replayedBytes;
  }

  public void endWrite() {
    assert writesInFlight > 0;
    writesInFlight--;
    bytesInFlight = 0;
  }

  public boolean isWriting() {
    return writesInFlight > 0;
  }

  public long leftToRestore() {
    return shards.stream().mapToLong(Shard::leftToRestore).sum();
  }

  /** How many changelog offsets it has read since the last call. */
  public long countReplayed() {
    long before = offsetsCounted;
    offsetsCounted = shards.stream().mapToLong(Shard::replayedOffsets).sum();
    return offsetsCounted - before;
  }

  public long replayedBytes() {
    return shards.stream().mapToLong(Shard::replayedBytes).sum();
  }

  boolean hasReadAll() {
    return isOwned() && shards.stream().allMatch(Shard::hasReachedEnd);
  }

  boolean isRestored() {
    return hasReadAll() && replayedBytes() == 0 && !isWriting();
  }

  /**
   * Whether it could run in a moment: it has about an eighth of a batch left to read and write. It
   * stays warm through a burst, or each commit of its owner would change the answer.
   */
  boolean isWarm() {
    if (!isRunning()) {
      double left = bytesInFlight + shards.stream().mapToDouble(Shard::bytesLeft).sum();
      warm = left <= (warm ? 2 * batchBytes : batchBytes / 8.0);
    }
    return warm || isRunning();
  }

  /** Whether to write what it has replayed without waiting for a full batch. */
  public boolean isDueToWrite() {
    return hasReadAll() || (leftToRestore() == 0 && replayedBytes() > batchBytes / 8);
  }

  Status.Task status(LongFunction<Optional<Duration>> timeToRead) {
    if (state instanceof RunningTask running) {
      return running.status();
    }
    long left = leftToRestore();
    double done = shards.stream().mapToLong(Shard::replayedOffsets).sum();
    return new Status.Task(
        id,
        left > 0 || isOwned(),
        left,
        left == 0 ? 1 : done / (done + left),
        left == 0 ? Optional.of(Duration.ZERO) : timeToRead.apply(left),
        List.of(),
        Pausable.reasons(shards.stream()));
  }
}
