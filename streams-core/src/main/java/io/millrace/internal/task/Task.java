package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.input.ExchangeFeed;
import io.millrace.internal.input.Feed;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.SourceFeed;
import io.millrace.internal.input.SplitFeed;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.AnchorNote;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.RunNote;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Topics;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StagedBackend;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Slice {@code id} of the whole topology: the input partitions whose number is {@code id} modulo
 * the width, and the state of the keys that hash to it. It may follow its changelogs for a while,
 * and once it is owned it restores the rest of them, then runs. One worker owns it.
 */
public final class Task {
  public final int id;
  public final Partition anchor;
  public final StagedBackend backend;
  final List<Partition> changelogs;
  public final List<Shard> shards = new ArrayList<>();
  public final List<SourceFeed<?, ?>> sourceFeeds = new ArrayList<>();
  public final List<SplitFeed<?, ?, ?>> splitFeeds = new ArrayList<>();
  public final List<ExchangeFeed> exchangeFeeds = new ArrayList<>();

  private final WorkerContext worker;
  private final List<OperatorHost> hosts = new ArrayList<>();
  private Wiring.@Nullable OfTask wiring;

  /** Its last progress record, and when that was sealed. */
  public @Nullable Progress published;

  public long publishedMillis;

  /** How far it has come in an {@code availableNow} run, and for task 0, which run that is. */
  public int stage;

  public @Nullable RunNote announced;
  public boolean readsSplits;

  /**
   * All its offsets are committed as soon as it runs, since the group may be about to expire them,
   * and a run may be short.
   */
  public boolean hasSealed;

  public AnchorNote anchorNote = AnchorNote.of(null);

  /** Jobs that may yet write to its backend, which must stay open until they are done. */
  public int writesInFlight;

  /** Replayed, and being written. */
  public long bytesInFlight;

  /** Null while it only follows. */
  private @Nullable Handover handover;

  private long offsetsCounted;
  private boolean warm;

  Task(int id, Backend backend, WorkerContext worker) {
    this.id = id;
    this.backend = new StagedBackend(backend);
    this.worker = worker;
    Topics topics = worker.deployment().topics();
    this.anchor = new Partition(topics.progress(), id);
    this.changelogs =
        worker.deployment().plan().operators().stream()
            .map(operator -> new Partition(topics.changelog(operator.name()), id))
            .toList();
  }

  /** Finds where its local state stands in changelogs with these first and end offsets. */
  void beginReplaying(Map<Partition, Long> starts, Map<Partition, Long> ends) {
    for (Plan.PlannedOperator operator : worker.deployment().plan().operators()) {
      Partition changelog = changelogs.get(operator.index());
      shards.add(
          new Shard(
              operator,
              changelog,
              backend,
              requireNonNull(starts.get(changelog)),
              requireNonNull(ends.get(changelog)),
              worker));
    }
  }

  void own(Handover given) {
    handover = given;
    anchorNote = AnchorNote.of(given.committed().get(anchor));
    shards.forEach(shard -> shard.restoreTo(given.end(shard.partition)));
  }

  public boolean isOwned() {
    return handover != null;
  }

  public boolean hasCommittedBefore() {
    return requireNonNull(handover).committed().containsKey(anchor);
  }

  long anchorEndAtHandover() {
    return requireNonNull(handover).end(anchor);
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
    return hasReadAll() && replayedBytes() == 0 && writesInFlight == 0;
  }

  /**
   * Whether it could run in a moment: it has about an eighth of a batch left to read and write. It
   * stays warm through a burst, or each commit of its owner would change the answer.
   */
  boolean isWarm() {
    if (!isRunning()) {
      long batchBytes = worker.deployment().memory().replayBytes();
      double left = bytesInFlight + shards.stream().mapToDouble(Shard::bytesLeft).sum();
      warm = left <= (warm ? 2 * batchBytes : batchBytes / 8.0);
    }
    return warm || isRunning();
  }

  /** Whether to write what it has replayed without waiting for a full batch. */
  public boolean isDueToWrite() {
    long batchBytes = worker.deployment().memory().replayBytes();
    return hasReadAll() || (leftToRestore() == 0 && replayedBytes() > batchBytes / 8);
  }

  public boolean isRunning() {
    return wiring != null;
  }

  void beginRunning(Wiring.OfTask wired, List<Exchange> exchanges, Connectors connectors) {
    wiring = wired;
    Handover handover = requireNonNull(this.handover);
    for (Exchange exchange : exchanges) {
      OperatorHost host =
          wired.host(
              exchange.planned().node(),
              exchange,
              shards.get(exchange.planned().index()).openStore());
      hosts.add(host);
      long position = 0;
      if (exchange.planned().hasExchange()) {
        ExchangeFeed feed =
            connectors.feedOf(exchange, id, host, handover.committed().get(exchange.partition(id)));
        exchangeFeeds.add(feed);
        position = feed.position;
      }
      exchange.attach(id, host, position, handover.ends());
    }
    connectors.attach(this, wired);
  }

  /** Takes an input partition, with what its earlier reader had seen of it. */
  SourceFeed<?, ?> addInput(Inputs.Start start, ClockNote.Seen seen) {
    Inputs.InputPartition input = start.input();
    if (start.committed() == null && anchorNote.has(input.topicId(), input.partition().number())) {
      throw new MillraceException(
          "%s has been read before, but its offset in the group '%s' is gone: it was deleted, or expired while no source read it. Reading it again would count records twice. Stop all instances, and set the offset with kafka-consumer-groups"
              .formatted(input.partition(), worker.deployment().config().applicationId()));
    }
    String topic = input.partition().topic();
    if (anchorNote.hasAnother(topic, input.topicId())
        && !anchorNote.has(input.topicId(), input.partition().number())
        && (start.committed() == null || OffsetNote.isOurs(start.committed().metadata()))) {
      throw new MillraceException(
          "The input topic '%s' has been deleted and created again, so any records that the old one held unread are gone. To go on with the new one, stop all instances and set the offsets of the group '%s' in it with kafka-consumer-groups"
              .formatted(topic, worker.deployment().config().applicationId()));
    }
    anchorNote =
        anchorNote
            .withTopic(topic, input.topicId())
            .with(input.topicId(), input.partition().number());
    SourceFeed<?, ?> feed = requireNonNull(wiring).sourceFeed(start, seen);
    sourceFeeds.add(feed);
    return feed;
  }

  public List<Feed.Committing> committingFeeds() {
    List<Feed.Committing> all = new ArrayList<>(sourceFeeds);
    all.addAll(exchangeFeeds);
    return all;
  }

  public boolean hasMoved() {
    return !hasSealed || committingFeeds().stream().anyMatch(Feed.Committing::hasMoved);
  }

  /** What it can promise to an operator's input: the lowest of all that feeds it in this task. */
  public long promiseTo(Plan.PlannedInput input) {
    long lowest = Watermarks.NO_INPUT;
    for (SourceFeed<?, ?> feed : sourceFeeds) {
      if (input.sources().contains(feed.source.index())) {
        boolean withheld = input.awaitsLoad() && feed.isLoading();
        lowest = Math.min(lowest, withheld ? Watermarks.UNKNOWN : feed.watermark());
      }
    }
    for (SplitFeed<?, ?, ?> feed : splitFeeds) {
      if (input.sources().contains(feed.source.planned.index())) {
        boolean withheld = input.awaitsLoad() && feed.isLoading();
        lowest = Math.min(lowest, withheld ? Watermarks.UNKNOWN : feed.watermark());
      }
    }
    for (int operator : input.operators()) {
      lowest = Math.min(lowest, hosts.get(operator).promise());
    }
    return lowest;
  }

  /** The write time before which it has sent an operator's input all that it will. */
  public long clockTo(Plan.PlannedInput input) {
    long lowest = Watermarks.NO_INPUT;
    for (SourceFeed<?, ?> feed : sourceFeeds) {
      if (input.sources().contains(feed.source.index())) {
        lowest =
            Math.min(
                lowest,
                input.awaitsLoad() ? feed.writes.reachedBeforeEnd() : feed.writes.reached());
      }
    }
    for (SplitFeed<?, ?, ?> feed : splitFeeds) {
      if (input.awaitsLoad()
          && feed.isLoading()
          && input.sources().contains(feed.source.planned.index())) {
        return Watermarks.UNKNOWN;
      }
    }
    for (int operator : input.operators()) {
      lowest = Math.min(lowest, hosts.get(operator).clockPromise());
    }
    return lowest;
  }

  public SourceTime timeOf(int source) {
    SourceTime time = SourceTime.NO_PARTITIONS;
    for (SourceFeed<?, ?> feed : sourceFeeds) {
      if (feed.source.index() == source) {
        time = time.merge(feed.time());
      }
    }
    for (SplitFeed<?, ?, ?> feed : splitFeeds) {
      if (feed.source.planned.index() == source) {
        time = feed.time();
      }
    }
    return time;
  }

  Status.Task status(LongFunction<Optional<Duration>> timeToRead) {
    if (isRunning()) {
      long lag = committingFeeds().stream().mapToLong(Feed::lag).sum();
      lag += splitFeeds.stream().mapToLong(SplitFeed::lag).sum();
      return new Status.Task(
          id, false, lag, 1, Optional.of(Duration.ZERO), Connectors.troubles(this));
    }
    long left = leftToRestore();
    double done = shards.stream().mapToLong(Shard::replayedOffsets).sum();
    if (left == 0) {
      return new Status.Task(id, isOwned(), 0, 1, Optional.of(Duration.ZERO), List.of());
    }
    return new Status.Task(id, true, left, done / (done + left), timeToRead.apply(left), List.of());
  }
}
