package io.millrace.internal.plan;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Trait;
import java.util.HashMap;
import java.util.Map;

/**
 * The part of a plan that leads to Kafka sinks of events, whose times a later application may go
 * by. A table's updates depend on when commits fall, so no window over them could be repeated.
 */
public final class EventPaths {
  private final Plan plan;

  /** For each node on a path, the most exchanges and calls that a record passes up to there. */
  private final Map<Node<?, ?>, Integer> exchanges = new HashMap<>();

  public EventPaths(Plan plan) {
    this.plan = plan;
    plan.nodes().stream().filter(EventPaths::isKafkaSinkOfEvents).forEach(this::visit);
  }

  public static boolean isKafkaSinkOfEvents(Node<?, ?> node) {
    return node instanceof SinkNode<?, ?> sink
        && sink.sink() instanceof SinkSpec.Kafka
        && givesEvents(node);
  }

  public boolean isEmpty() {
    return exchanges.isEmpty();
  }

  public boolean contains(Node<?, ?> node) {
    return exchanges.containsKey(node);
  }

  /** How often a record can pass through Kafka, also through topics that the plan reads back. */
  public int stages() {
    long readBack =
        plan.sources().stream()
            .map(Plan.PlannedSource::node)
            .filter(this::contains)
            .filter(plan::readsBack)
            .count();
    return (int) (1 + readBack) * (1 + exchanges.values().stream().reduce(0, Math::max));
  }

  private int visit(Node<?, ?> node) {
    Integer known = exchanges.get(node);
    if (known == null) {
      known = node.parents().stream().mapToInt(this::visit).max().orElse(0);
      if (node instanceof OperatorNode<?, ?> operator) {
        known += plan.operator(operator.name()).hasExchange() ? 1 : 0;
        known += operator.spec().has(Trait.CALLS) ? 1 : 0;
      }
      exchanges.put(node, known);
    }
    return known;
  }

  private static boolean givesEvents(Node<?, ?> node) {
    if (node instanceof SourceNode<?, ?> source) {
      return !source.isTable();
    }
    if (node instanceof OperatorNode<?, ?> operator) {
      OperatorSpec<?, ?> spec = operator.spec();
      return !spec.has(Trait.AGGREGATES)
          && !spec.has(Trait.UPDATES_WINDOWS)
          && !operator.inputs().stream().allMatch(edge -> edge.input().isTable());
    }
    return node.parents().stream().anyMatch(EventPaths::givesEvents);
  }
}
