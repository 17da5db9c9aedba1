package io.millrace.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.SourceConnector;
import io.millrace.connect.internal.SinkSpec;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.graph.GlobalNode;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.status.Stage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A plan as text, as a Mermaid flowchart and as a graph. */
public final class Drawing {
  private final Plan plan;
  private final Map<Node<?, ?>, Integer> numbers = new HashMap<>();

  public Drawing(Plan plan) {
    this.plan = plan;
    plan.nodes().forEach(node -> numbers.put(node, numbers.size() + 1));
  }

  public String text() {
    StringBuilder out = new StringBuilder();
    for (Node<?, ?> node : plan.nodes()) {
      out.append(numbers.get(node)).append(". ").append(caption(node));
      for (int i = 0; i < node.parents().size(); i++) {
        out.append(i == 0 ? " <- " : ", ")
            .append(numbers.get(node.parents().get(i)))
            .append(isExchanged(node, i) ? " by exchange" : "");
      }
      out.append('\n');
    }
    return out.toString();
  }

  public String mermaid() {
    StringBuilder out = new StringBuilder("flowchart TD\n");
    for (Node<?, ?> node : plan.nodes()) {
      String shape =
          node instanceof OperatorNode
              ? "[(\"%s\")]"
              : node instanceof StepNode ? "[\"%s\"]" : "([\"%s\"])";
      out.append("  n")
          .append(numbers.get(node))
          .append(shape.formatted(escape(caption(node))))
          .append('\n');
      for (int i = 0; i < node.parents().size(); i++) {
        out.append(
            "  n%d %s n%d\n"
                .formatted(
                    numbers.get(node.parents().get(i)),
                    isExchanged(node, i) ? "-. exchange .->" : "-->",
                    numbers.get(node)));
      }
    }
    return out.toString();
  }

  public List<Stage> stages() {
    return plan.nodes().stream().map(this::stage).toList();
  }

  private Stage stage(Node<?, ?> node) {
    Stage.Kind kind = Stage.Kind.STEP;
    String name = node.label();
    if (node instanceof SourceNode<?, ?> source) {
      kind = Stage.Kind.SOURCE;
      name = nameOf(source.spec());
    } else if (node instanceof GlobalNode<?, ?> table) {
      kind = Stage.Kind.GLOBAL_TABLE;
      name = nameOf(table.spec());
    } else if (node instanceof OperatorNode<?, ?> operator) {
      kind = Stage.Kind.OPERATOR;
      name = operator.name();
    } else if (node instanceof SinkNode<?, ?> sink) {
      kind = Stage.Kind.SINK;
      name =
          sink.sink() instanceof SinkSpec.Connected<?, ?> to
              ? to.name()
              : name.replaceFirst("^sink ", "");
    }
    List<Stage.Edge> inputs =
        IntStream.range(0, node.parents().size())
            .mapToObj(i -> new Stage.Edge(id(node.parents().get(i)), isExchanged(node, i)))
            .toList();
    return new Stage(id(node), kind, name, node.label(), detail(node), inputs);
  }

  /** Without the quotes that errors put around a connector's. */
  private static String nameOf(SourceSpec<?, ?> source) {
    return source.connected() == null ? source.name() : source.connected().name();
  }

  private int id(Node<?, ?> node) {
    return requireNonNull(numbers.get(node));
  }

  private static String caption(Node<?, ?> node) {
    return node.label() + (detail(node).isEmpty() ? "" : " (" + detail(node) + ")");
  }

  private static String detail(Node<?, ?> node) {
    if (node instanceof SinkNode<?, ?> sink) {
      if (sink.sink() instanceof SinkSpec.Connected<?, ?> to) {
        return to.connector().description() + ", " + to.connector().guarantee();
      }
      return sink.sink() instanceof SinkSpec.Kafka ? "exactly once" : "at least once";
    }
    if (node instanceof SourceNode<?, ?> source) {
      return detail(source.spec());
    }
    if (node instanceof GlobalNode<?, ?> table && table.spec().connected() != null) {
      return table.spec().connected().connector().description();
    }
    return node instanceof OperatorNode<?, ?> operator ? operator.spec().parameters() : "";
  }

  private static String detail(SourceSpec<?, ?> source) {
    List<String> parts = new ArrayList<>();
    if (source.connected() != null) {
      SourceConnector<?, ?, ?> connector = source.connected().connector();
      parts.add(
          connector.description()
              + (connector.isBounded() ? ", bounded, " : ", ")
              + connector.guarantee());
    }
    if (source.delay() != null) {
      parts.add("event time, delay " + source.delay());
    }
    return String.join(", ", parts);
  }

  private boolean isExchanged(Node<?, ?> node, int input) {
    return plan.operators().stream()
        .anyMatch(
            operator -> operator.node().equals(node) && operator.inputs().get(input).exchanged());
  }

  /** A pattern may hold anything, and Mermaid reads quotes, HTML and Markdown in a label. */
  private static String escape(String text) {
    return text.codePoints()
        .mapToObj(
            c ->
                Character.isLetterOrDigit(c) || " .,-_'():/".indexOf(c) >= 0
                    ? Character.toString(c)
                    : "#" + c + ";")
        .collect(Collectors.joining());
  }
}
