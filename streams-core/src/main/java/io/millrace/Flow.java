package io.millrace;

import io.millrace.connect.SinkConnector;
import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Graph;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Outbox;
import io.millrace.internal.operator.Step;
import io.millrace.state.Codec;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * A node and the codecs that have followed its types so far: what streams and tables are made of.
 */
record Flow<K, V>(
    Graph graph, Node<K, V> node, @Nullable Codec<K> keyCodec, @Nullable Codec<V> valueCodec) {
  Flow {
    if (node instanceof OperatorNode<K, V> operator) {
      operator.resultsHave(keyCodec, valueCodec);
    }
  }

  Flow<K, V> withKeyCodec(@Nullable Codec<K> codec) {
    return new Flow<>(graph, node, codec, valueCodec);
  }

  Flow<K, V> withValueCodec(@Nullable Codec<V> codec) {
    return new Flow<>(graph, node, keyCodec, codec);
  }

  /** A step whose results have unknown codecs. */
  <K2, V2> Flow<K2, V2> step(
      String kind, StepNode.Keeps keeps, Step.Factory<K, V, K2, V2> factory) {
    return step(kind, keeps, StepNode.Timing.PLAIN, factory);
  }

  <K2, V2> Flow<K2, V2> step(
      String kind,
      StepNode.Keeps keeps,
      StepNode.Timing timing,
      Step.Factory<K, V, K2, V2> factory) {
    return new Flow<>(
        graph,
        graph.add(new StepNode<>(kind + callSite(), List.of(node), keeps, timing, factory)),
        null,
        null);
  }

  /** A step that passes on records as they came, or leaves them out. */
  Flow<K, V> select(String kind, Step<K, V, K, V> step) {
    return select(kind, StepNode.Timing.PLAIN, step);
  }

  Flow<K, V> select(String kind, StepNode.Timing timing, Step<K, V, K, V> step) {
    return this.<K, V>step(kind, StepNode.Keeps.BOTH, timing, task -> step)
        .withKeyCodec(keyCodec)
        .withValueCodec(valueCodec);
  }

  /** A step that keeps each record's key. */
  <V2> Flow<K, V2> changeValues(String kind, Step<K, V, K, V2> step) {
    return this.<K, V2>step(kind, StepNode.Keeps.KEY, task -> step).withKeyCodec(keyCodec);
  }

  /** Maps values, and passes tombstones on without asking. */
  <V2> Flow<K, V2> mapValues(BiFunction<? super K, ? super V, ? extends V2> mapper) {
    return changeValues(
        "mapValues",
        (key, value, stamp, next) ->
            next.accept(key, value == null ? null : mapper.apply(key, value), stamp));
  }

  /**
   * Whether a key's records are brought together from several partitions, by a new key or a merge.
   */
  boolean mixesPartitions() {
    Node<?, ?> at = node;
    while (at instanceof StepNode<?, ?, ?, ?> step
        && step.keepsKey()
        && step.parents().size() == 1) {
      at = step.parents().get(0);
    }
    return at instanceof StepNode
        || (at instanceof SourceNode<?, ?> source
            && source.spec().connected() == null
            && source.spec().topics().size() != 1);
  }

  Codec<K> requireKeyCodec(String place) {
    return graph.requireKeyCodec(keyCodec, place);
  }

  Codec<V> requireValueCodec(String place) {
    return graph.requireValueCodec(valueCodec, place);
  }

  /** A stateful operator on this flow alone, whose results keep their keys. */
  <R> Flow<K, R> operator(
      String name,
      Codec<K> keys,
      Input<V> input,
      OperatorSpec<K, R> spec,
      @Nullable Codec<R> results) {
    return new Flow<>(
        graph,
        graph.add(new OperatorNode<>(name, spec, List.of(new Edge<>(node, keys, input)), keys)),
        keys,
        results);
  }

  void to(SinkSpec<K, V> sink) {
    if (sink instanceof SinkSpec.Connected<K, V> connected) {
      graph.add(new SinkNode<>(outbox(connected), sink));
      return;
    }
    SinkSpec<K, V> complete = sink;
    if (sink instanceof SinkSpec.Kafka<K, V> kafka && kafka.keyCodec() == null) {
      String place = SinkNode.label(sink);
      complete =
          new SinkSpec.Kafka<>(
              kafka.topic(), kafka.topicOf(), requireKeyCodec(place), requireValueCodec(place));
    }
    graph.add(new SinkNode<>(node, complete));
  }

  /** Where a connector's records wait. */
  private Node<K, V> outbox(SinkSpec.Connected<K, V> sink) {
    String place = SinkNode.label(sink);
    SinkConnector<K, V> connector = sink.connector();
    Codec<K> keys = connector.needsKeys() ? requireKeyCodec(place) : Outbox.noKeys(keyCodec);
    Codec<V> values = connector.valueCodec().orElseGet(() -> requireValueCodec(place));
    return operator(
            sink.name(),
            keys,
            Input.outbound(values),
            Outbox.<K, V>spec(connector.hasOneWriter()),
            values)
        .node();
  }

  /** A stateless step has no name, so errors point at the line that added it. */
  private static String callSite() {
    return StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
        .walk(
            frames ->
                frames
                    .filter(
                        frame ->
                            !frame.getDeclaringClass().getPackage().equals(Flow.class.getPackage()))
                    .findFirst())
        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
        .orElse("");
  }
}
