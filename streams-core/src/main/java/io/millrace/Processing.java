package io.millrace;

import io.millrace.internal.graph.Graph;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.CustomLogic;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.StateOfKeys;
import io.millrace.internal.operator.Trait;
import io.millrace.process.KeyedState;
import io.millrace.process.Processor;
import io.millrace.process.SideOutput;
import io.millrace.state.Codec;
import io.millrace.state.internal.ConvertingCodec;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** Adds a processor to a topology. */
final class Processing {
  private Processing() {}

  static <K, V, R> Processed<K, R> process(
      Flow<K, V> flow,
      String name,
      Codec<R> results,
      Processor<K, V, R> processor,
      List<KeyedState<?>> declared) {
    String label = OperatorNode.label("process", name);
    List<KeyedState<?>> states =
        declared.stream().sorted(Comparator.comparing(KeyedState::name)).toList();
    check(flow, label, states);
    Codec<K> keys = flow.requireKeyCodec(label);
    Input<V> input = Input.stream(flow.requireValueCodec(label), Input.Lateness.NEVER);
    Set<SideOutput<?>> sidesRead = new HashSet<>();
    var setup = new CustomLogic.Setup<>(keys, input, processor, states, sidesRead, timing(flow));
    OperatorSpec<K, Object> spec =
        new OperatorSpec<K, Object>(
                "process",
                states.stream().map(Processing::describe).collect(Collectors.joining(", ")),
                states.stream().flatMap(state -> state.codecs().stream()).toList(),
                flow.node().hasEventTime(),
                (context, out) -> new CustomLogic<>(context, setup, out))
            .readBy(StateOfKeys.readouts(states))
            .with(Trait.USES_CLOCK)
            .withStoredKeys(placesOfMapKeys(states));
    return new Processed<>(flow.operator(name, keys, input, spec, null), results, sidesRead);
  }

  private static void check(Flow<?, ?> flow, String label, List<KeyedState<?>> states) {
    Graph graph = flow.graph();
    if (states.size() > CustomLogic.MAX_STATES) {
      graph.mistake(
          label
              + " has more than "
              + CustomLogic.MAX_STATES
              + " states. Put several in one map state");
    }
    Set<String> names = new HashSet<>();
    for (KeyedState<?> state : states) {
      String place = "The state '" + state.name() + "' of " + label;
      if (!names.add(state.name())) {
        graph.mistake(place + " is declared twice. Give each state its own name");
      }
      if (state.kind() == KeyedState.Kind.MAP && ConvertingCodec.isIn(state.codecs().get(0))) {
        graph.mistake(
            place + " has a key codec with convertedFrom(...), but keys cannot be converted");
      }
      state.timeToLive().ifPresent(time -> Expiration.ttlMillis(flow, place, time));
    }
  }

  private static Set<Integer> placesOfMapKeys(List<KeyedState<?>> states) {
    Set<Integer> places = new HashSet<>();
    int place = 0;
    for (KeyedState<?> state : states) {
      if (state.kind() == KeyedState.Kind.MAP) {
        places.add(place);
      }
      place += state.codecs().size();
    }
    return places;
  }

  private static String describe(KeyedState<?> state) {
    return "%s '%s'%s"
        .formatted(
            state.kind().name().toLowerCase(Locale.ROOT),
            state.name(),
            state.timeToLive().isPresent() ? " with a time to live" : "");
  }

  private static CustomLogic.Timing timing(Flow<?, ?> input) {
    Node<?, ?> maker = input.node();
    while (maker instanceof StepNode<?, ?, ?, ?> step
        && step.keepsKey()
        && step.timing() != StepNode.Timing.POSTPONES
        && step.parents().size() == 1) {
      maker = step.parents().get(0);
    }
    if (maker instanceof OperatorNode<?, ?> operator && operator.spec().has(Trait.ORDERS_BY_TIME)) {
      return CustomLogic.Timing.ORDERED;
    }
    if (!input.node().hasEventTime()) {
      return CustomLogic.Timing.NONE;
    }
    return input.mixesPartitions() ? CustomLogic.Timing.MIXED : CustomLogic.Timing.EVENT_TIME;
  }
}
