package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.input.ExchangeFeed;
import io.millrace.internal.input.SplitFeed;
import io.millrace.internal.input.SplitSource;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.operator.Outbox;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.SplitPositions;
import io.millrace.internal.output.SinkFeed;
import io.millrace.internal.output.SinkOutlet;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.SourceTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the source and sink connectors of one worker's tasks. That worker owns it. */
public final class Connectors {
  /** Larger batches are no faster. */
  private static final long MAX_BATCH_BYTES = 1 << 20;

  private static final long MAX_QUEUED_BYTES = 4 << 20;

  /** The longest that a close waits for the last output, while other workers keep sending. */
  private static final long CLOSING_MILLIS = 3_000;

  /** Among a task's promises: one of its sinks is far behind. No operator's input has this name. */
  private static final String CONGESTED = "!congested";

  private final Tasks tasks;
  private final WorkerContext worker;
  private final Log log;
  private final ConnectorThreads errands;
  private final Map<Integer, SplitSource> sources = new LinkedHashMap<>();
  private final Map<String, SinkOutlet<?, ?>> outlets = new LinkedHashMap<>();
  private final List<SplitFeed<?, ?, ?>> feeds = new ArrayList<>();
  private final List<SinkFeed> sinks = new ArrayList<>();

  /** The offsets that a sink may be behind before the inputs wait: 2,000 packs, or 64 MiB. */
  private final long maxLag;

  private int turn;
  private long roundMillis = Long.MIN_VALUE;
  private OptionalLong closingSince = OptionalLong.empty();
  private boolean flushing;

  Connectors(Tasks tasks, Log log, ConnectorThreads errands) {
    this.tasks = tasks;
    this.worker = tasks.worker;
    this.log = log;
    this.errands = errands;
    this.maxLag = Math.max(4, worker.deployment().tuning().aheadRecords() / 25);
    Plan plan = worker.deployment().plan();
    plan.sources().stream()
        .filter(source -> source.node().spec().connected() != null)
        .forEach(source -> sources.put(source.index(), new SplitSource(source, worker, errands)));
    for (Node<?, ?> node : plan.nodes()) {
      if (node instanceof SinkNode<?, ?> end
          && end.sink() instanceof SinkSpec.Connected<?, ?> sink) {
        outlets.put(
            sink.name(),
            new SinkOutlet<>(end, tasks.exchanges.get(plan.operator(sink.name()).index()), worker));
      }
    }
  }

  /** Lets each sink and source get on. Says whether any did. */
  public boolean step() {
    boolean worked = false;
    long share =
        worker.deployment().memory().commitBytes() / Math.max(1, feeds.size() + sinks.size());
    for (SinkFeed sink : sinks) {
      if (worker.isDraining() && sink.isAtEnd()) {
        sink.drain.flush();
      }
      worked |=
          sink.step(tasks.intake, log, Math.min(MAX_QUEUED_BYTES, share), worker.steadyMillis());
    }
    if (feeds.isEmpty() || worker.isDraining()) {
      return worked;
    }
    sources
        .values()
        .forEach(
            source ->
                source.lister.step(worker.steadyMillis(), !source.isPaced(), source.timeToFollow));
    for (SplitSource source : sources.values()) {
      if (source.renames != null) {
        worked |=
            source.renames.step(
                feeds.stream().filter(feed -> feed.source == source).toList(),
                tasks.board,
                worker.nowMillis());
      }
    }
    // Each goes first in turn, since the worker may have to yield before the last.
    turn = (turn + 1) % feeds.size();
    for (int i = 0; i < feeds.size() && (i == 0 || !worker.shouldYield()); i++) {
      worked |=
          feeds
              .get((turn + i) % feeds.size())
              .step(Math.max(1, Math.min(MAX_BATCH_BYTES, share / 2)));
    }
    return worked;
  }

  /** Whether a source has records that are about to be processed. */
  public boolean hasBacklog() {
    return !feeds.isEmpty()
        && !worker.isDraining()
        && feeds.stream().anyMatch(SplitFeed::hasBacklog);
  }

  /** Waits for a connector's job, if one is sure to bring work. Says whether one is. */
  public boolean awaitJob(Duration wait) {
    if (!hasBacklog()
        && (sinks.isEmpty() || sinks.stream().noneMatch(sink -> sink.drain.isBusy()))) {
      return false;
    }
    errands.await(feeds.stream().anyMatch(SplitFeed::hasBatch) ? Duration.ZERO : wait);
    return true;
  }

  /** For a test, whose clock stands still: lists and polls as if some time had passed. */
  public void lookAgain() {
    roundMillis = Long.MIN_VALUE;
    feeds.forEach(SplitFeed::pollNow);
    sources.values().stream()
        .filter(source -> source.lister.isWatching() && !source.isPaced())
        .forEach(source -> source.lister.request());
  }

  /**
   * For a close: stops the inputs, and has the sinks publish what came of them. Call it at each
   * step, until it says that this is done or that a sink is failing.
   *
   * @param committed whether all that has been processed is committed
   */
  public boolean flush(boolean committed) {
    if (sinks.isEmpty() || sinks.stream().anyMatch(sink -> sink.drain.trouble().isPresent())) {
      return true;
    }
    closingSince = OptionalLong.of(closingSince.orElse(worker.steadyMillis()));
    if (!flushing) {
      boolean quiet =
          committed
              && !tasks.intake.hasBacklog()
              && sinks.stream().allMatch(SinkFeed::isAtEnd)
              && tasks.exchanges.stream().noneMatch(Exchange::hasDetour);
      flushing =
          quiet
              || (worker.steadyMillis() - closingSince.getAsLong() >= CLOSING_MILLIS
                  && sinks.stream()
                      .allMatch(sink -> sink.isAtEnd() || sink.drain.unwritten() == 0));
      if (flushing) {
        sinks.forEach(sink -> sink.drain.flush());
      }
    }
    return flushing && sinks.stream().allMatch(sink -> sink.drain.isFlushed());
  }

  /** What goes in front of a sink's outbox. The fluent API has checked the types. */
  Receiver<?, ?> receiver(String sink, int task) {
    return requireNonNull(outlets.get(sink)).packer.receiver(task);
  }

  boolean takesDeletes(String sink) {
    return requireNonNull(outlets.get(sink)).takesDeletes();
  }

  /** What reads a task's partition of an exchange topic. */
  ExchangeFeed feedOf(
      Exchange exchange, int task, OperatorHost host, @Nullable Committed committed) {
    SinkOutlet<?, ?> outlet = outlets.get(exchange.planned().name());
    if (outlet == null || !outlet.isDrainedBy(task)) {
      return new ExchangeFeed(exchange, task, committed);
    }
    SinkFeed feed = outlet.feed(task, (Outbox) host.operator(), committed, log, errands);
    sinks.add(feed);
    return feed;
  }

  /** Gives a task that has begun to run its part of each source. */
  void attach(Task task, Wiring.OfTask wired) {
    for (SplitSource source : sources.values()) {
      String name = requireNonNull(source.planned.node().spec().connected()).name();
      OperatorHost host =
          tasks.exchanges.get(worker.deployment().plan().operator(name).index()).host(task.id);
      SplitFeed<?, ?, ?> feed = wired.splitFeed(source, (SplitPositions) host.operator());
      // Until it is known whether it should wait.
      feed.paused = true;
      task.splitFeeds.add(feed);
      feeds.add(feed);
    }
  }

  void detach(Task task) {
    task.splitFeeds.forEach(SplitFeed::close);
    feeds.removeAll(task.splitFeeds);
    sinksOf(task).forEach(sink -> sink.drain.close());
    sinks.removeAll(task.exchangeFeeds);
  }

  void close() {
    feeds.forEach(SplitFeed::close);
    sinks.forEach(sink -> sink.drain.close());
    sources.values().forEach(source -> source.lister.close());
  }

  public List<SplitFeed<?, ?, ?>> feeds() {
    return feeds;
  }

  public void observe(SourceTime[] times) {
    sources.forEach((index, source) -> source.observe(times[index]));
  }

  /** Starts a trigger's round, but not twice at one moment, or a test would never come to rest. */
  public void startRound() {
    if (roundMillis != worker.steadyMillis()) {
      roundMillis = worker.steadyMillis();
      feeds.forEach(SplitFeed::startRound);
    }
  }

  public boolean hasSinks() {
    return !outlets.isEmpty();
  }

  public boolean hasUnsealed() {
    return hasSinks() && outlets.values().stream().anyMatch(outlet -> outlet.packer.hasUnsealed());
  }

  public void seal() {
    outlets.values().forEach(outlet -> outlet.packer.seal());
  }

  /** Whether the inputs must wait: for a close, or for a sink on this worker or another. */
  public boolean holdsInputs() {
    if (!hasSinks()) {
      return false;
    }
    BitSet here = new BitSet();
    tasks.running.forEach(task -> here.set(task.id));
    return closingSince.isPresent()
        || sinks.stream().anyMatch(this::isCongested)
        || IntStream.range(0, worker.deployment().width())
            .anyMatch(
                task ->
                    !here.get(task)
                        && tasks.board.report(task).progress().promises().containsKey(CONGESTED));
  }

  /** Adds to what a task tells the others. */
  public void annotate(Task task, Progress progress) {
    if (hasSinks() && sinksOf(task).anyMatch(this::isCongested)) {
      progress.promises().put(CONGESTED, 1L);
    }
    for (SplitFeed<?, ?, ?> feed : task.splitFeeds) {
      if (feed.source.renames != null) {
        feed.source.renames.annotate(feed, progress.promises());
      }
    }
  }

  /** Whether there is ever anything to add. */
  public boolean needsProgress() {
    return hasSinks() || !sources.isEmpty();
  }

  /** At the end of a run: has all that a task's partition holds published, and says if it is. */
  public static boolean finish(Task task, Exchange exchange) {
    return sinksOf(task)
        .filter(sink -> sink.partition.equals(exchange.partition(task.id)))
        .allMatch(
            sink -> {
              sink.drain.flush();
              return sink.drain.isFlushed();
            });
  }

  /** The failures that a task's connectors are waiting out. */
  static List<String> troubles(Task task) {
    return Stream.concat(
            task.splitFeeds.stream().map(SplitFeed::trouble),
            sinksOf(task).map(sink -> sink.drain.trouble()))
        .flatMap(Optional::stream)
        .toList();
  }

  private boolean isCongested(SinkFeed sink) {
    return sink.lag() > maxLag;
  }

  static Stream<SinkFeed> sinksOf(Task task) {
    return task.exchangeFeeds.stream().filter(SinkFeed.class::isInstance).map(SinkFeed.class::cast);
  }
}
