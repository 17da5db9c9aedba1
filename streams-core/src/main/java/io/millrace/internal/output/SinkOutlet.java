package io.millrace.internal.output;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.SinkConnector;
import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.connector.ConnectorThreads;
import io.millrace.internal.connector.Drain;
import io.millrace.internal.connector.SinkPacker;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.operator.Outbox;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One sink connector on one worker, which owns it: the way into its topic, and the ways out. */
public final class SinkOutlet<K, V> {
  public final SinkPacker<K, V> packer;

  private final String label;
  private final SinkSpec.Connected<K, V> sink;
  private final Edge<K, V> edge;
  private final Exchange exchange;
  private final WorkerContext worker;
  private @Nullable String streamId;

  /** The exchange is that of the sink's outbox, which is why its types are the sink's. */
  @SuppressWarnings("unchecked")
  public SinkOutlet(SinkNode<K, V> node, Exchange exchange, WorkerContext worker) {
    this.label = node.label();
    this.sink = (SinkSpec.Connected<K, V>) node.sink();
    this.edge = (Edge<K, V>) exchange.planned().inputs().get(0).edge();
    this.exchange = exchange;
    this.worker = worker;
    this.packer =
        new SinkPacker<>(
            label,
            sink.connector(),
            edge.keyCodec(),
            values(),
            exchange,
            worker,
            worker.tally(node));
  }

  public boolean takesDeletes() {
    return sink.connector().takesSourceDeletes();
  }

  /** Whether the task's partition has a writer. */
  public boolean isDrainedBy(int task) {
    return task == 0 || !sink.connector().hasOneWriter();
  }

  public SinkFeed feed(
      int task, Outbox outbox, @Nullable Committed committed, Log log, ConnectorThreads threads) {
    String stream = streamId(log);
    String application = worker.deployment().config().applicationId();
    boolean complete = isComplete(edge.from());
    Drain<K, V> drain =
        new Drain<>(
            label,
            sink.connector(),
            position ->
                new SinkConnector.Context(
                    application, sink.name(), task, stream, position, complete, threads.clock),
            edge.keyCodec(),
            values(),
            outbox,
            committed == null ? 0 : committed.offset(),
            worker,
            threads);
    return new SinkFeed(exchange, task, committed, drain);
  }

  private Codec<V> values() {
    return requireNonNull(edge.input().codec());
  }

  private String streamId(Log log) {
    if (streamId == null) {
      String topic = exchange.partition(0).topic();
      TopicInfo info = log.describe(List.of(topic)).get(topic);
      if (info == null) {
        throw new MillraceException(
            "The internal topic '"
                + topic
                + "' has been deleted. Start again, which creates it without the rows that it held");
      }
      streamId = info.id();
    }
    return streamId;
  }

  private static boolean isComplete(Node<?, ?> node) {
    return node instanceof OperatorNode<?, ?> operator
        ? operator.spec().isComplete()
        : node instanceof StepNode && node.parents().stream().allMatch(SinkOutlet::isComplete);
  }
}
