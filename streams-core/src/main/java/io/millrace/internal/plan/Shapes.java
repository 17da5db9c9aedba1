package io.millrace.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Node;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.state.Codec;
import io.millrace.state.internal.CodecShape;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The {@link CodecShape}s of what one operator stores, each in the order of its formats.
 *
 * @param keys of its inputs' keys, and then of the keys within its state
 * @param keyAccessors for each input, the accessor that its keys are taken by, or else empty
 */
public record Shapes(
    List<CodecShape> keys,
    List<String> keyAccessors,
    List<CodecShape> values,
    List<CodecShape> exchanges) {
  /** How the parameters of {@code process} begin each of its states. */
  private static final Pattern STATE = Pattern.compile("(?:^|, )(value|list|map) '");

  public Shapes {
    keys = List.copyOf(keys);
    keyAccessors = List.copyOf(keyAccessors);
    values = List.copyOf(values);
    exchanges = List.copyOf(exchanges);
  }

  static Shapes of(Plan.PlannedOperator operator) {
    OperatorSpec<?, ?> spec = operator.node().spec();
    List<CodecShape> keys = new ArrayList<>();
    operator.node().inputs().stream().map(Edge::keyCodec).map(CodecShape::of).forEach(keys::add);
    List<CodecShape> values = new ArrayList<>();
    List<Integer> keysInState = keysInState(spec);
    // A table keeps where each key's update came from, and not its value.
    for (int i = 0; i < spec.stored().size() && !spec.kind().equals("table"); i++) {
      (keysInState.contains(i) ? keys : values).add(CodecShape.of(spec.stored().get(i)));
    }
    return new Shapes(
        keys,
        operator.node().parents().stream().map(Node::keyAccessor).toList(),
        values,
        operator.inputs().stream().map(Shapes::exchanged).toList());
  }

  boolean tellAnything() {
    return keyAccessors.stream().anyMatch(name -> !name.isEmpty())
        || Stream.of(keys, values, exchanges)
            .flatMap(List::stream)
            .anyMatch(shape -> !shape.equals(CodecShape.UNKNOWN));
  }

  /** The places of the stored codecs whose bytes are compared. */
  private static List<Integer> keysInState(OperatorSpec<?, ?> spec) {
    if (spec.kind().equals("deduplicate")) {
      return List.of(0);
    }
    List<Integer> places = new ArrayList<>();
    int place = 0;
    for (var state = STATE.matcher(spec.parameters()); state.find(); place++) {
      if (state.group(1).equals("map")) {
        places.add(place++);
      }
    }
    return places;
  }

  /** A source's own bytes are read as that source reads them, whichever version passed them on. */
  private static CodecShape exchanged(Plan.PlannedInput planned) {
    Input<?> input = planned.edge().input();
    Input.Partials<?, ?> partials = input.partials();
    if (!planned.exchanged() || (partials == null && planned.keepsSourceBytes())) {
      return CodecShape.UNKNOWN;
    }
    Codec<?> codec = partials != null ? partials.aggregator().codec() : input.codec();
    return CodecShape.of(requireNonNull(codec));
  }
}
