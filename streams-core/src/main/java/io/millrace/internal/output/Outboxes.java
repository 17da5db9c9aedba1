package io.millrace.internal.output;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.exchange.OperatorHost;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.input.ExchangeFeed;
import io.millrace.internal.input.Intake;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.operator.Outbox;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.plan.Plan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sink connectors of one worker, which owns this: the ways into their topics, and out. */
public final class Outboxes {
  private static final long MAX_QUEUED_BYTES = 4 << 20;

  /** The longest that a close waits for the last output, while other workers keep sending. */
  private static final long CLOSING_MILLIS = 3_000;

  private final WorkerContext worker;
  private final Intake intake;
  private final Log log;
  private final ConnectorThreads threads;
  private final Map<String, SinkOutlet<?, ?>> outlets = new LinkedHashMap<>();
  private final List<SinkFeed> feeds = new ArrayList<>();

  /** The offsets that a sink may be behind before the inputs wait: 2,000 packs, or 64 MiB. */
  private final long maxLag;

  private OptionalLong closingSince = OptionalLong.empty();
  private boolean flushing;

  public Outboxes(
      List<Exchange> exchanges,
      WorkerContext worker,
      Intake intake,
      Log log,
      ConnectorThreads threads) {
    this.worker = worker;
    this.intake = intake;
    this.log = log;
    this.threads = threads;
    this.maxLag = Math.max(4, worker.deployment().tuning().aheadRecords() / 25);
    Plan plan = worker.deployment().plan();
    for (Node<?, ?> node : plan.nodes()) {
      if (node instanceof SinkNode<?, ?> end
          && end.sink() instanceof SinkSpec.Connected<?, ?> sink) {
        outlets.put(
            sink.name(),
            new SinkOutlet<>(end, exchanges.get(plan.operator(sink.name()).index()), worker));
      }
    }
  }

  public boolean isEmpty() {
    return outlets.isEmpty();
  }

  public List<SinkFeed> feeds() {
    return feeds;
  }

  /** Lets each writer get on. Says whether any did. */
  public boolean step() {
    boolean worked = false;
    for (SinkFeed feed : feeds) {
      if (worker.isDraining() && feed.isAtEnd()) {
        feed.drain.flush();
      }
      long share = worker.deployment().memory().commitBytes() / feeds.size();
      worked |= feed.step(intake, log, Math.min(MAX_QUEUED_BYTES, share), worker);
    }
    return worked;
  }

  public boolean isWriting() {
    return !feeds.isEmpty() && feeds.stream().anyMatch(feed -> feed.drain.isBusy());
  }

  /**
   * For a close: stops the inputs, and has the sinks publish what came of them. Call it at each
   * step, until it says that this is done or that a sink is failing.
   *
   * @param committed whether all that has been read is processed and committed
   */
  public boolean flush(boolean committed) {
    if (feeds.isEmpty() || feeds.stream().anyMatch(feed -> feed.trouble().isPresent())) {
      return true;
    }
    closingSince = OptionalLong.of(closingSince.orElse(worker.steadyMillis()));
    if (!flushing) {
      flushing =
          (committed && feeds.stream().allMatch(SinkFeed::isAtEnd))
              || (worker.steadyMillis() - closingSince.getAsLong() >= CLOSING_MILLIS
                  && feeds.stream()
                      .allMatch(feed -> feed.isAtEnd() || feed.drain.unwritten() == 0));
      if (flushing) {
        feeds.forEach(feed -> feed.drain.flush());
      }
    }
    return flushing && feeds.stream().allMatch(feed -> feed.drain.isFlushed());
  }

  public boolean isClosing() {
    return closingSince.isPresent();
  }

  /** Whether a writer of this task is so far behind that all inputs should wait. */
  public boolean isBehind(int task) {
    return feedsOf(task).anyMatch(feed -> feed.lag() > maxLag);
  }

  /** For each sink by name, how far back its slowest writer here may be. */
  public Map<String, Duration> delays() {
    return feeds.stream()
        .collect(
            Collectors.toMap(
                SinkFeed::sink, SinkFeed::delay, BinaryOperator.maxBy(Comparator.naturalOrder())));
  }

  /** What goes in front of a sink's outbox. The fluent API has checked the types. */
  public Receiver<?, ?> receiver(String sink, int task) {
    return requireNonNull(outlets.get(sink)).packer.receiver(task);
  }

  public boolean takesDeletes(String sink) {
    return requireNonNull(outlets.get(sink)).takesDeletes();
  }

  /** What reads a task's partition of an exchange topic: a writer, if it is an outbox's. */
  public ExchangeFeed open(
      Exchange exchange, int task, OperatorHost host, @Nullable Committed committed) {
    SinkOutlet<?, ?> outlet = outlets.get(exchange.planned().name());
    if (outlet == null || !outlet.isDrainedBy(task)) {
      return new ExchangeFeed(exchange, task, committed);
    }
    SinkFeed feed = outlet.feed(task, (Outbox) host.operator(), committed, log, threads);
    feeds.add(feed);
    return feed;
  }

  public Stream<SinkFeed> feedsOf(int task) {
    return feeds.stream().filter(feed -> feed.partition.number() == task);
  }

  public boolean hasUnsealed() {
    return !isEmpty() && outlets.values().stream().anyMatch(outlet -> outlet.packer.hasUnsealed());
  }

  public void seal() {
    outlets.values().forEach(outlet -> outlet.packer.seal());
  }

  public void close(int task) {
    List<SinkFeed> closed = feedsOf(task).toList();
    closed.forEach(feed -> feed.drain.close());
    feeds.removeAll(closed);
  }

  public void close() {
    feeds.forEach(feed -> feed.drain.close());
  }
}
