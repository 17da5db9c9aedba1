package io.millrace.internal.time;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.Activity;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.input.Outages;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.Operator;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.task.RunningTask;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import io.millrace.status.PauseReason;
import io.millrace.status.SafeLog;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Moves event time through one worker's tasks: raises operators' watermarks, and lets idle
 * partitions follow the others. That worker owns it.
 *
 * <p>Operators are brought up to date upstream first, so one pass carries a watermark all the way.
 * A watermark never overtakes a record: neither one in an exchange, nor one that the log holds for
 * a partition that looks idle.
 */
public final class Timekeeper {
  private static final SafeLog LOG = SafeLog.of(Timekeeper.class);

  /** How often quiet partitions are held against the log's true end. */
  private static final long IDLE_CHECK_MILLIS = 1000;

  /** For how long a run opens no empty batch after it has been behind, so that it can end. */
  private static final long RUN_REST_MILLIS = 1000;

  private final Tasks tasks;
  private final Log log;
  private final WorkerContext worker;
  private final Plan plan;
  private final long idleMillis;
  private final SourceTime[] times;
  private final Outages[] outages;
  private final Clocks clocks;
  private final BitSet loggedAsSilent = new BitSet();
  private long idleCheckMillis = Long.MIN_VALUE;
  private long idleCheckWallMillis;
  private long nextFollowMillis;
  private long followClockMillis = Long.MIN_VALUE;
  private boolean finished = true;
  private boolean holdsInput;

  public Timekeeper(Tasks tasks, Log log) {
    this.tasks = tasks;
    this.log = log;
    this.worker = tasks.worker;
    this.plan = worker.deployment().plan();
    this.idleMillis = worker.deployment().config().idleTimeout().toMillis();
    this.times = new SourceTime[plan.sources().size()];
    Arrays.fill(times, SourceTime.NO_PARTITIONS);
    this.outages = new Outages[times.length];
    Arrays.setAll(outages, source -> new Outages(idleMillis, worker.steadyMillis()));
    this.clocks = new Clocks(tasks, log);
  }

  /** Whether an operator has due work left. */
  public boolean isBehind() {
    return !finished;
  }

  /** Whether input may be read in this step. Due work comes first, except between two batches. */
  public boolean admitInput() {
    if (!finished && !holdsInput) {
      operators().forEach(Operator::inputAdmitted);
    }
    return !holdsInput;
  }

  /** How far batches are behind the wall clock, while more than one is due. Otherwise 0. */
  public long batchesBehindMillis() {
    return finished ? 0 : operators().mapToLong(Operator::overdueMillis).max().orElse(0);
  }

  private Stream<Operator> operators() {
    return tasks.exchanges.stream()
        .flatMap(each -> tasks.running().stream().map(task -> each.host(task.id).operator()));
  }

  /** Call before reading. A drain puts it off, since tombstones would refill the exchanges. */
  public void expire() {
    if (!worker.isDraining()) {
      clocks.lookAtEnds();
      for (Exchange exchange : tasks.exchanges) {
        worker.activity().enter(exchange.stage());
        clocks.raise(exchange);
        for (RunningTask task : tasks.running()) {
          if (!exchange.host(task.id).expire()) {
            finished = false;
            holdsInput = true;
          }
        }
      }
      worker.activity().enter(Activity.NO_STAGE);
    }
  }

  /** Lets every operator catch up, upstream first. Says whether a watermark moved. */
  public boolean advance(boolean sealing) {
    boolean moved = false;
    if (worker.deployment().isRun() && batchesBehindMillis() > 0) {
      followClockMillis = worker.steadyMillis() + RUN_REST_MILLIS;
    }
    finished = true;
    holdsInput = false;
    for (Exchange exchange : tasks.exchanges) {
      worker.activity().enter(exchange.stage());
      if (exchange.planned().tracked()) {
        for (Plan.PlannedInput input : exchange.planned().inputs()) {
          moved |= raiseWatermarks(exchange, input);
        }
      }
      moved |= clocks.raise(exchange);
      for (RunningTask task : tasks.running()) {
        OperatorHost host = exchange.host(task.id);
        if (worker.steadyMillis() >= followClockMillis) {
          host.operator().followClock();
        }
        if (!host.advance(sealing)) {
          finished = false;
          holdsInput |= !host.operator().awaitsInput();
        }
      }
    }
    worker.activity().enter(Activity.NO_STAGE);
    return moved;
  }

  /** Call after reading: sums up each source's time, and lets its idle partitions follow. */
  public void observe() {
    if (plan.tracksTime()) {
      tasks
          .partitions()
          .filter(inlet -> inlet.pause() != null && inlet.pause() != PauseReason.AWAITING_TRIGGER)
          .forEach(PartitionInlet::wake);
      sumUpTimes();
      wakeAfterOutages();
      lookAtQuietPartitions();
      tasks.splitSources.observe(times);
    }
  }

  /** A source's time over all tasks, as last observed. */
  public SourceTime observed(Plan.PlannedSource source) {
    return times[source.index()];
  }

  /** Promises, for each of a source's partitions here, that nothing older than this will come. */
  public void raiseWatermark(int source, long watermark) {
    tasks
        .inlets()
        .filter(inlet -> inlet.source().index() == source)
        .forEach(inlet -> inlet.raiseWatermark(watermark));
  }

  public List<Status.Watermark> status() {
    List<Status.Watermark> watermarks = new ArrayList<>();
    long behindMillis = batchesBehindMillis();
    for (Exchange exchange : tasks.exchanges) {
      if (exchange.planned().node().spec().usesTime() && !tasks.running().isEmpty()) {
        long lowest =
            tasks.running().stream()
                .mapToLong(task -> exchange.host(task.id).watermark())
                .min()
                .orElseThrow();
        String heldBy =
            behindMillis > 0
                ? "batches that are catching up, " + behindMillis + " ms behind the wall clock"
                : exchange.planned().sources().stream()
                    .map(source -> times[source])
                    .reduce(SourceTime.NO_PARTITIONS, SourceTime::merge)
                    .heldBy();
        watermarks.add(
            new Status.Watermark(
                exchange.planned().name(),
                Watermarks.isTime(lowest)
                    ? Optional.of(Instant.ofEpochMilli(lowest))
                    : Optional.empty(),
                heldBy));
      }
    }
    return watermarks;
  }

  /** What a task would tell the others now, of the exchanges that carry time or of all. */
  public Progress progressOf(RunningTask task, boolean allExchanges) {
    Progress progress = new Progress(new HashMap<>(), new HashMap<>(), new HashMap<>());
    for (Exchange exchange : tasks.exchanges) {
      if ((allExchanges || exchange.planned().tracked() || exchange.planned().clocked())
          && exchange.planned().hasExchange()) {
        progress.written().put(exchange.partition(0).topic(), exchange.written());
        exchange.planned().inputs().stream()
            .filter(input -> input.exchanged() && exchange.planned().tracked())
            .forEach(input -> progress.watermarks().put(input.name(), task.watermarkTo(input)));
      }
    }
    plan.sources().stream()
        .filter(Plan.PlannedSource::tracked)
        .forEach(source -> progress.sources().put(source.name(), task.timeOf(source.index())));
    clocks.annotate(task, progress);
    return progress;
  }

  private boolean raiseWatermarks(Exchange exchange, Plan.PlannedInput input) {
    long lowestHere = Watermarks.NO_INPUT;
    for (RunningTask task : tasks.running()) {
      lowestHere = Math.min(lowestHere, task.watermarkTo(input));
    }
    boolean moved = worker.isDraining() && input.exchanged() && level(exchange, input);
    for (RunningTask task : tasks.running()) {
      long lowest =
          input.exchanged()
              ? exchange.lowestWatermark(task.id, input.number(), lowestHere, tasks.board)
              : task.watermarkTo(input);
      moved |= exchange.host(task.id).raiseWatermark(input.number(), lowest);
    }
    return moved;
  }

  /**
   * Brings all tasks to the watermark that any has reached, as a resize needs. Every sender has
   * promised it, so it holds for them all once nothing is left in the exchange.
   */
  private boolean level(Exchange exchange, Plan.PlannedInput input) {
    boolean moved = false;
    if (tasks.running().size() == worker.deployment().width() && !exchange.hasDetour()) {
      List<OperatorHost> hosts =
          tasks.running().stream().map(task -> exchange.host(task.id)).toList();
      long highest =
          hosts.stream()
              .mapToLong(host -> host.watermark(input.edge().input()))
              .max()
              .orElseThrow();
      for (OperatorHost host : hosts) {
        moved |= host.raiseWatermark(input.number(), highest);
      }
    }
    return moved;
  }

  /**
   * A source's time over all tasks: this worker's as they are, and the others' as last reported.
   */
  private SourceTime timeOf(Plan.PlannedSource source) {
    return Stream.concat(
            tasks.running().stream().map(task -> task.timeOf(source.index())),
            tasks.reportsOfOthers().map(report -> report.source(source.index())))
        .reduce(SourceTime.NO_PARTITIONS, SourceTime::merge);
  }

  private void sumUpTimes() {
    plan.sources().stream()
        .filter(Plan.PlannedSource::tracked)
        .forEach(source -> times[source.index()] = timeOf(source));
  }

  private void wakeAfterOutages() {
    for (Plan.PlannedSource source : plan.sources()) {
      long since = outages[source.index()].observe(times[source.index()], worker.steadyMillis());
      if (since != Outages.NONE) {
        tasks
            .partitions()
            .filter(inlet -> inlet.source().index() == source.index() && inlet.wasHeardSince(since))
            .forEach(PartitionInlet::wake);
        sumUpTimes();
      }
    }
  }

  /**
   * An idle partition adopts a time only if the log, asked after that time was read, shows it still
   * at its end. The reader's own news may be stale: when a burst comes, one partition is fetched
   * first, and the others would follow it past their own records.
   */
  private void lookAtQuietPartitions() {
    long now = worker.steadyMillis();
    List<PartitionInlet<?, ?>> quiet = tasks.partitions().filter(PartitionInlet::isQuiet).toList();
    if (quiet.isEmpty() || worker.adminCalls().isAsking(this)) {
      return;
    }
    if (now >= idleCheckMillis + Math.min(IDLE_CHECK_MILLIS, idleMillis)) {
      idleCheckMillis = now;
      idleCheckWallMillis = worker.nowMillis();
    } else if (now < nextFollowMillis
        || quiet.stream()
            .noneMatch(inlet -> inlet.isIdle() && timeToFollow(inlet) > inlet.watermark())) {
      return;
    }
    nextFollowMillis = now + worker.deployment().tuning().progressMillis();
    Map<PartitionInlet<?, ?>, Long> offered = new LinkedHashMap<>();
    quiet.stream()
        .filter(PartitionInlet::isIdle)
        .forEach(inlet -> offered.put(inlet, timeToFollow(inlet)));
    List<Partition> partitions = quiet.stream().map(inlet -> inlet.partition).toList();
    // An open transaction hides its records from the reader, but they are coming.
    worker
        .adminCalls()
        .ask(
            this,
            () -> log.endOffsets(partitions),
            ends -> {
              quiet.forEach(inlet -> inlet.checkIdle(requireNonNull(ends.get(inlet.partition))));
              sumUpTimes();
              offered.forEach(this::follow);
              if (quiet.stream().anyMatch(inlet -> inlet.isIdle() && !offered.containsKey(inlet))) {
                nextFollowMillis = now;
                lookAtQuietPartitions();
              }
            });
  }

  private long timeToFollow(PartitionInlet<?, ?> inlet) {
    SourceTime time = times[inlet.source().index()];
    // The clock counts to the second, or a silent source would commit at every step.
    return time.lowestActive() == Watermarks.NO_INPUT
        ? Math.max(time.highest(), inlet.watermarkWhenSilent(idleCheckWallMillis))
        : time.lowestActive();
  }

  private void follow(PartitionInlet<?, ?> inlet, long offered) {
    if (!inlet.isIdle()) {
      return;
    }
    inlet.raiseWatermark(Math.min(offered, timeToFollow(inlet)));
    int source = inlet.source().index();
    boolean silent = times[source].lowestActive() == Watermarks.NO_INPUT;
    long byClock = inlet.watermarkWhenSilent(idleCheckWallMillis);
    if (silent && byClock == Watermarks.UNKNOWN && !loggedAsSilent.get(source)) {
      LOG.info(
          "Event time stands still, and open windows and joins wait, because {} is silent. advanceWhenQuiet() would let the clock move it",
          inlet.source().node().label());
    }
    loggedAsSilent.set(source, silent);
  }
}
