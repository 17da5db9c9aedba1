package io.millrace.internal.worker;

import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.input.Inlet;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.restore.Replayer;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Task;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.time.Timekeeper;
import io.millrace.internal.wire.Watermarks;
import io.millrace.status.PauseReason;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a worker does not read for now, and why. Nothing else pauses anything, and status
 * shows these reasons. That worker owns it.
 *
 * <p>Progress records are never paused, and exchanges only for work that ends by itself, since they
 * are what ends the other waits. Nor is the input that is furthest behind paused for its time, so
 * something always moves.
 */
final class FlowControl {
  /** The longest that inputs wait for routes within the worker to become direct. */
  private static final long REROUTING_MILLIS = 500;

  private final Tasks tasks;
  private final Timekeeper time;
  private final Replayer replayer;
  private final Plan plan;

  /** When routes were last all direct, by the steady clock. */
  private long directMillis;

  FlowControl(Tasks tasks, Timekeeper time, Replayer replayer) {
    this.tasks = tasks;
    this.time = time;
    this.replayer = replayer;
    this.plan = tasks.worker.deployment().plan();
  }

  /** Call before reading. Says whether the trigger has let a partition go. */
  boolean apply() {
    boolean triggered =
        tasks
            .partitions()
            .anyMatch(
                inlet -> inlet.pause() == PauseReason.AWAITING_TRIGGER && !inlet.awaitsTrigger());
    for (Task task : tasks.replaying()) {
      task.shards.forEach(
          shard -> shard.setPause(replayer.isFull() ? PauseReason.BUFFER_FULL : null));
    }
    tasks
        .outboxes
        .feeds()
        .forEach(sink -> sink.setPause(sink.isFull() ? PauseReason.BUFFER_FULL : null));
    // Sources whose watermarks meet are in one pace group.
    BitSet loadingTables = new BitSet();
    tasks
        .inlets()
        .filter(Inlet::isLoadingTable)
        .forEach(inlet -> loadingTables.set(inlet.source().paceGroup()));
    long[] slowest = new long[plan.sources().size()];
    Arrays.fill(slowest, Watermarks.NO_INPUT);
    for (Plan.PlannedSource source : plan.sources()) {
      slowest[source.paceGroup()] =
          Math.min(slowest[source.paceGroup()], time.observed(source).lowestWithBacklog());
    }
    PauseReason ofAll = reasonForAll();
    tasks
        .inlets()
        .forEach(
            inlet -> {
              int group = inlet.source().paceGroup();
              inlet.setPause(
                  ofAll != null
                      ? ofAll
                      : reasonFor(inlet, loadingTables.get(group), slowest[group]));
            });
    if (plan.makesCalls()) {
      tasks.running().forEach(this::pauseForCalls);
    }
    return triggered;
  }

  /** Calls end whatever is read, so this may pause an exchange too. */
  private void pauseForCalls(RunningTask task) {
    for (Exchange exchange : tasks.exchanges) {
      if (exchange.planned().node().spec().has(Trait.CALLS)) {
        boolean behind = exchange.host(task.id).operator().isBacklogged();
        task.exchangeFeeds().stream()
            .filter(feed -> feed.partition.equals(exchange.partition(task.id)))
            .forEach(feed -> feed.setPause(behind ? PauseReason.CALLS_BEHIND : null));
        task.inlets().stream()
            .filter(inlet -> behind && inlet.pause() == null)
            .filter(inlet -> exchange.planned().sources().contains(inlet.source().index()))
            .forEach(inlet -> inlet.setPause(PauseReason.CALLS_BEHIND));
      }
    }
  }

  private @Nullable PauseReason reasonForAll() {
    if (tasks.worker.isDraining()) {
      return PauseReason.DRAINING;
    }
    if (tasks.outboxes.isClosing()) {
      return PauseReason.CLOSING;
    }
    if (!tasks.outboxes.isEmpty()
        && (tasks.running().stream().anyMatch(task -> tasks.outboxes.isBehind(task.id))
            || tasks.reportsOfOthers().anyMatch(report -> report.progress().isSinkBehind()))) {
      return PauseReason.SINK_BEHIND;
    }
    return isRerouting() ? PauseReason.REROUTING : null;
  }

  private static @Nullable PauseReason reasonFor(Inlet inlet, boolean tableLoads, long slowest) {
    if (tableLoads && !inlet.source().node().isTable()) {
      return PauseReason.TABLE_LOADING;
    }
    if (!tableLoads && inlet.isFarAheadOf(slowest)) {
      return PauseReason.AHEAD_IN_TIME;
    }
    if (inlet.awaitsRenameCheck()) {
      return PauseReason.CHECKING_RENAMES;
    }
    return inlet.awaitsTrigger() ? PauseReason.AWAITING_TRIGGER : null;
  }

  private boolean isRerouting() {
    long now = tasks.worker.steadyMillis();
    if (tasks.exchanges.stream().noneMatch(Exchange::hasDetour)) {
      directMillis = now;
      return false;
    }
    return Math.min(now - directMillis, tasks.millisSinceLastStart()) < REROUTING_MILLIS;
  }
}
