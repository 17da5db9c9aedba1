package io.millrace.internal.upgrade;

import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.operator.Outbox;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Plan;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Which operators keep a copy of which tables.
 *
 * <p>A table is only its changes: nothing can give its rows a second time. So a join, a {@code
 * groupBy} or any other operator that keeps a table's rows is right only if it has seen every
 * change since that table was empty. An operator on events has no such need: it begins when it is
 * deployed.
 */
public final class TableCopies {

  private TableCopies() {}

  /** The operator {@code keeper} needs all that {@code origin} has ever given. */
  public record Copy(OperatorNode<?, ?> keeper, Node<?, ?> origin) {
    /** Whether the rows are kept at a connector's destination, and not in the operator's state. */
    public boolean isAtDestination() {
      return isSink(keeper);
    }
  }

  /** Of each keeper's origins, the nearest comes first. */
  public static List<Copy> in(Plan plan) {
    List<Copy> copies = new ArrayList<>();
    for (Plan.PlannedOperator planned : plan.operators()) {
      OperatorNode<?, ?> keeper = planned.node();
      if (keeper.refolds() != null) {
        copies.add(new Copy(keeper, plan.operator(keeper.refolds()).node()));
      }
      for (Edge<?, ?> edge : keeper.inputs()) {
        above(edge.from()).stream()
            .filter(neededBy(keeper, edge))
            .forEach(origin -> copies.add(new Copy(keeper, origin)));
      }
    }
    return copies;
  }

  /** Whether its state decides which rows exist, so that another such operator has other rows. */
  static boolean makesRows(OperatorNode<?, ?> operator) {
    return !operator.spec().has(Trait.PASSES_RECORDS)
        && (operator.spec().has(Trait.AGGREGATES)
            || operator.spec().has(Trait.WINDOWED)
            || operator.refolds() != null
            || operator.inputs().stream().allMatch(edge -> edge.input().isTable())
            || belongsToQuery(operator));
  }

  private static Predicate<Node<?, ?>> neededBy(OperatorNode<?, ?> keeper, Edge<?, ?> edge) {
    if (keeper.spec().has(Trait.PASSES_RECORDS)) {
      return origin -> false;
    }
    if (isSink(keeper)) {
      boolean hasKeys = Outbox.takesKeys(edge.keyCodec());
      return origin ->
          hasKeys && origin instanceof OperatorNode<?, ?> operator && isTable(operator);
    }
    if (edge.input().isTable()) {
      return origin -> true;
    }
    // SQL passes a table's changes on as events, and reads its constant rows once, from a source.
    return origin ->
        belongsToQuery(keeper)
            && (origin instanceof OperatorNode<?, ?> operator
                ? belongsToQuery(operator) || operator.spec().has(Trait.GIVES_CHANGES)
                : origin instanceof SourceNode<?, ?> source && isBounded(source));
  }

  /** The sources and operators that a node's records come from as they are. */
  private static List<Node<?, ?>> above(Node<?, ?> node) {
    Set<Node<?, ?>> seen = new LinkedHashSet<>();
    Deque<Node<?, ?>> left = new ArrayDeque<>(List.of(node));
    while (!left.isEmpty()) {
      Node<?, ?> next = left.remove();
      if (seen.add(next)
          && !(next instanceof OperatorNode<?, ?> operator
              && !operator.spec().has(Trait.PASSES_RECORDS))) {
        left.addAll(next.parents());
      }
    }
    return seen.stream()
        .filter(found -> found instanceof OperatorNode || found instanceof SourceNode)
        .toList();
  }

  private static boolean isTable(OperatorNode<?, ?> operator) {
    return operator.spec().has(Trait.AGGREGATES)
        || operator.inputs().stream().allMatch(edge -> edge.input().isTable());
  }

  private static boolean isSink(OperatorNode<?, ?> operator) {
    return operator.inputs().stream().anyMatch(edge -> edge.input().isOutbound());
  }

  private static boolean isBounded(SourceNode<?, ?> source) {
    var connected = source.spec().connected();
    return connected != null && connected.connector().isBounded();
  }

  private static boolean belongsToQuery(OperatorNode<?, ?> operator) {
    return operator.spec().stored().stream()
        .anyMatch(codec -> Manifest.Stored.isOfQuery(codec.format()));
  }
}
