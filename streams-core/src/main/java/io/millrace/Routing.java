package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.Step;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Adds the steps at which streams meet and part. */
final class Routing {
  private record Judged<V>(@Nullable V value, boolean matched) {}

  private Routing() {}

  static <K, V> Flow<K, V> merge(Flow<K, V> flow, Flow<K, V> other) {
    Step<K, V, K, V> pass = (key, value, stamp, next) -> next.accept(key, value, stamp);
    Node<K, V> merged =
        flow.graph()
            .add(
                new StepNode<>(
                    "merge",
                    List.of(flow.node(), other.node()),
                    StepNode.Keeps.BOTH,
                    StepNode.Timing.PLAIN,
                    task -> pass));
    return new Flow<>(
        flow.graph(),
        merged,
        flow.keyCodec() != null ? flow.keyCodec() : other.keyCodec(),
        flow.valueCodec() != null ? flow.valueCodec() : other.valueCodec());
  }

  static <K, V> EventStream.Branches<K, V> branch(
      Flow<K, V> flow, BiPredicate<? super K, ? super V> predicate) {
    Flow<K, Judged<V>> judged =
        flow.step(
            "branch",
            StepNode.Keeps.BOTH,
            task ->
                (key, value, stamp, next) ->
                    next.accept(key, new Judged<>(value, predicate.test(key, value)), stamp));
    return new EventStream.Branches<>(side(flow, judged, true), side(flow, judged, false));
  }

  private static <K, V> EventStream<K, V> side(
      Flow<K, V> flow, Flow<K, Judged<V>> judged, boolean matched) {
    Step<K, Judged<V>, K, V> step =
        (key, verdict, stamp, next) -> {
          if (requireNonNull(verdict).matched() == matched) {
            next.accept(key, verdict.value(), stamp);
          }
        };
    return new EventStream<>(
        judged
            .step(matched ? "matched" : "rest", StepNode.Keeps.BOTH, task -> step)
            .withKeyCodec(flow.keyCodec())
            .withValueCodec(flow.valueCodec()));
  }
}
