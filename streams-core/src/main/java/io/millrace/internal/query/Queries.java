package io.millrace.internal.query;

import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.plan.Plan;
import io.millrace.query.StateView;
import io.millrace.query.TableView;
import io.millrace.query.WindowView;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Makes handles, and refuses by name what cannot be queried. The caller vouches for the types. */
public record Queries(Plan plan, QueryScope scope) {
  /** Marks an operator of a topology that is being built, or reports the mistake. */
  public static void allow(List<Node<?, ?>> nodes, String name, Consumer<String> mistakes) {
    try {
      readable(nodes, name).allowQueries();
    } catch (IllegalArgumentException e) {
      mistakes.accept("In allowQueries(...): " + e.getMessage());
    }
  }

  /** The rows of an operator's state, whether or not it allows queries. */
  @SuppressWarnings("unchecked")
  public static <V> Readout.Rows<V> rows(OperatorNode<?, ?> operator, String state) {
    if (readout(operator, state) instanceof Readout.Rows<?> rows) {
      return (Readout.Rows<V>) rows;
    }
    throw new IllegalArgumentException(
        operator.label() + " has windows. Read it with windows(...)");
  }

  public <K, V> TableView<K, V> table(String name, String state) {
    OperatorNode<?, ?> operator = allowed(name);
    return new TableHandle<>(operator, rows(operator, state), scope);
  }

  @SuppressWarnings("unchecked")
  public <K, V> WindowView<K, V> windows(String name) {
    OperatorNode<?, ?> operator = allowed(name);
    if (operator.spec().readouts().get(Readout.ONLY) instanceof Readout.Windowed<?> windows) {
      return new WindowHandle<>(operator, (Readout.Windowed<V>) windows, scope);
    }
    throw new IllegalArgumentException(
        operator.label() + " has no windows. Read it with table(...)");
  }

  public StateView<?, ?> view(String name) {
    return readout(allowed(name), Readout.ONLY) instanceof Readout.Windowed
        ? windows(name)
        : table(name, Readout.ONLY);
  }

  private OperatorNode<?, ?> allowed(String name) {
    OperatorNode<?, ?> operator = readable(plan.nodes(), name);
    if (!operator.allowsQueries()) {
      throw new IllegalArgumentException(
          "%s does not allow queries. Call allowQueries(\"%s\") on the topology's builder"
              .formatted(operator.label(), name));
    }
    return operator;
  }

  private static OperatorNode<?, ?> readable(List<Node<?, ?>> nodes, String name) {
    Map<String, OperatorNode<?, ?>> operators = new TreeMap<>();
    for (Node<?, ?> node : nodes) {
      if (node instanceof OperatorNode<?, ?> operator) {
        operators.put(operator.name(), operator);
      }
    }
    OperatorNode<?, ?> operator = operators.get(name);
    if (operator == null) {
      throw new IllegalArgumentException(
          "No operator is named '%s'. The names are %s".formatted(name, operators.keySet()));
    }
    requireReadouts(operator);
    return operator;
  }

  private static void requireReadouts(OperatorNode<?, ?> operator) {
    if (operator.spec().readouts().isEmpty()) {
      throw new IllegalArgumentException(
          operator.label()
              + " stores nothing that a query can read. Aggregates, joins of tables by key, fixed and session windows and a processor's value states do. For any other table, add keepRows(name) and query that");
    }
  }

  /** A processor with one value state needs no name for it. */
  private static Readout<?> readout(OperatorNode<?, ?> operator, String state) {
    requireReadouts(operator);
    Map<String, Readout<?>> all = operator.spec().readouts();
    Readout<?> readout =
        all.size() == 1 && state.equals(Readout.ONLY)
            ? all.values().iterator().next()
            : all.get(state);
    if (readout == null) {
      throw new IllegalArgumentException(
          operator.label()
              + (all.containsKey(Readout.ONLY)
                  ? " has no named states. Leave the state's name out"
                  : " has the value states " + all.keySet() + ". Name one of them"));
    }
    return readout;
  }
}
