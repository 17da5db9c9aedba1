package io.millrace.internal.plan;

import io.millrace.connect.Sink;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.graph.StepNode;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** A plan as text and as a Mermaid flowchart. */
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

  private static String caption(Node<?, ?> node) {
    if (node instanceof SinkNode<?, ?> sink) {
      return node.label()
          + (sink.sink() instanceof Sink.Kafka ? " (exactly once)" : " (at least once)");
    }
    if (node instanceof OperatorNode<?, ?> operator && !operator.spec().parameters().isEmpty()) {
      return node.label() + " (" + operator.spec().parameters() + ")";
    }
    if (node instanceof SourceNode<?, ?> source && source.spec().delay() != null) {
      return node.label() + " (event time, delay " + source.spec().delay() + ")";
    }
    return node.label();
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
