package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.Host;
import io.millrace.internal.exchange.WorkerContext;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.SourceTime;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.internal.backend.Backend;
import io.millrace.status.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Slice {@code id} of the whole topology: the input partitions whose number is {@code id} modulo
 * the width, and the state of the keys that hash to it. It restores, then runs. One worker owns it.
 */
final class Task {
  /**
   * What the log said once the task's earlier owner had finished.
   *
   * @param committed the offsets of the anchors and exchanges
   * @param starts of the changelogs
   * @param ends of the changelogs, anchors and exchanges
   */
  record Handover(
      Map<Partition, Committed> committed,
      Map<Partition, Long> starts,
      Map<Partition, Long> ends) {}

  final int id;
  final Partition anchor;
  final Backend backend;
  final List<Shard> shards = new ArrayList<>();
  final List<SourceFeed<?, ?>> sourceFeeds = new ArrayList<>();
  final List<ExchangeFeed> exchangeFeeds = new ArrayList<>();

  private final Handover handover;
  private final List<Host> hosts = new ArrayList<>();
  private Wiring.@Nullable OfTask wiring;

  /** Its last progress record, and when that was sealed. */
  @Nullable Progress published;

  long publishedMillis;

  Task(int id, Backend backend, Handover handover, Deployment deployment) {
    this.id = id;
    this.backend = backend;
    this.handover = handover;
    this.anchor = new Partition(deployment.topics().progress(), id);
  }

  void beginRestoring(WorkerContext worker) {
    for (Plan.PlannedOperator operator : worker.deployment().plan().operators()) {
      Partition changelog =
          new Partition(worker.deployment().topics().changelog(operator.name()), id);
      shards.add(
          new Shard(
              operator,
              changelog,
              backend,
              requireNonNull(handover.starts().get(changelog)),
              requireNonNull(handover.ends().get(changelog)),
              worker));
    }
  }

  boolean hasCommittedBefore() {
    return handover.committed().containsKey(anchor);
  }

  long anchorEndAtHandover() {
    return requireNonNull(handover.ends().get(anchor));
  }

  long leftToRestore() {
    return shards.stream().mapToLong(Shard::leftToRestore).sum();
  }

  boolean isRunning() {
    return wiring != null;
  }

  void beginRunning(Wiring.OfTask wired, List<Exchange> exchanges) {
    wiring = wired;
    for (Exchange exchange : exchanges) {
      Host host =
          wired.host(exchange.planned().node(), shards.get(exchange.planned().index()).openStore());
      hosts.add(host);
      long position = 0;
      if (exchange.planned().hasExchange()) {
        ExchangeFeed feed =
            new ExchangeFeed(exchange, id, handover.committed().get(exchange.partition(id)));
        exchangeFeeds.add(feed);
        position = feed.position;
      }
      exchange.attach(id, host, position, handover.ends());
    }
  }

  SourceFeed<?, ?> addInput(Inputs.Start start) {
    SourceFeed<?, ?> feed = requireNonNull(wiring).sourceFeed(start);
    sourceFeeds.add(feed);
    return feed;
  }

  List<Feed.Committing> committingFeeds() {
    List<Feed.Committing> all = new ArrayList<>(sourceFeeds);
    all.addAll(exchangeFeeds);
    return all;
  }

  boolean hasMoved() {
    return committingFeeds().stream().anyMatch(Feed.Committing::hasMoved);
  }

  /** What it can promise to an operator's input: the lowest of all that feeds it in this task. */
  long promiseTo(Plan.PlannedInput input) {
    long lowest = Watermarks.NO_INPUT;
    for (SourceFeed<?, ?> feed : sourceFeeds) {
      if (input.sources().contains(feed.source.index())) {
        boolean withheld = input.awaitsLoad() && feed.isLoading();
        lowest = Math.min(lowest, withheld ? Watermarks.UNKNOWN : feed.watermark());
      }
    }
    for (int operator : input.operators()) {
      lowest = Math.min(lowest, hosts.get(operator).promise());
    }
    return lowest;
  }

  SourceTime timeOf(int source) {
    SourceTime time = SourceTime.NO_PARTITIONS;
    for (SourceFeed<?, ?> feed : sourceFeeds) {
      if (feed.source.index() == source) {
        time = time.merge(feed.time());
      }
    }
    return time;
  }

  Status.Task status() {
    long lag =
        isRunning() ? committingFeeds().stream().mapToLong(Feed::lag).sum() : leftToRestore();
    return new Status.Task(id, !isRunning(), lag);
  }
}
