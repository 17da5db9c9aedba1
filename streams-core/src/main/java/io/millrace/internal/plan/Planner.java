package io.millrace.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.plan.Plan.PlannedInput;
import io.millrace.internal.plan.Plan.PlannedOperator;
import io.millrace.internal.plan.Plan.PlannedSource;
import io.millrace.state.Codec;
import io.millrace.state.internal.ConvertingCodec;
import io.millrace.state.internal.OptionalCodec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns checked nodes into a {@link Plan}. */
public final class Planner {
  /**
   * What is known of a node's records.
   *
   * @param placedBy the key codec by which they are in the right task, if any
   * @param encodedBy the codec by which their source record's value is their encoding, if any
   */
  private record Facts(
      @Nullable Codec<?> placedBy,
      @Nullable Codec<?> encodedBy,
      Set<Integer> sources,
      Set<Integer> operators) {}

  private final List<SourceNode<?, ?>> sources = new ArrayList<>();
  private final List<OperatorNode<?, ?>> operators = new ArrayList<>();
  private final Map<Node<?, ?>, Facts> facts = new HashMap<>();

  private Planner() {}

  /**
   * Plans the nodes.
   *
   * @param keptExchanges inputs that keep their exchange although they need none, because an
   *     earlier topology may have left records in it
   */
  public static Plan plan(List<Node<?, ?>> nodes, Set<String> dropped, Set<String> keptExchanges) {
    Planner planner = new Planner();
    nodes.forEach(node -> planner.facts.put(node, planner.learn(node)));
    List<PlannedOperator> operators = planner.planOperators(keptExchanges);
    return new Plan(nodes, planner.planSources(operators), operators, dropped);
  }

  static String inputName(String operator, int number) {
    return operator + "/" + number;
  }

  private Facts learn(Node<?, ?> node) {
    if (node instanceof SourceNode<?, ?> source) {
      sources.add(source);
      Codec<?> values = source.spec().valueCodec();
      // User code could have changed a mutable value in passing.
      boolean bytesStay =
          values.isImmutable()
              && !(values instanceof OptionalCodec)
              && !ConvertingCodec.isIn(values);
      return new Facts(
          source.spec().alreadyPartitioned() ? source.spec().keyCodec() : null,
          bytesStay ? values : null,
          Set.of(sources.size() - 1),
          Set.of());
    }
    if (node instanceof OperatorNode<?, ?> operator) {
      operators.add(operator);
      return new Facts(operator.placedBy(), null, Set.of(), Set.of(operators.size() - 1));
    }
    List<Facts> above = node.parents().stream().map(this::factsOf).toList();
    StepNode<?, ?, ?, ?> step = node instanceof StepNode<?, ?, ?, ?> found ? found : null;
    return new Facts(
        step != null && step.keepsKey() ? agreed(above, Facts::placedBy) : null,
        step != null && step.keepsValue() ? agreed(above, Facts::encodedBy) : null,
        union(above.stream().map(Facts::sources)),
        union(above.stream().map(Facts::operators)));
  }

  private List<PlannedOperator> planOperators(Set<String> keptExchanges) {
    boolean[] tracked = withAllUpstream(OperatorSpec::usesTime);
    boolean[] clocked = withAllUpstream(OperatorSpec::usesClock);
    boolean[] loadsTable = new boolean[operators.size()];
    for (int index = operators.size() - 1; index >= 0; index--) {
      for (Edge<?, ?> edge : operators.get(index).inputs()) {
        if (loadsTable[index] || edge.input().awaitsLoad()) {
          factsOf(edge.from()).operators().forEach(above -> loadsTable[above] = true);
        }
      }
    }
    List<PlannedOperator> planned = new ArrayList<>();
    for (OperatorNode<?, ?> node : operators) {
      List<PlannedInput> inputs =
          IntStream.range(0, node.inputs().size())
              .mapToObj(
                  number -> planInput(node, number, keptExchanges, loadsTable[planned.size()]))
              .toList();
      Set<Integer> allSources =
          union(
              Stream.<Collection<Integer>>concat(
                  inputs.stream().map(PlannedInput::sources),
                  inputs.stream()
                      .flatMap(input -> input.operators().stream())
                      .map(above -> planned.get(above).sources())));
      planned.add(
          new PlannedOperator(
              planned.size(),
              node,
              inputs,
              tracked[planned.size()],
              clocked[planned.size()],
              feedsAny(planned.size(), clocked),
              allSources));
    }
    return List.copyOf(planned);
  }

  /** Marks the operators that have a need, and all that feed them. */
  private boolean[] withAllUpstream(Predicate<OperatorSpec<?, ?>> needs) {
    boolean[] marked = new boolean[operators.size()];
    for (int index = operators.size() - 1; index >= 0; index--) {
      marked[index] |= needs.test(operators.get(index).spec());
      if (marked[index]) {
        operators
            .get(index)
            .parents()
            .forEach(parent -> factsOf(parent).operators().forEach(above -> marked[above] = true));
      }
    }
    return marked;
  }

  private boolean feedsAny(int operator, boolean[] marked) {
    return IntStream.range(0, operators.size())
        .filter(index -> marked[index])
        .anyMatch(
            index ->
                operators.get(index).parents().stream()
                    .anyMatch(parent -> factsOf(parent).operators().contains(operator)));
  }

  private PlannedInput planInput(
      OperatorNode<?, ?> node, int number, Set<String> keptExchanges, boolean loadsTable) {
    Edge<?, ?> edge = node.inputs().get(number);
    Facts from = factsOf(edge.from());
    String name = inputName(node.name(), number);
    return new PlannedInput(
        name,
        number,
        edge,
        edge.input().isOutbound()
            || (!edge.input().startsTime()
                && (!edge.keyCodec().equals(from.placedBy()) || keptExchanges.contains(name))),
        from.encodedBy() != null && from.encodedBy().equals(edge.input().codec()),
        loadsTable || edge.input().awaitsLoad(),
        List.copyOf(from.sources()),
        List.copyOf(from.operators()));
  }

  private List<PlannedSource> planSources(List<PlannedOperator> planned) {
    int[] group = IntStream.range(0, sources.size()).toArray();
    Set<Integer> tracked = new HashSet<>();
    Set<Integer> clocked = new HashSet<>();
    for (PlannedOperator operator : planned) {
      if (operator.clocked()) {
        clocked.addAll(operator.sources());
      }
      if (operator.tracked()) {
        tracked.addAll(operator.sources());
        Set<Integer> joined =
            operator.sources().stream().map(source -> group[source]).collect(Collectors.toSet());
        int lowest = Collections.min(joined);
        Arrays.setAll(group, source -> joined.contains(group[source]) ? lowest : group[source]);
      }
    }
    return IntStream.range(0, sources.size())
        .mapToObj(
            index ->
                new PlannedSource(
                    index,
                    sources.get(index),
                    tracked.contains(index),
                    clocked.contains(index),
                    group[index]))
        .toList();
  }

  private Facts factsOf(Node<?, ?> node) {
    return requireNonNull(facts.get(node));
  }

  private static @Nullable Codec<?> agreed(
      List<Facts> all, Function<Facts, @Nullable Codec<?>> fact) {
    Codec<?> first = fact.apply(all.get(0));
    return all.stream().allMatch(other -> Objects.equals(first, fact.apply(other))) ? first : null;
  }

  private static Set<Integer> union(Stream<? extends Collection<Integer>> sets) {
    return sets.flatMap(Collection::stream).collect(Collectors.toCollection(TreeSet::new));
  }
}
