package io.millrace.internal.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Node;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Trait;
import io.millrace.state.Codec;
import io.millrace.state.internal.CodecShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The {@link CodecShape}s of what one operator stores, each in the order of its formats.
 *
 * @param keys of its inputs' keys, and then of the keys within its state
 * @param keyAccessors for each input, the accessor that its keys are taken by, or else empty
 * @param assumption what else its state depends on, or empty
 */
public record Shapes(
    List<CodecShape> keys,
    List<String> keyAccessors,
    List<CodecShape> values,
    List<CodecShape> exchanges,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) String assumption) {
  public Shapes {
    keys = List.copyOf(keys);
    keyAccessors = List.copyOf(keyAccessors);
    values = List.copyOf(values);
    exchanges = List.copyOf(exchanges);
    assumption = Objects.requireNonNullElse(assumption, "");
  }

  static Shapes of(Plan.PlannedOperator operator) {
    OperatorSpec<?, ?> spec = operator.node().spec();
    List<CodecShape> keys = new ArrayList<>();
    operator.node().inputs().stream().map(Edge::keyCodec).map(CodecShape::of).forEach(keys::add);
    List<CodecShape> values = new ArrayList<>();

    for (int i = 0; i < spec.stored().size() && !spec.has(Trait.STORES_NO_VALUES); i++) {
      (spec.storedKeys().contains(i) ? keys : values).add(CodecShape.of(spec.stored().get(i)));
    }
    return new Shapes(
        keys,
        operator.node().parents().stream().map(Node::keyAccessor).toList(),
        values,
        operator.inputs().stream().map(input -> exchanged(input, spec.usesClock())).toList(),
        operator.node().assumption());
  }

  boolean tellAnything() {
    return !assumption.isEmpty()
        || keyAccessors.stream().anyMatch(name -> !name.isEmpty())
        || Stream.of(keys, values, exchanges)
            .flatMap(List::stream)
            .anyMatch(shape -> !shape.equals(CodecShape.UNKNOWN));
  }

  /** A source's own bytes are read as that source reads them, whichever version passed them on. */
  private static CodecShape exchanged(Plan.PlannedInput planned, boolean mayWait) {
    Input<?> input = planned.edge().input();
    Input.Partials<?, ?> partials = input.partials();
    if (!(planned.exchanged() || mayWait) || (partials == null && planned.keepsSourceBytes())) {
      return CodecShape.UNKNOWN;
    }
    Codec<?> codec = partials != null ? partials.aggregator().codec() : input.codec();
    return codec == null ? CodecShape.UNKNOWN : CodecShape.of(codec);
  }
}
