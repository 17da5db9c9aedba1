package io.millrace.internal.graph;

import java.util.List;

/** A stage of the topology that gives records of these types. Compared by identity. */
public sealed interface Node<K, V>
    permits SourceNode, GlobalNode, StepNode, OperatorNode, SinkNode {
  /** How errors and descriptions name it. */
  String label();

  List<? extends Node<?, ?>> parents();

  /** The name of the accessor that its records' keys were taken by; empty if that is unknown. */
  default String keyAccessor() {
    return "";
  }

  /** Whether its records come with a watermark that moves. */
  default boolean hasEventTime() {
    return parents().stream().allMatch(Node::hasEventTime);
  }
}
