package io.millrace.internal.time;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.Watermarks;
import java.util.List;
import java.util.Map;

/**
 * Moves write time through one worker's tasks. That worker owns it.
 *
 * <p>An operator's clock is the write time up to which it has been sent all its input, so nothing
 * expires ahead of a record that waited in Kafka. It travels as a watermark does. Unlike one, it
 * moves without records, so tasks report it only while some operator waits for it: an application
 * at rest commits nothing.
 */
final class Clocks {

  /**
   * How old the knowledge that a partition has no more records may get, if operators expire by it.
   */
  private static final long LOOK_MILLIS = 1000;

  /** The same if it only bounds how far ahead an event time may be. */
  private static final long RARE_LOOK_MILLIS = 60_000;

  private final Tasks tasks;
  private final Log log;
  private final WorkerContext worker;
  private final boolean usesClock;
  private final boolean holdsRecords;
  private long lookedMillis;

  Clocks(Tasks tasks, Log log) {
    this.tasks = tasks;
    this.log = log;
    this.worker = tasks.worker;
    this.usesClock = worker.deployment().plan().usesClock();
    this.holdsRecords = worker.deployment().plan().holdsRecords();
    this.lookedMillis = worker.steadyMillis();
  }

  /** Asks the log where the inputs end, if that is due. The reader's own news may be stale. */
  void lookAtEnds() {
    if (holdsRecords) {
      worker
          .successors()
          .setHoldNoRecords(
              isAnyTaskWithout(usesClock ? ClockNote.CAUGHT_UP : ClockNote.STORES_CALLS));
    }
    long waited = worker.steadyMillis() - lookedMillis;
    boolean due =
        usesClock
            ? waited >= LOOK_MILLIS
                || (waited >= worker.deployment().tuning().progressMillis() && isAwaited())
            : waited >= RARE_LOOK_MILLIS;
    if (!due || worker.deployment().isRun()) {
      return;
    }
    lookedMillis = worker.steadyMillis();
    long now = worker.nowMillis();
    List<PartitionInlet<?, ?>> feeds =
        tasks
            .partitions()
            .filter(feed -> feed.source().clocked() || feed.source().node().hasEventTime())
            .filter(feed -> !feed.writes.isBehind() && feed.writes.caughtUpMillis() != now)
            .toList();
    if (!feeds.isEmpty()) {
      List<Partition> partitions = feeds.stream().map(feed -> feed.partition).toList();
      worker
          .adminCalls()
          .ask(
              this,
              () -> log.endOffsets(partitions),
              ends ->
                  feeds.forEach(
                      feed ->
                          feed.writes.endedAt(
                              requireNonNull(ends.get(feed.partition)), now, feed.position)));
    }
  }

  /** Raises an operator's clock in each task. Says whether that made anything due. */
  boolean raise(Exchange exchange) {
    if (!exchange.planned().clocked()) {
      return false;
    }
    List<Plan.PlannedInput> inputs = exchange.planned().inputs();
    long[] lowestHere = new long[inputs.size()];
    for (Plan.PlannedInput input : inputs) {
      lowestHere[input.number()] = Watermarks.NO_INPUT;
      for (RunningTask task : tasks.running()) {
        lowestHere[input.number()] = Math.min(lowestHere[input.number()], task.clockTo(input));
      }
    }
    boolean due = false;
    for (RunningTask task : tasks.running()) {
      long lowest = worker.latestWriteTime();
      long lowestOfTables = lowest;
      for (Plan.PlannedInput input : inputs) {
        long sent =
            input.exchanged()
                ? exchange.lowestClock(
                    task.id, input.number(), lowestHere[input.number()], tasks.board)
                : task.clockTo(input);
        lowest = Math.min(lowest, sent);
        if (input.edge().input().awaitsLoad()) {
          lowestOfTables = Math.min(lowestOfTables, sent);
        }
      }
      due |= exchange.host(task.id).raiseClock(lowest, lowestOfTables);
    }
    return due;
  }

  /** Adds to what a task tells the others. */
  void annotate(RunningTask task, Progress progress) {
    if (!usesClock) {
      if (holdsRecords) {
        progress.watermarks().put(ClockNote.STORES_CALLS, 1L);
      }
      return;
    }
    Map<String, Long> watermarks = progress.watermarks();
    watermarks.put(
        ClockNote.CAUGHT_UP,
        task.partitions().stream()
            .mapToLong(feed -> feed.writes.caughtUpMillis())
            .min()
            .orElse(Watermarks.UNKNOWN));
    task.partitions().stream()
        .filter(feed -> feed.writes.lagMillis() > 0)
        .forEach(feed -> watermarks.put(ClockNote.lagOf(feed.partition), feed.writes.lagMillis()));
    tasks.exchanges.stream()
        .filter(exchange -> exchange.planned().clocked())
        .flatMap(exchange -> exchange.planned().inputs().stream())
        .filter(Plan.PlannedInput::exchanged)
        .forEach(input -> watermarks.put(ClockNote.nameOf(input.name()), task.clockTo(input)));
    if (awaitsClock(task)) {
      watermarks.put(ClockNote.AWAITED, 1L);
    }
    Progress last = task.lastProgress();
    if (last != null && !worker.deployment().isRun() && !isAwaited()) {
      watermarks.replaceAll(
          (name, time) ->
              ClockNote.isTime(name)
                  ? Math.min(time, last.watermarks().getOrDefault(name, time))
                  : time);
    }
  }

  /** In a rolling upgrade, this worker's tasks may yet move to the instance that runs that one. */
  private boolean isAnyTaskWithout(String note) {
    for (int task = 0; task < worker.deployment().width(); task++) {
      if (tasks.board.hasHeardFrom(task)
          && !tasks.board.report(task).progress().watermarks().containsKey(note)
          && !tasks.owns(task)) {
        return true;
      }
    }
    return false;
  }

  private boolean isAwaited() {
    return tasks.running().stream().anyMatch(this::awaitsClock)
        || tasks
            .reportsOfOthers()
            .anyMatch(report -> report.progress().watermarks().containsKey(ClockNote.AWAITED));
  }

  private boolean awaitsClock(RunningTask task) {
    for (Exchange exchange : tasks.exchanges) {
      if (exchange.host(task.id).awaitsClock()) {
        return true;
      }
    }
    return false;
  }
}
