package io.millrace.internal.task;

import io.millrace.internal.context.Activity;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.input.ExchangeFeed;
import io.millrace.internal.input.Feed;
import io.millrace.internal.input.Inlet;
import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.input.Pausable;
import io.millrace.internal.input.SplitInlet;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.internal.output.Outboxes;
import io.millrace.internal.output.SinkFeed;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.AnchorNote;
import io.millrace.internal.wire.CatchUpNote;
import io.millrace.internal.wire.ClockNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.internal.Store;
import io.millrace.status.MillraceException;
import io.millrace.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task while it runs: its inlets, its operators, and what it has last committed. Its worker owns
 * it.
 *
 * <p>It has all its input partitions before it promises anything. Each commit in which it has
 * changed anything holds its anchor offset, for which its next owner waits.
 */
public final class RunningTask implements Task.State {
  public final int id;
  public final Task task;
  private final Handover handover;
  private final WorkerContext worker;
  private final Wiring.OfTask wiring;
  private final Outboxes outboxes;
  private final List<OperatorHost> hosts = new ArrayList<>();
  private final List<Inlet> inlets = new ArrayList<>();
  private final List<PartitionInlet<?, ?>> partitions = new ArrayList<>();
  private final List<SplitInlet<?, ?, ?>> splits = new ArrayList<>();
  private final List<ExchangeFeed> exchangeFeeds = new ArrayList<>();
  private final List<Feed.Committing> committing = new ArrayList<>();
  private AnchorNote anchorNote;
  private @Nullable Progress lastProgress;
  private long progressMillis;

  /**
   * Its first seal commits all offsets: the group may be about to expire them, and a run may be
   * short.
   */
  private boolean hasSealed;

  RunningTask(Task task, Handover handover, Tasks tasks, Wiring.OfTask wiring) {
    this.id = task.id;
    this.task = task;
    this.handover = handover;
    this.worker = tasks.worker;
    this.outboxes = tasks.outboxes;
    this.wiring = wiring;
    this.anchorNote = AnchorNote.of(handover.committed().get(task.anchor));
    for (Exchange exchange : tasks.exchanges) {
      Store store = task.shards.get(exchange.planned().index()).openStore();
      OperatorHost host = wiring.host(exchange.planned().node(), exchange, store);
      hosts.add(host);
      anchorNote = anchorNote.withoutWaiting(exchange.planned().name());
      long position = 0;
      if (exchange.planned().hasExchange()) {
        ExchangeFeed feed =
            outboxes.open(exchange, id, host, handover.committed().get(exchange.partition(id)));
        exchangeFeeds.add(feed);
        position = feed.position;
      }
      exchange.attach(id, host, position, handover.ends());
    }
    committing.addAll(exchangeFeeds);
    splits.addAll(wiring.splitInlets(tasks.splitSources));
    inlets.addAll(splits);
  }

  /** Takes an input partition, with what its earlier reader had seen of it. */
  PartitionInlet<?, ?> addInput(Inputs.Start start, ClockNote.Seen seen) {
    Inputs.InputPartition input = start.input();
    String topic = input.partition().topic();
    String group = worker.deployment().config().applicationId();
    boolean readBefore = anchorNote.has(input.topicId(), input.partition().number());
    if (readBefore && start.committed() == null) {
      throw new MillraceException(
          "%s has been read before, but its offset in the group '%s' is gone: it was deleted, or expired while no source read it. Reading it again would count records twice. Stop all instances, and set the offset with kafka-consumer-groups"
              .formatted(input.partition(), group));
    }
    if (!readBefore
        && anchorNote.hasAnother(topic, input.topicId())
        && (start.committed() == null || OffsetNote.isOurs(start.committed().metadata()))) {
      throw new MillraceException(
          "The input topic '%s' has been deleted and created again, so any records that the old one held unread are gone. To go on with the new one, stop all instances and set the offsets of the group '%s' in it with kafka-consumer-groups"
              .formatted(topic, group));
    }
    anchorNote =
        anchorNote
            .withTopic(topic, input.topicId())
            .with(input.topicId(), input.partition().number());
    PartitionInlet<?, ?> inlet = wiring.partitionInlet(start, seen);
    partitions.add(inlet);
    inlets.add(inlet);
    committing.add(inlet);
    return inlet;
  }

  public List<Inlet> inlets() {
    return inlets;
  }

  public List<PartitionInlet<?, ?>> partitions() {
    return partitions;
  }

  public List<SplitInlet<?, ?, ?>> splits() {
    return splits;
  }

  public List<ExchangeFeed> exchangeFeeds() {
    return exchangeFeeds;
  }

  List<Feed.Committing> feeds() {
    return committing;
  }

  public Handover handover() {
    return handover;
  }

  /** What it can promise to an operator's input: the lowest of all that feeds it in this task. */
  public long watermarkTo(Plan.PlannedInput input) {
    return lowest(
        input,
        inlet -> input.awaitsLoad() && inlet.isLoading() ? Watermarks.UNKNOWN : inlet.watermark(),
        OperatorHost::outputWatermark);
  }

  /** The write time before which it has sent an operator's input all that it will. */
  public long clockTo(Plan.PlannedInput input) {
    return lowest(input, inlet -> inlet.clock(input.awaitsLoad()), OperatorHost::outputClock);
  }

  private long lowest(
      Plan.PlannedInput input,
      ToLongFunction<Inlet> ofInlet,
      ToLongFunction<OperatorHost> ofOperator) {
    long lowest = Watermarks.NO_INPUT;
    for (Inlet inlet : inlets) {
      if (input.sources().contains(inlet.source().index())) {
        lowest = Math.min(lowest, ofInlet.applyAsLong(inlet));
      }
    }
    for (int operator : input.operators()) {
      lowest = Math.min(lowest, ofOperator.applyAsLong(hosts.get(operator)));
    }
    return lowest;
  }

  public SourceTime timeOf(int source) {
    SourceTime time = SourceTime.NO_PARTITIONS;
    for (Inlet inlet : inlets) {
      if (inlet.source().index() == source) {
        time = time.merge(inlet.time());
      }
    }
    return time;
  }

  public boolean hasMoved() {
    return !hasSealed || committing.stream().anyMatch(Feed.Committing::hasMoved);
  }

  /** Its last progress record since it began to run, if any. */
  public @Nullable Progress lastProgress() {
    return lastProgress;
  }

  public long millisSinceProgress() {
    return worker.steadyMillis() - progressMillis;
  }

  /**
   * Logs its state's changes, and adds its offsets: all of them, or those that have moved. Says
   * whether there were any.
   */
  public boolean seal(Map<Partition, Committed> offsets, boolean all) {
    task.backend.rethrowFailedRead();
    boolean active = all || !hasSealed;
    hasSealed = true;
    for (Shard shard : task.shards) {
      worker.activity().enter(shard.stage());
      active |= shard.seal();
    }
    worker.activity().enter(Activity.NO_STAGE);
    for (Feed.Committing feed : committing) {
      if (all || feed.hasMoved()) {
        offsets.put(feed.partition, feed.seal());
        active = true;
      }
    }
    return active;
  }

  /** Its anchor offset, for a commit that may also hold a progress record. */
  public Committed anchor(
      long progressPosition, @Nullable Progress progress, @Nullable CatchUpNote catchUp) {
    if (progress != null) {
      lastProgress = progress;
      progressMillis = worker.steadyMillis();
    }
    AnchorNote note = anchorNote;
    for (Plan.PlannedOperator operator : worker.deployment().plan().operators()) {
      OperatorHost host = hosts.get(operator.index());
      if (host.holdsRecords() || host.operator().oldestUnfinished() != null) {
        note = note.withWaiting(operator.name());
      }
    }
    // Past a new progress record and its marker, so that the group shows no lag there.
    return note.at(progressPosition + (progress == null ? 0 : 2), catchUp);
  }

  Status.Task status() {
    List<Pausable> read = Stream.<Pausable>concat(inlets.stream(), exchangeFeeds.stream()).toList();
    return new Status.Task(
        id,
        false,
        read.stream().mapToLong(Pausable::lag).sum(),
        1,
        Optional.of(Duration.ZERO),
        Stream.concat(
                splits.stream().map(SplitInlet::trouble),
                outboxes.feedsOf(id).map(SinkFeed::trouble))
            .flatMap(Optional::stream)
            .toList(),
        Pausable.reasons(read.stream()));
  }
}
