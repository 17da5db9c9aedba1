package io.millrace;

import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.Aggregate;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.operator.UpdateState;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Adds the operators that fold each key's events into a table's row. */
final class KeyedFolds {
  private KeyedFolds() {}

  static <K, V, A, R> Table<K, R> aggregate(
      Flow<K, V> flow, String kind, String name, Aggregator<? super V, A, R> aggregator) {
    String label = OperatorNode.label(kind, name);
    Codec<K> keys = flow.requireKeyCodec(label);
    Input.Partials<V, A> partials =
        aggregator.canMerge() ? new Input.Partials<>(aggregator, time -> 0) : null;
    Input<V> input =
        partials == null
            ? Input.stream(flow.requireValueCodec(label), Input.Lateness.NEVER)
            : Input.folded(flow.valueCodec(), partials, Input.Lateness.NEVER);
    OperatorSpec<K, R> spec =
        new OperatorSpec<>(
            kind,
            "",
            List.of(aggregator.codec()),
            false,
            (context, out) -> new Aggregate<>(context, keys, input, partials, aggregator, out));
    Readout<R> rows =
        Readout.Rows.of(aggregator.codec(), aggregator::finish, aggregator.resultCodec());
    return new Table<>(
        flow.operator(
            name,
            keys,
            input,
            spec.readBy(rows).with(Trait.AGGREGATES, Trait.CAN_EXPIRE),
            aggregator.resultCodec()),
        Tables.history(name, flow, aggregator));
  }

  static <K, V, S> Table<K, S> updateState(
      Flow<K, V> flow,
      String name,
      Codec<S> stateCodec,
      BiFunction<List<V>, Optional<S>, Optional<S>> update) {
    String kind = "updateStateByKey";
    String label = OperatorNode.label(kind, name);
    Codec<K> keys = flow.requireKeyCodec(label);
    Input<V> input = Input.stream(flow.requireValueCodec(label), Input.Lateness.NEVER);
    OperatorSpec<K, S> spec =
        new OperatorSpec<>(
            kind,
            "",
            List.of(stateCodec),
            false,
            (context, out) ->
                new UpdateState<>(context, label, keys, input, stateCodec, update, out));
    return new Table<>(
        flow.operator(
            name,
            keys,
            input,
            spec.readBy(Readout.Rows.of(stateCodec)).with(Trait.AGGREGATES, Trait.CAN_EXPIRE),
            stateCodec),
        Tables.history(name, flow, stateCodec, update));
  }
}
