package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.graph.Edge;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.ForeignKeyJoin;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.Input.Lateness;
import io.millrace.internal.operator.Join;
import io.millrace.internal.operator.OperatorSpec;
import io.millrace.internal.operator.Step;
import io.millrace.internal.operator.StreamJoin;
import io.millrace.internal.operator.StreamTableJoin;
import io.millrace.internal.operator.TableJoin;
import io.millrace.internal.operator.Trait;
import io.millrace.joins.Within;
import io.millrace.joins.internal.Bounds;
import io.millrace.joins.internal.JoinKind;
import io.millrace.joins.internal.Reference;
import io.millrace.joins.internal.Subscription;
import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The kind of a join and its function. Adds the operators for each sort of inputs to the graph. */
record Joining<L, R, O>(JoinKind kind, Join.Joiner<L, R, O> joiner) {
  static <L, R, O> Joining<L, R, O> inner(BiFunction<? super L, ? super R, ? extends O> joiner) {
    return new Joining<>(JoinKind.INNER, joiner::apply);
  }

  static <L, R, O> Joining<L, R, O> left(BiFunction<? super L, Optional<R>, ? extends O> joiner) {
    return new Joining<>(JoinKind.LEFT, (l, r) -> joiner.apply(l, Optional.ofNullable(r)));
  }

  static <L, R, O> Joining<L, R, O> right(BiFunction<Optional<L>, ? super R, ? extends O> joiner) {
    return new Joining<>(JoinKind.RIGHT, (l, r) -> joiner.apply(Optional.ofNullable(l), r));
  }

  static <L, R, O> Joining<L, R, O> outer(
      BiFunction<Optional<L>, Optional<R>, ? extends O> joiner) {
    return new Joining<>(
        JoinKind.OUTER, (l, r) -> joiner.apply(Optional.ofNullable(l), Optional.ofNullable(r)));
  }

  /** A semi or anti join. It needs only the partners' keys and times, and so no codec for more. */
  static <K, L, R> EventStream<K, L> sift(
      JoinKind kind, String name, Flow<K, L> left, Flow<K, R> right, Within within) {
    Flow<K, Boolean> marks = right.mapValues((key, value) -> true).withValueCodec(Codec.booleans());
    EventStream<K, L> kept =
        new Joining<L, Boolean, L>(kind, (l, r) -> l).streams(name, left, marks, within);
    return new EventStream<>(kept.flow.withValueCodec(left.valueCodec()));
  }

  <K> EventStream<K, O> streams(String name, Flow<K, L> left, Flow<K, R> right, Within within) {
    String method = method("");
    String label = OperatorNode.label(method, name);
    if (!left.node().hasEventTime() || !right.node().hasEventTime()) {
      left.graph()
          .mistake(
              label
                  + " would keep its records for ever, because "
                  + (left.node().hasEventTime() ? "its right" : "its left")
                  + " input has no event time. Add eventTime(...) to that input's sources");
    }
    Bounds bounds = Bounds.of(within);
    Join<K, L, R, O> join =
        new Join<>(
            kind,
            keyCodec(left, right, label),
            Input.stream(left.requireValueCodec(label + ", on its left,"), Lateness.IF_OLDER),
            Input.stream(right.requireValueCodec(label + ", on its right,"), Lateness.IF_OLDER),
            joiner);
    return new EventStream<>(
        add(
            name,
            left,
            right,
            join,
            spec(
                method,
                bounds.toString(),
                join,
                true,
                (context, out) -> new StreamJoin<>(context, join, bounds, out))));
  }

  <K> EventStream<K, O> latest(String name, Flow<K, L> events, Table<K, R> table) {
    return lookUp(method("Latest"), name, events, table.flow, false);
  }

  <K> EventStream<K, O> asOf(String name, Flow<K, L> events, Table<K, R> table) {
    String method = method("AsOf");
    String label = OperatorNode.label(method, name);
    Flow<K, R> versions = table.history.versions(name, label);
    if (!events.node().hasEventTime() || !versions.node().hasEventTime()) {
      events
          .graph()
          .mistake(
              label
                  + " needs event time, and its "
                  + (events.node().hasEventTime() ? "table" : "stream")
                  + " has none. Add eventTime(...) to that input's sources");
    }
    return lookUp(method, name, events, versions, true);
  }

  <K> Table<K, O> tables(String name, Flow<K, L> left, Flow<K, R> right) {
    String method = "table " + method("");
    Join<K, L, R, O> join = ofTables(OperatorNode.label(method, name), left, right, right);
    return new Table<>(
        add(
            name,
            left,
            right,
            join,
            spec(method, "", join, false, (context, out) -> new TableJoin<>(context, join, out))
                .readBy(TableJoin.readout(join))));
  }

  /** Three operators: by left key, by foreign key, and by left key again. */
  <K, F> Table<K, O> foreignKey(
      String name,
      Flow<K, L> left,
      Flow<F, R> right,
      BiFunction<? super K, ? super L, ? extends F> foreignKeyOf) {
    String method = "foreign-key " + method("");
    String label = OperatorNode.label(method, name);
    Join<K, L, R, O> join = ofTables(label, left, left, right);
    Codec<K> keys = join.keys();
    Codec<F> foreignKeys = right.requireKeyCodec(label + ", on its right,");
    BiFunction<K, L, @Nullable Key> encoded = Tables.encoded(foreignKeyOf, foreignKeys);

    Flow<K, ForeignKeyJoin.Message<L>> messages =
        left.operator(
            name + "-references",
            keys,
            join.left(),
            new OperatorSpec<>(
                "foreign-key references",
                "",
                List.of(foreignKeys),
                false,
                (context, out) ->
                    new ForeignKeyJoin.Subscribe<>(context, keys, join.left(), encoded, out)),
            null);
    Flow<K, Reference<L>> rows =
        messages.changeValues(
            "left rows",
            (key, message, stamp, next) -> {
              if (requireNonNull(message).row() != null) {
                next.accept(key, message.row(), stamp);
              }
            });
    Step<K, ForeignKeyJoin.Message<L>, byte[], Subscription> address =
        (key, message, stamp, next) -> {
          Key to = requireNonNull(message).to();
          if (to != null) {
            next.accept(to.bytes(), message.subscription(), stamp);
          }
        };
    Flow<byte[], Subscription> subscriptions =
        messages.step("subscriptions", StepNode.Keeps.NOTHING, task -> address);

    // These are inputs of tables, so that nothing between the three is ever late.
    Input<Subscription> asked = Input.table(Subscription.CODEC);
    Input<Reference<L>> lefts = Input.table(Reference.codec(join.lefts()));
    Input<Reference<R>> answers = Input.table(Reference.codec(join.rights()));
    Node<K, Reference<R>> answering =
        left.graph()
            .add(
                new OperatorNode<K, Reference<R>>(
                    name + "-answers",
                    new OperatorSpec<>(
                        "foreign-key answers",
                        "",
                        List.of(keys, join.rights()),
                        false,
                        (context, out) ->
                            new ForeignKeyJoin.Answer<>(context, keys, asked, join.right(), out)),
                    List.of(
                        new Edge<>(subscriptions.node(), Codec.bytes(), asked),
                        new Edge<>(right.node(), foreignKeys, join.right())),
                    null));
    Node<K, O> resolving =
        left.graph()
            .add(
                new OperatorNode<>(
                    name,
                    spec(
                        method,
                        "",
                        join,
                        false,
                        (context, out) ->
                            new ForeignKeyJoin.Resolve<>(context, join, lefts, answers, out)),
                    List.of(
                        new Edge<>(rows.node(), keys, lefts), new Edge<>(answering, keys, answers)),
                    keys));
    return new Table<>(new Flow<>(left.graph(), resolving, keys, null));
  }

  private <K> EventStream<K, O> lookUp(
      String method, String name, Flow<K, L> events, Flow<K, R> rows, boolean asOf) {
    String label = OperatorNode.label(method, name);
    Codec<R> rowCodec = rows.requireValueCodec(label + ", on its table,");
    Join<K, L, R, O> join =
        new Join<>(
            kind,
            keyCodec(rows, events, label),
            Input.stream(
                events.requireValueCodec(label + ", on its stream,"),
                asOf ? Lateness.IF_OLDER : Lateness.NEVER),
            asOf ? Input.table(rowCodec) : Input.loadedTable(rowCodec),
            joiner);
    // Even the latest rows need a watermark, to know that the table has loaded, and after a restart
    // they need write time, to know that it has caught up.
    OperatorSpec<K, O> spec =
        spec(
            method,
            "",
            join,
            true,
            (context, out) -> new StreamTableJoin<>(context, join, asOf, out));
    return new EventStream<>(add(name, events, rows, join, spec.withIf(!asOf, Trait.USES_CLOCK)));
  }

  private <K> Join<K, L, R, O> ofTables(
      String label, Flow<K, L> left, Flow<K, ?> sameKeys, Flow<?, R> right) {
    return new Join<>(
        kind,
        keyCodec(left, sameKeys, label),
        Input.table(left.requireValueCodec(label + ", on its left,")),
        Input.table(right.requireValueCodec(label + ", on its right,")),
        joiner);
  }

  private <K> OperatorSpec<K, O> spec(
      String method,
      String parameters,
      Join<K, L, R, O> join,
      boolean usesTime,
      OperatorSpec.Factory<K, O> factory) {
    return new OperatorSpec<>(
        method, parameters, List.of(join.lefts(), join.rights()), usesTime, factory);
  }

  private <K> Flow<K, O> add(
      String name,
      Flow<K, L> left,
      Flow<K, R> right,
      Join<K, L, R, O> join,
      OperatorSpec<K, O> spec) {
    List<Edge<?, ?>> edges =
        List.of(
            new Edge<>(left.node(), join.keys(), join.left()),
            new Edge<>(right.node(), join.keys(), join.right()));
    Node<K, O> node = left.graph().add(new OperatorNode<>(name, spec, edges, join.keys()));
    return new Flow<>(
        left.graph(), node, Objects.requireNonNullElse(left.keyCodec(), join.keys()), null);
  }

  /** The name of the API's method, for errors and the manifest. */
  private String method(String suffix) {
    return (kind == JoinKind.INNER ? "join" : kind.name().toLowerCase(Locale.ROOT) + "Join")
        + suffix;
  }

  private static <K> Codec<K> keyCodec(Flow<K, ?> first, Flow<K, ?> second, String label) {
    Codec<K> own = first.keyCodec();
    return own != null ? own : second.requireKeyCodec(label);
  }
}
