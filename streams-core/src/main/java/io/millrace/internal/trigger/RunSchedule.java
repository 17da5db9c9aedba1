package io.millrace.internal.trigger;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.input.Feed;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.SourceFeed;
import io.millrace.internal.input.SplitFeed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.task.Connectors;
import io.millrace.internal.task.Task;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.RunNote;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * {@code availableNow}, and any topology whose sources are all bounded. Task 0 fixes the inputs'
 * ends in its progress record, so the choice is fenced, made once, and found again after a crash.
 * Each task then reports its <em>stage</em>: 1 when it has read its inputs to those ends, and one
 * more for each operator, upstream first, that has taken all that any task will send it. When all
 * report the last, task 0 announces the end. One worker owns it.
 */
final class RunSchedule implements TriggerSchedule {
  private static final int LEADER = 0;

  private final Tasks tasks;
  private final Log log;
  private final RunParticipation participation;
  private final WorkerContext worker;
  private RunNote run = RunNote.NONE;

  RunSchedule(Tasks tasks, Log log, RunParticipation participation) {
    this.tasks = tasks;
    this.log = log;
    this.participation = participation;
    this.worker = tasks.worker;
  }

  @Override
  public boolean beforeReading(boolean draining) {
    RunNote heard = RunNote.of(progressOf(LEADER));
    if (participation.runId == RunNote.NONE.id() && !heard.finished()) {
      participation.runId = heard.id();
    }
    boolean joined = participation.runId != RunNote.NONE.id();
    if (joined && heard.id() >= participation.runId) {
      participation.finished = heard.finished() || heard.id() > participation.runId;
      run = heard.id() == participation.runId ? heard : run;
    }
    for (Task task : tasks.running) {
      if (task.id == LEADER && tasks.hasReadOwnProgress(task)) {
        task.announced = task.announced == null ? heard : task.announced;
        if (task.announced.finished() && !joined && !draining) {
          task.announced = next(task.announced);
        }
      }
    }
    if (run.id() != RunNote.NONE.id()) {
      // A run's id is the moment at which its inputs' ends were fixed.
      worker.endWriteTimeAt(run.id());
    }
    tasks.sourceFeeds().forEach(this::bound);
    boolean released = false;
    for (Task task : tasks.running) {
      released |= startSplits(task);
    }
    return tasks.holdFeedsAtGoal() || released;
  }

  @Override
  public void caughtUp() {
    // A flush may leave work behind, so a stage counts only once all before it has been sealed.
    if (run.finished() || worker.cache().hasUnsealed() || worker.outgoing().bytes() > 0) {
      return;
    }
    int last = tasks.exchanges.size() + 1;
    for (Task task : tasks.running) {
      while (task.stage < last && hasFinishedStage(task)) {
        task.stage++;
      }
      if (task.announced != null
          && task.announced.id() == run.id()
          && everyTask().allMatch(each -> run.stageIn(progressOf(each)) == last)) {
        task.announced = new RunNote(run.id(), run.ends(), true);
      }
    }
  }

  @Override
  public boolean isReading() {
    return tasks.connectors.hasBacklog()
        || tasks.sourceFeeds().anyMatch(feed -> !feed.paused && feed.position < feed.goal);
  }

  @Override
  public boolean needsProgress() {
    return true;
  }

  @Override
  public boolean annotate(int id, Progress progress) {
    Task task = tasks.running.stream().filter(each -> each.id == id).findFirst().orElseThrow();
    run.addStageTo(progress, task.stage);
    if (task.announced != null) {
      task.announced.addTo(progress);
    }
    // Until the leader has read its last announcement, it would overwrite it.
    return id != LEADER || task.announced != null;
  }

  /**
   * A connector's end cannot be fixed beforehand, so a task reads until it has caught up. Once it
   * has said so, others rely on it, and it reads no more in this run even after a crash.
   */
  private boolean startSplits(Task task) {
    if (task.splitFeeds.isEmpty()
        || task.readsSplits
        || run.id() == RunNote.NONE.id()
        || !tasks.hasReadOwnProgress(task)) {
      return false;
    }
    task.readsSplits = true;
    task.splitFeeds.forEach(
        run.stageIn(progressOf(task.id)) > 0 ? SplitFeed::skipRound : SplitFeed::startRound);
    return true;
  }

  private void bound(SourceFeed<?, ?> feed) {
    Long end = run.ends().get(RunNote.nameOf(feed.topicId, feed.partition.number()));
    if (run.id() == RunNote.NONE.id()) {
      feed.goal = feed.position;
    } else if (feed.limit == Feed.NO_LIMIT) {
      // A partition that was added since belongs to the next run.
      feed.endAt(end == null ? feed.position : Math.max(end, feed.position));
    }
  }

  private RunNote next(RunNote previous) {
    List<Inputs.InputPartition> inputs =
        Inputs.find(log, worker.deployment().plan(), worker.deployment().topics());
    Map<Partition, Long> offsets =
        log.endOffsets(inputs.stream().map(Inputs.InputPartition::partition).toList());
    Map<String, Long> ends = new HashMap<>();
    for (Inputs.InputPartition input : inputs) {
      ends.put(
          RunNote.nameOf(input.topicId(), input.partition().number()),
          requireNonNull(offsets.get(input.partition())));
    }
    return new RunNote(Math.max(previous.id() + 1, worker.nowMillis()), ends, false);
  }

  private boolean hasFinishedStage(Task task) {
    if (task.stage == 0) {
      return task.splitFeeds.stream().allMatch(feed -> feed.isDone() && feed.source.isLevel())
          && task.sourceFeeds.stream()
              .allMatch(feed -> feed.position >= feed.limit && !feed.waiting);
    }
    Exchange exchange = tasks.exchanges.get(task.stage - 1);
    if (worker.deployment().plan().isBounded()
        && exchange.planned().inputs().stream()
            .anyMatch(input -> input.edge().input().startsTime())) {
      return everyTask().allMatch(each -> run.stageIn(progressOf(each)) >= task.stage)
          && exchange.host(task.id).operator().endOfInput();
    }
    return !exchange.planned().hasExchange()
        || (everyTask()
                .allMatch(
                    sender ->
                        run.stageIn(progressOf(sender)) >= task.stage
                            && exchange.hasRead(task.id, tasks.board.report(sender)))
            && Connectors.finish(task, exchange));
  }

  private IntStream everyTask() {
    return IntStream.range(0, worker.deployment().width());
  }

  private Progress progressOf(int task) {
    return tasks.board.report(task).progress();
  }
}
