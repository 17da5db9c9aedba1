package io.millrace;

import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.FoldHistory;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.Input.Lateness;
import io.millrace.internal.operator.KeptRows;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Readout;
import io.millrace.internal.operator.Regroup;
import io.millrace.internal.operator.RowChanges;
import io.millrace.internal.operator.Trait;
import io.millrace.internal.operator.Upserts;
import io.millrace.joins.internal.Both;
import io.millrace.joins.internal.Owner;
import io.millrace.process.Change;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import io.millrace.windowing.Aggregator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Adds to the graph the operators that make tables. */
final class Tables {
  private Tables() {}

  static <K, V> Table<K, V> upserts(String name, Flow<K, V> updates) {
    return upserts(name, updates, "", (row, stamp) -> Owner.NO_VERSION);
  }

  static <K, V> Table<K, V> upserts(
      String name, Flow<K, V> updates, String parameters, Upserts.VersionOf<V> versionOf) {
    String label = OperatorNode.label("table", name);
    Codec<K> keys = updates.requireKeyCodec(label);
    Codec<V> values = updates.requireValueCodec(label);
    Input<V> input = Input.table(values);
    OperatorSpec<K, V> spec =
        new OperatorSpec<K, V>(
                "table",
                parameters,
                List.of(values),
                false,
                (context, out) -> new Upserts<>(context, keys, input, versionOf, out))
            .with(Trait.PASSES_RECORDS, Trait.CAN_EXPIRE, Trait.STORES_NO_VALUES);
    // An update that came too late to be the latest is still a version.
    return new Table<>(updates.operator(name, keys, input, spec, values), (join, place) -> updates);
  }

  static <K, V, A, R> History<K, R> history(
      String name, Flow<K, V> input, Aggregator<? super V, A, R> fold) {
    return history(
        name,
        input,
        new FoldHistory.Fold<V, A, R>(fold.codec(), fold::add, fold::finish),
        fold.resultCodec());
  }

  static <K, V, S> History<K, S> history(
      String name,
      Flow<K, V> input,
      Codec<S> states,
      BiFunction<List<V>, Optional<S>, Optional<S>> update) {
    BiFunction<@Nullable S, V, @Nullable S> add =
        (state, value) ->
            update
                .apply(new ArrayList<>(List.of(value)), Optional.ofNullable(state))
                .map(states::copy)
                .orElse(null);
    return history(name, input, new FoldHistory.Fold<>(states, add, states::copy), states);
  }

  static <K, V> Flow<K, V> keepRows(String name, Flow<K, V> rows) {
    String label = OperatorNode.label("keepRows", name);
    Codec<K> keys = rows.requireKeyCodec(label);
    Codec<V> values = rows.requireValueCodec(label);
    Input<V> input = Input.table(values);
    OperatorSpec<K, V> spec =
        new OperatorSpec<>(
            "keepRows",
            "",
            List.of(values),
            false,
            (context, out) -> new KeptRows<>(context, keys, input, out));
    return rows.operator(name, keys, input, spec.readBy(Readout.Rows.of(values)), values);
  }

  static <K, V> Flow<K, Change<V>> changes(String name, Flow<K, V> table) {
    String label = OperatorNode.label("changes", name);
    Codec<K> keys = table.requireKeyCodec(label);
    Codec<V> values = table.requireValueCodec(label);
    Input<V> input = Input.table(values);
    OperatorSpec<K, Change<V>> spec =
        new OperatorSpec<>(
            "changes",
            "",
            List.of(values),
            false,
            (context, out) -> new RowChanges<>(context, keys, input, out));
    return table.operator(name, keys, input, spec.with(Trait.GIVES_CHANGES), null);
  }

  /** Two operators: by the table's key, then by group. */
  static <K, V, G, A, R> Table<G, R> regroup(
      String name,
      Flow<K, V> table,
      BiFunction<? super K, ? super V, ? extends G> groupOf,
      String accessor,
      Codec<G> groups,
      Aggregator<? super V, A, R> aggregator) {
    String label = OperatorNode.label("groupBy", name);
    if (!aggregator.canRetract()) {
      table
          .graph()
          .mistake(
              label
                  + " cannot take a changed row out of its group. Give its aggregator withRetract(...)");
    }
    Codec<K> keys = table.requireKeyCodec(label);
    Codec<V> values = table.requireValueCodec(label);
    Input<V> rows = Input.table(values);
    BiFunction<K, V, @Nullable Key> encoded = encoded(groupOf, groups);
    OperatorSpec<G, Both<V, V>> split =
        new OperatorSpec<>(
            "groupBy rows",
            "",
            List.of(groups, values),
            false,
            (context, out) -> new Regroup.Split<>(context, keys, rows, encoded, groups, out));
    OperatorNode<G, Both<V, V>> splitting =
        new OperatorNode<>(
            name + "-rows", split, List.of(new Edge<>(table.node(), keys, rows)), null);
    splitting.takeKeysBy(accessor);
    table.graph().add(splitting);
    Input<Both<V, V>> changes = Input.table(Both.codec(values, values));
    OperatorSpec<G, R> fold =
        new OperatorSpec<>(
            "groupBy",
            "",
            List.of(aggregator.codec()),
            false,
            (context, out) -> new Regroup.Fold<>(context, groups, changes, aggregator, out));
    return new Table<>(
        new Flow<>(table.graph(), splitting, groups, null)
            .operator(
                name,
                groups,
                changes,
                fold.readBy(Regroup.Fold.readout(aggregator)),
                aggregator.resultCodec()));
  }

  /** A function that gives another key for a row, or null, with that key encoded. */
  static <K, V, F> BiFunction<K, V, @Nullable Key> encoded(
      BiFunction<? super K, ? super V, ? extends F> keyOf, Codec<F> codec) {
    return (key, row) -> {
      F other = keyOf.apply(key, row);
      return other == null ? null : Key.of(codec.encode(other));
    };
  }

  private static <K, V, S, R> History<K, R> history(
      String aggregate,
      Flow<K, V> records,
      FoldHistory.Fold<V, S, R> fold,
      @Nullable Codec<R> results) {
    return (join, label) -> {
      Codec<K> keys = records.requireKeyCodec(label);
      Codec<V> values = records.requireValueCodec(label + ", on the input of its aggregate,");
      Input<V> input = Input.stream(values, Lateness.NEVER);
      OperatorSpec<K, R> spec =
          new OperatorSpec<>(
              "as-of versions",
              "",
              List.of(values, fold.states()),
              true,
              (context, out) -> new FoldHistory<>(context, keys, input, fold, out));
      Flow<K, R> versions = records.operator(join + "-versions", keys, input, spec, results);
      ((OperatorNode<K, R>) versions.node()).refold(aggregate);
      return versions;
    };
  }
}
