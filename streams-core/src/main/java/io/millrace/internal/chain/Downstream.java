package io.millrace.internal.chain;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.log.Log;
import io.millrace.internal.operator.Operator;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.EventPaths;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.time.Timekeeper;
import io.millrace.internal.trigger.TriggerSchedule;
import io.millrace.internal.wire.CatchUpNote;
import io.millrace.internal.wire.ChainMark;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells the applications that read a worker's output how far this one has come: in the marks of its
 * records, and in the notes of its tasks' anchors. That worker owns it.
 *
 * <p>A round ends with a commit, after which the worker watches its own application catch up. All
 * that should have come before that commit's records has then been written, and later marks say so.
 */
public final class Downstream {
  private final Timekeeper time;
  private final TriggerSchedule schedule;
  private final Log log;
  private final WorkerContext worker;
  private final Deployment deployment;
  private final EventPaths paths;
  private final int stages;
  private final List<Exchange> exchanges;
  private final Inquiry inquiry;
  private final BitSet notedAsBusy = new BitSet();
  private ChainMark mark;

  public Downstream(
      Tasks tasks, Timekeeper time, TriggerSchedule schedule, Log log, String writerId) {
    this.time = time;
    this.schedule = schedule;
    this.log = log;
    this.worker = tasks.worker;
    this.deployment = worker.deployment();
    this.paths = new EventPaths(deployment.plan());
    this.stages = paths.stages();
    this.exchanges =
        tasks.exchanges.stream().filter(each -> paths.contains(each.planned().node())).toList();
    this.inquiry = new Inquiry(worker);
    this.mark = new ChainMark(deployment.config().applicationId(), writerId.hashCode(), 1, 0);
    worker.marks().set(mark);
  }

  public void step() {
    inquiry.step();
  }

  /** Call when a seal has all its records. */
  public void sealed() {
    worker.marks().sealed();
    long round = mark.round();
    if (mark.complete() == round - 1 && worker.marks().takeUsed()) {
      setMark(round + 1, mark.complete());
      worker.counts().afterCommit.add(() -> watch(round));
    }
  }

  /** Whether a task's last note has it busy, and it no longer is. */
  public boolean isNoteStale(RunningTask task) {
    return notedAsBusy.get(task.id) && !isBusy(task);
  }

  /** For the anchor of a task that is being sealed. Null if no sink writes events to Kafka. */
  public @Nullable CatchUpNote noteOf(RunningTask task) {
    if (paths.isEmpty()) {
      return null;
    }
    List<Integer> feeds = new ArrayList<>();
    List<Long> sent = new ArrayList<>();
    List<Long> reached = new ArrayList<>();
    for (Exchange exchange : exchanges) {
      for (Plan.PlannedInput input : exchange.planned().inputs()) {
        if (input.exchanged()) {
          feeds.add(CatchUpNote.fingerprint(exchange.partition(task.id).topic()));
        }
        if (input.exchanged() && exchange.planned().tracked()) {
          sent.add(task.watermarkTo(input));
          reached.add(exchange.host(task.id).watermark(input.edge().input()));
        }
      }
    }
    List<PartitionInlet<?, ?>> inputs =
        task.partitions().stream().filter(inlet -> paths.contains(inlet.source().node())).toList();
    inputs.forEach(inlet -> feeds.add(fingerprint(inlet)));
    notedAsBusy.set(task.id, isBusy(task));
    return new CatchUpNote(
        deployment.topics().generation(),
        deployment.width(),
        stages,
        feeds,
        notedAsBusy.get(task.id),
        worker.nowMillis(),
        exchanges.stream()
            .map(exchange -> exchange.host(task.id).operator().oldestUnfinished())
            .filter(Objects::nonNull)
            .mapToLong(Operator.Arrival::wallMillis)
            .reduce(CatchUpNote.NO_CALLS, Math::min),
        schedule.current(),
        inputs.stream().allMatch(PartitionInlet::awaitsTrigger),
        sent,
        reached);
  }

  /** The group keeps the offsets of partitions that an earlier version had chosen. */
  private static int fingerprint(PartitionInlet<?, ?> inlet) {
    return inlet.source().node().spec().partitions().isEmpty()
        ? CatchUpNote.fingerprint(inlet.partition.topic())
        : CatchUpNote.fingerprint(inlet.partition);
  }

  private boolean isBusy(RunningTask task) {
    return time.isBehind()
        || exchanges.stream().map(each -> each.host(task.id)).anyMatch(OperatorHost::holdsRecords)
        || task.splits().stream()
            .filter(inlet -> paths.contains(inlet.source().node()))
            .anyMatch(inlet -> inlet.isLoading() || inlet.lag() > 0);
  }

  private void watch(long round) {
    CatchUp catchUp = new CatchUp(log, mark.application());
    inquiry.ask(
        Inquiry.PATIENT,
        () ->
            Optional.of(catchUp.look())
                .filter(answer -> answer.isFinal() || answer == CatchUp.Answer.DENIED),
        answer -> {
          // Otherwise it may not watch an earlier application, and readers must do that themselves.
          if (answer.isFinal()) {
            setMark(mark.round(), round);
          }
        });
  }

  private void setMark(long round, long complete) {
    mark = new ChainMark(mark.application(), mark.writer(), round, complete);
    worker.marks().set(mark);
  }
}
