package io.millrace.internal.plan;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.operator.Trait;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * A checked topology, with what the runtime needs to know of it worked out. Sources and operators
 * are numbered in order, upstream first.
 *
 * @param dropped the operators of earlier versions whose state may be left behind
 */
public record Plan(
    List<Node<?, ?>> nodes,
    List<PlannedSource> sources,
    List<PlannedOperator> operators,
    Set<String> dropped) {
  /**
   * A source.
   *
   * @param tracked whether some operator depends on its watermark
   * @param clocked whether some operator depends on its write time
   * @param paceGroup equal for sources whose watermarks meet, which must not run far apart
   */
  public record PlannedSource(
      int index, SourceNode<?, ?> node, boolean tracked, boolean clocked, int paceGroup) {
    public String name() {
      return node.spec().name();
    }

    /** Whether results depend on its records' event times or write times. */
    public boolean usesTime() {
      return clocked || (tracked && node.hasEventTime());
    }
  }

  /**
   * A stateful operator.
   *
   * @param tracked whether it, or an operator after it, uses time
   * @param clocked whether it, or an operator after it, uses write time
   * @param feedsClock whether an operator after it does
   * @param sources all the sources that it depends on
   */
  public record PlannedOperator(
      int index,
      OperatorNode<?, ?> node,
      List<PlannedInput> inputs,
      boolean tracked,
      boolean clocked,
      boolean feedsClock,
      Set<Integer> sources) {
    public String name() {
      return node.name();
    }

    public boolean hasExchange() {
      return inputs.stream().anyMatch(PlannedInput::exchanged);
    }
  }

  /**
   * One input of an operator.
   *
   * @param name the operator's name and the input's number
   * @param exchanged false where keys are known to be in the right task already
   * @param keepsSourceBytes whether the source record's value is this value's encoding
   * @param awaitsLoad whether it is promised nothing until its sources have been read to where they
   *     ended at the start
   * @param sources the sources that feed it through stateless steps alone
   * @param operators the operators that do
   */
  public record PlannedInput(
      String name,
      int number,
      Edge<?, ?> edge,
      boolean exchanged,
      boolean keepsSourceBytes,
      boolean awaitsLoad,
      List<Integer> sources,
      List<Integer> operators) {}

  public PlannedOperator operator(String name) {
    return operators.stream().filter(each -> each.name().equals(name)).findAny().orElseThrow();
  }

  /** Whether another operator takes this one's results in the same task and commit, always. */
  public boolean feedsWithoutExchange(PlannedOperator operator) {
    return operators.stream()
        .flatMap(other -> other.inputs().stream())
        .anyMatch(input -> !input.exchanged() && input.operators().contains(operator.index()));
  }

  /** Whether all its sources end, and it with them. */
  public boolean isBounded() {
    return sources.stream()
        .map(source -> source.node().spec().connected())
        .allMatch(source -> source != null && source.connector().isBounded());
  }

  public boolean readsKafka() {
    return sources.stream().anyMatch(source -> source.node().spec().connected() == null);
  }

  public boolean tracksTime() {
    return sources.stream().anyMatch(PlannedSource::tracked);
  }

  public boolean usesClock() {
    return sources.stream().anyMatch(PlannedSource::clocked);
  }

  public boolean makesCalls() {
    for (PlannedOperator operator : operators) {
      if (operator.node().spec().has(Trait.CALLS)) {
        return true;
      }
    }
    return false;
  }

  /** Whether records may wait in state, where an earlier release would overlook them. */
  public boolean holdsRecords() {
    return usesClock() || makesCalls();
  }

  public List<GlobalNode<?, ?>> globalTables() {
    return nodes.stream()
        .filter(GlobalNode.class::isInstance)
        .<GlobalNode<?, ?>>map(node -> (GlobalNode<?, ?>) node)
        .toList();
  }

  /** Whether the source reads a topic that one of the sinks writes to. */
  public boolean readsBack(SourceNode<?, ?> source) {
    return sinkTopics().stream().anyMatch(source.spec()::reads);
  }

  /** The fixed topics that sinks write to. */
  public Set<String> sinkTopics() {
    Set<String> topics = new TreeSet<>();
    for (Node<?, ?> node : nodes) {
      if (node instanceof SinkNode<?, ?> sink
          && sink.sink() instanceof SinkSpec.Kafka<?, ?> kafka
          && kafka.topic() != null) {
        topics.add(kafka.topic());
      }
    }
    return topics;
  }
}
