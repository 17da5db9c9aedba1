package io.millrace.internal.trigger;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.input.Feed;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.input.SplitInlet;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.output.SinkFeed;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.RunNote;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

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

  /** Of the tasks here that have joined the run. */
  private final Map<RunningTask, Integer> stages = new LinkedHashMap<>();

  private RunNote run = RunNote.NONE;

  /** Task 0, once it runs here and has read its last announcement. */
  private @Nullable RunningTask leader;

  private RunNote announced = RunNote.NONE;

  RunSchedule(Tasks tasks, Log log, RunParticipation participation) {
    this.tasks = tasks;
    this.log = log;
    this.participation = participation;
    this.worker = tasks.worker;
  }

  @Override
  public void beforeReading() {
    RunNote heard = RunNote.of(progressOf(LEADER));
    participation.hear(heard);
    if (participation.isIn(heard)) {
      run = heard;
    }
    stages.keySet().retainAll(tasks.running());
    if (leader != null && !tasks.running().contains(leader)) {
      leader = null;
      worker.adminCalls().forget(this);
    }
    for (RunningTask task : tasks.running()) {
      if (tasks.hasReadOwnProgress(task.task, task.handover())) {
        if (task.id == LEADER) {
          lead(task, heard);
        }
        if (hasBegun() && stages.putIfAbsent(task, 0) == null) {
          startSplits(task);
        }
      }
    }
    if (hasBegun()) {
      // A run's id is the moment at which its inputs' ends were fixed.
      worker.endWriteTimeAt(run.id());
    }
    tasks.partitions().forEach(this::bound);
  }

  @Override
  public void caughtUp() {
    // A flush may leave work behind, so a stage counts only once all before it has been sealed.
    if (run.finished() || worker.cache().hasUnsealed() || worker.outgoing().bytes() > 0) {
      return;
    }
    int last = tasks.exchanges.size() + 1;
    stages.replaceAll(
        (task, stage) -> {
          int reached = stage;
          while (reached < last && hasFinishedStage(task, reached)) {
            reached++;
          }
          return reached;
        });
    if (leader != null
        && announced.id() == run.id()
        && everyTask().allMatch(each -> run.stageIn(progressOf(each)) == last)) {
      announced = new RunNote(run.id(), run.ends(), true);
    }
  }

  @Override
  public boolean isReading() {
    return tasks.hasInputToRead();
  }

  @Override
  public long current() {
    return run.id();
  }

  @Override
  public boolean needsProgress() {
    return true;
  }

  @Override
  public boolean annotate(RunningTask task, Progress progress) {
    run.addStageTo(progress, stages.getOrDefault(task, 0));
    if (task.equals(leader)) {
      announced.addTo(progress);
    }
    // Until the leader has read its last announcement, it would overwrite it.
    return task.id != LEADER || task.equals(leader);
  }

  private boolean hasBegun() {
    return run.id() != RunNote.NONE.id();
  }

  private void lead(RunningTask task, RunNote heard) {
    if (leader == null) {
      leader = task;
      announced = heard;
    }
    if (announced.finished() && !participation.hasJoined() && !worker.isDraining()) {
      long id = Math.max(announced.id() + 1, worker.nowMillis());
      worker
          .adminCalls()
          .ask(this, this::endsOfInputs, ends -> announced = new RunNote(id, ends, false));
    }
  }

  /**
   * A connector's end cannot be fixed beforehand, so a task reads until it has caught up. Once it
   * has said so, others rely on it, and it reads no more in this run even after a crash.
   */
  private void startSplits(RunningTask task) {
    task.splits()
        .forEach(
            run.stageIn(progressOf(task.id)) > 0 ? SplitInlet::skipRound : SplitInlet::startRound);
  }

  private void bound(PartitionInlet<?, ?> inlet) {
    Long end = run.ends().get(RunNote.nameOf(inlet.topicId, inlet.partition.number()));
    if (!hasBegun()) {
      inlet.allowUpTo(inlet.position);
    } else if (inlet.limit == Feed.NO_LIMIT) {
      // A partition that was added since belongs to the next run.
      inlet.endAt(end == null ? inlet.position : Math.max(end, inlet.position));
    }
  }

  private Map<String, Long> endsOfInputs() {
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
    return ends;
  }

  private boolean hasFinishedStage(RunningTask task, int stage) {
    if (stage == 0) {
      return task.splits().stream().allMatch(SplitInlet::isDone)
          && task.partitions().stream()
              .allMatch(
                  inlet ->
                      inlet.position >= inlet.limit && !inlet.waiting && !inlet.hold.isUnasked());
    }
    Exchange exchange = tasks.exchanges.get(stage - 1);
    if (worker.deployment().plan().isBounded()
        && exchange.planned().inputs().stream()
            .anyMatch(input -> input.edge().input().startsTime())) {
      return everyTask().allMatch(each -> run.stageIn(progressOf(each)) >= stage)
          && exchange.host(task.id).operator().endOfInput();
    }
    return !exchange.planned().hasExchange()
        || (everyTask()
                .allMatch(
                    sender ->
                        run.stageIn(progressOf(sender)) >= stage
                            && exchange.hasRead(task.id, tasks.board.report(sender)))
            && tasks
                .outboxes
                .feedsOf(task.id)
                .filter(sink -> sink.partition.equals(exchange.partition(task.id)))
                .allMatch(SinkFeed::flush));
  }

  private IntStream everyTask() {
    return IntStream.range(0, worker.deployment().width());
  }

  private Progress progressOf(int task) {
    return tasks.board.report(task).progress();
  }
}
