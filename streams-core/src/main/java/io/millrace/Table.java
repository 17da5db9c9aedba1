package io.millrace;

import io.millrace.connect.Sink;
import io.millrace.connect.internal.Specs;
import io.millrace.internal.operator.Step;
import io.millrace.process.Change;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * The latest value of each key, as it changes. An aggregate emits each changed row once per commit,
 * so how many updates come before a row's final value varies; that value does not.
 */
public final class Table<K, V> {
  final Flow<K, V> flow;
  final History<K, V> history;

  Table(Flow<K, V> flow) {
    this(flow, History.unknown(flow));
  }

  Table(Flow<K, V> flow, History<K, V> history) {
    this.flow = flow;
    this.history = history;
  }

  /** The rows that pass. One that does not is deleted. */
  public Table<K, V> filter(BiPredicate<? super K, ? super V> keep) {
    Step<K, V, K, V> step =
        (key, row, stamp, next) ->
            next.accept(key, row != null && keep.test(key, row) ? row : null, stamp);
    return change(rows -> rows.changeValues("filter", step).withValueCodec(rows.valueCodec()));
  }

  /** Maps each row; null deletes it. The value codec is then unknown. */
  public <R> Table<K, R> mapValues(Function<? super V, ? extends R> mapper) {
    return mapValuesWithKey((key, row) -> mapper.apply(row));
  }

  /** The same, with the key to look at. */
  public <R> Table<K, R> mapValuesWithKey(BiFunction<? super K, ? super V, ? extends R> mapper) {
    return change(rows -> rows.mapValues(mapper));
  }

  /** Sets the codec that later operators and sinks use for values. */
  public Table<K, V> withValueCodec(Codec<V> codec) {
    return change(rows -> rows.withValueCodec(codec));
  }

  /**
   * Deletes each row that has not been written for this long, by when its records were written to
   * Kafka; an aggregate then starts afresh. Call it straight after the aggregate, {@code table} or
   * {@code toTable}. It changes that operator, for all uses of its table.
   *
   * <pre>{@code
   * clicks.count("recent-clicks").withTimeToLive(Duration.ofDays(30))
   * }</pre>
   */
  public Table<K, V> withTimeToLive(Duration timeToLive) {
    return Expiration.withTimeToLive(flow, timeToLive);
  }

  /**
   * The same table, with its rows stored under this name so that they can be queried. An aggregate
   * or a join by key needs none of this. Deploy it together with its table.
   *
   * <pre>{@code
   * topology.table("users", source).keepRows("user-rows");
   * topology.allowQueries("user-rows");
   * }</pre>
   */
  public Table<K, V> keepRows(String name) {
    return new Table<>(Tables.keepRows(name, flow), history);
  }

  /** Groups the rows by a key taken from each. A row for which that is null is in no group. */
  public <G> GroupedTable<G, V> groupBy(Function<? super V, ? extends G> groupOf, Codec<G> codec) {
    return groupByWithKey((key, row) -> groupOf.apply(row), codec);
  }

  /** The same, for a lambda or a method reference. See {@link KeyOf}. */
  public <G> GroupedTable<G, V> groupBy(KeyOf<? super V, ? extends G> groupOf, Codec<G> codec) {
    return new GroupedTable<>(
        flow, (key, row) -> groupOf.apply(row), Accessors.nameOf(groupOf), codec);
  }

  /** The same, with the key to look at. */
  public <G> GroupedTable<G, V> groupByWithKey(
      BiFunction<? super K, ? super V, ? extends G> groupOf, Codec<G> codec) {
    return new GroupedTable<>(flow, groupOf, "", codec);
  }

  /** A row for each key that both tables have. */
  public <R, O> Table<K, O> join(
      String name, Table<K, R> other, BiFunction<? super V, ? super R, ? extends O> joiner) {
    return Joining.<V, R, O>inner(joiner).tables(name, flow, other.flow);
  }

  /** A row for each key of this table. */
  public <R, O> Table<K, O> leftJoin(
      String name, Table<K, R> other, BiFunction<? super V, Optional<R>, ? extends O> joiner) {
    return Joining.<V, R, O>left(joiner).tables(name, flow, other.flow);
  }

  /** A row for each key of either table. */
  public <R, O> Table<K, O> outerJoin(
      String name, Table<K, R> other, BiFunction<Optional<V>, Optional<R>, ? extends O> joiner) {
    return Joining.<V, R, O>outer(joiner).tables(name, flow, other.flow);
  }

  /**
   * Joins each row with the other table's row that it refers to, and follows changes of either. A
   * row whose foreign key is null or unknown has no result. Results keep this table's keys.
   */
  public <F, R, O> Table<K, O> join(
      String name,
      Table<F, R> other,
      BiFunction<? super K, ? super V, ? extends F> foreignKeyOf,
      BiFunction<? super V, ? super R, ? extends O> joiner) {
    return Joining.<V, R, O>inner(joiner).foreignKey(name, flow, other.flow, foreignKeyOf);
  }

  /** The same, with a result for every row of this table. */
  public <F, R, O> Table<K, O> leftJoin(
      String name,
      Table<F, R> other,
      BiFunction<? super K, ? super V, ? extends F> foreignKeyOf,
      BiFunction<? super V, Optional<R>, ? extends O> joiner) {
    return Joining.<V, R, O>left(joiner).foreignKey(name, flow, other.flow, foreignKeyOf);
  }

  /** The rows as they change, with a null value for a delete. */
  public EventStream<K, V> toStream() {
    return new EventStream<>(flow);
  }

  /**
   * The rows in an output mode. {@code UPDATE} is {@link #toStream()}, and {@code APPEND} is a
   * mistake, since a row is never final. {@code COMPLETE} keeps a copy of the rows under the name
   * of the table's operator followed by {@code -complete}.
   */
  public EventStream<K, V> toStream(OutputMode mode) {
    return new EventStream<>(TimeOperators.rows(flow, mode));
  }

  /**
   * Each update with the row that it replaces. This keeps a copy of the rows. The value codec is
   * then unknown.
   */
  public EventStream<K, Change<V>> changes(String name) {
    return new EventStream<>(Tables.changes(name, flow));
  }

  /** Writes the rows as they change, with a tombstone for a delete. */
  public void to(Sink<K, V> sink) {
    flow.to(Specs.of(sink));
  }

  private <R> Table<K, R> change(Function<Flow<K, V>, Flow<K, R>> step) {
    return new Table<>(
        step.apply(flow), (join, label) -> step.apply(history.versions(join, label)));
  }
}
