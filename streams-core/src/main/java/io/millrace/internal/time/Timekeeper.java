package io.millrace.internal.time;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.input.Outages;
import io.millrace.internal.input.SourceFeed;
import io.millrace.internal.input.SplitFeed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.task.Task;
import io.millrace.internal.task.Tasks;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves event time through one worker's tasks: raises operators' watermarks, lets idle partitions
 * follow the others, and pauses those that run ahead. That worker owns it.
 */
public final class Timekeeper {
  private static final Logger LOG = LoggerFactory.getLogger(Timekeeper.class);

  /** How often quiet partitions are held against the log's true end. */
  private static final long IDLE_CHECK_MILLIS = 1000;

  /** The longest that inputs wait for routes within the worker to become direct. */
  private static final long DETOUR_PAUSE_MILLIS = 500;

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
  private long followedMillis = Long.MIN_VALUE;
  private boolean finished = true;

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

  /** Whether an operator has due work left, which comes before any more input. */
  public boolean isBehind() {
    return !finished;
  }

  /** Call before reading. A drain puts it off, since tombstones would refill the exchanges. */
  public void expire() {
    if (!worker.isDraining()) {
      clocks.lookAtEnds();
      for (Exchange exchange : tasks.exchanges) {
        clocks.raise(exchange);
        for (Task task : tasks.running) {
          finished &= exchange.host(task.id).expire();
        }
      }
    }
  }

  /** Lets every operator catch up, upstream first. Says whether a watermark moved. */
  public boolean advance(boolean sealing) {
    boolean moved = false;
    finished = true;
    for (Exchange exchange : tasks.exchanges) {
      if (exchange.planned().tracked()) {
        for (Plan.PlannedInput input : exchange.planned().inputs()) {
          moved |= raiseWatermarks(exchange, input);
        }
      }
      moved |= clocks.raise(exchange);
      for (Task task : tasks.running) {
        finished &= exchange.host(task.id).advance(sealing);
      }
    }
    return moved;
  }

  /** While draining, no input partition is read, so that the exchanges run empty. */
  public void setDraining(boolean draining) {
    worker.setDraining(draining);
  }

  /** Call before reading, for partitions that have just been added. */
  public void pauseIfDraining() {
    if (worker.isDraining()) {
      feeds().forEach(feed -> tasks.intake.setPaused(feed, true));
    }
  }

  /** Looks at each input partition: whether it is idle, and whether it should wait for others. */
  public void pace() {
    if (plan.tracksTime()) {
      feeds().filter(feed -> feed.paused).forEach(SourceFeed::wake);
      sumUpTimes();
      wakeAfterOutages();
      moveIdlePartitions();
      tasks.connectors.observe(times);
    }
    long[] lowestWithBacklog = new long[times.length];
    Arrays.fill(lowestWithBacklog, Watermarks.NO_INPUT);
    plan.sources()
        .forEach(
            source ->
                lowestWithBacklog[source.paceGroup()] =
                    Math.min(
                        lowestWithBacklog[source.paceGroup()],
                        times[source.index()].lowestWithBacklog()));
    BitSet loadingTables = new BitSet();
    feeds()
        .filter(SourceFeed::isLoadingTable)
        .forEach(feed -> loadingTables.set(feed.source.paceGroup()));
    List<SplitFeed<?, ?, ?>> splitFeeds = tasks.connectors.feeds();
    for (SplitFeed<?, ?, ?> feed : splitFeeds) {
      if (feed.source.planned.node().isTable() && feed.isLoading()) {
        loadingTables.set(feed.source.planned.paceGroup());
      }
    }
    boolean detours =
        worker.steadyMillis() < tasks.lastStartMillis + DETOUR_PAUSE_MILLIS
            && tasks.exchanges.stream().anyMatch(Exchange::hasDetour);
    boolean allWait = worker.isDraining() || detours || tasks.connectors.holdsInputs();
    for (SplitFeed<?, ?, ?> feed : splitFeeds) {
      int group = feed.source.planned.paceGroup();
      feed.paused =
          allWait
              || (loadingTables.get(group)
                  ? !feed.source.planned.node().isTable()
                  : feed.isFarAheadOf(lowestWithBacklog[group]));
    }
    feeds()
        .forEach(
            feed -> {
              int group = feed.source.paceGroup();
              boolean waits =
                  loadingTables.get(group)
                      ? !feed.source.node().isTable()
                      : feed.isFarAheadOf(lowestWithBacklog[group]);
              tasks.intake.setPaused(feed, allWait || (waits && !feed.idle));
            });
  }

  /** Promises, for each of a source's partitions here, that nothing older than this will come. */
  public void promise(int source, long watermark) {
    feeds()
        .filter(feed -> feed.source.index() == source)
        .forEach(feed -> feed.raiseWatermark(watermark));
    tasks.connectors.feeds().stream()
        .filter(feed -> feed.source.planned.index() == source)
        .forEach(feed -> feed.raiseWatermark(watermark));
  }

  public List<Status.Watermark> status() {
    List<Status.Watermark> watermarks = new ArrayList<>();
    for (Exchange exchange : tasks.exchanges) {
      if (exchange.planned().node().spec().usesTime() && !tasks.running.isEmpty()) {
        long lowest =
            tasks.running.stream()
                .mapToLong(task -> exchange.host(task.id).watermark())
                .min()
                .orElseThrow();
        String heldBy =
            exchange.planned().sources().stream()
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
  public Progress progressOf(Task task, boolean allExchanges) {
    Progress progress = new Progress(new HashMap<>(), new HashMap<>(), new HashMap<>());
    for (Exchange exchange : tasks.exchanges) {
      if ((allExchanges || exchange.planned().tracked() || exchange.planned().clocked())
          && exchange.planned().hasExchange()) {
        progress.written().put(exchange.partition(0).topic(), exchange.written());
        exchange.planned().inputs().stream()
            .filter(input -> input.exchanged() && exchange.planned().tracked())
            .forEach(input -> progress.promises().put(input.name(), task.promiseTo(input)));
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
    for (Task task : tasks.running) {
      lowestHere = Math.min(lowestHere, task.promiseTo(input));
    }
    boolean moved = worker.isDraining() && input.exchanged() && level(exchange, input);
    for (Task task : tasks.running) {
      long lowest =
          input.exchanged()
              ? exchange.lowestPromise(task.id, input.number(), lowestHere, tasks.board)
              : task.promiseTo(input);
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
    if (tasks.running.size() == worker.deployment().width() && !exchange.hasDetour()) {
      List<OperatorHost> hosts =
          tasks.running.stream().map(task -> exchange.host(task.id)).toList();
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
    SourceTime time = SourceTime.NO_PARTITIONS;
    BitSet here = new BitSet();
    for (Task task : tasks.running) {
      here.set(task.id);
      time = time.merge(task.timeOf(source.index()));
    }
    for (int task = here.nextClearBit(0);
        task < worker.deployment().width();
        task = here.nextClearBit(task + 1)) {
      time = time.merge(tasks.board.report(task).source(source.index()));
    }
    return time;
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
        feeds()
            .filter(feed -> feed.source.index() == source.index() && feed.heardMillis >= since)
            .forEach(SourceFeed::wake);
        sumUpTimes();
      }
    }
  }

  /**
   * An idle partition adopts a time only if the log, asked after that time was read, shows it still
   * at its end. The reader's own news may be stale: when a burst comes, one partition is fetched
   * first, and the others would follow it past their own records.
   */
  private void moveIdlePartitions() {
    long now = worker.steadyMillis();
    List<SourceFeed<?, ?>> quiet =
        feeds()
            .filter(
                feed ->
                    feed.source.tracked()
                        && feed.source.node().hasEventTime()
                        && now - feed.quietSinceMillis >= idleMillis)
            .toList();
    if (!quiet.isEmpty() && now >= idleCheckMillis + Math.min(IDLE_CHECK_MILLIS, idleMillis)) {
      idleCheckMillis = now;
      idleCheckWallMillis = worker.nowMillis();
    } else if (now < followedMillis + worker.deployment().tuning().progressMillis()
        || quiet.stream().noneMatch(feed -> feed.idle && timeToFollow(feed) > feed.watermark())) {
      return;
    }
    followedMillis = now;
    // An open transaction hides its records from the reader, but they are coming.
    Map<Partition, Long> ends = log.endOffsets(quiet.stream().map(feed -> feed.partition).toList());
    quiet.forEach(feed -> feed.idle = feed.position >= requireNonNull(ends.get(feed.partition)));
    sumUpTimes();
    quiet.stream().filter(feed -> feed.idle).forEach(this::follow);
  }

  private long timeToFollow(SourceFeed<?, ?> feed) {
    SourceTime time = times[feed.source.index()];
    // The clock counts to the second, or a silent source would commit at every step.
    return time.lowestActive() == Watermarks.NO_INPUT
        ? Math.max(time.highest(), feed.watermarkWhenSilent(idleCheckWallMillis))
        : time.lowestActive();
  }

  private void follow(SourceFeed<?, ?> feed) {
    feed.raiseWatermark(timeToFollow(feed));
    int source = feed.source.index();
    boolean silent = times[source].lowestActive() == Watermarks.NO_INPUT;
    long byClock = feed.watermarkWhenSilent(idleCheckWallMillis);
    if (silent && byClock == Watermarks.UNKNOWN && !loggedAsSilent.get(source)) {
      LOG.info(
          "Event time stands still, and open windows and joins wait, because {} is silent. advanceWhenQuiet() would let the clock move it",
          feed.source.node().label());
    }
    loggedAsSilent.set(source, silent);
  }

  private Stream<SourceFeed<?, ?>> feeds() {
    return tasks.sourceFeeds();
  }
}
