package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.MapAsync;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Trait;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Adds {@code mapAsync} to a topology. */
final class AsyncCalls {
  private AsyncCalls() {}

  static <K, V, R> Flow<K, R> map(
      Flow<K, V> flow,
      String name,
      Async limits,
      BiFunction<? super K, ? super V, ? extends CompletionStage<? extends R>> call,
      Async.@Nullable Fallback<? super K, ? super V, ? extends R> fallback) {
    String label = OperatorNode.label("mapAsync", name);
    Codec<K> keys = flow.requireKeyCodec(label);
    Codec<V> values = flow.requireValueCodec(label);
    Input<V> input = Input.stream(values, Input.Lateness.NEVER);
    MapAsync.Spec<K, V, R> shared =
        new MapAsync.Spec<>(label, keys, values, input, requireNonNull(limits), call, fallback);
    OperatorSpec<K, R> spec =
        new OperatorSpec<>(
            "mapAsync",
            "",
            List.of(values),
            false,
            (context, out) -> new MapAsync<>(context, shared, out));
    return flow.operator(name, keys, input, spec.with(Trait.PASSES_RECORDS, Trait.CALLS), null);
  }
}
