package io.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.Sink;
import io.millrace.connect.internal.Specs;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.StepNode;
import io.millrace.internal.operator.FanOut;
import io.millrace.internal.operator.Input;
import io.millrace.internal.operator.Step;
import io.millrace.joins.Within;
import io.millrace.joins.internal.JoinKind;
import io.millrace.process.Async;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.Metadata;
import io.millrace.process.Processor;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An unbounded stream of keyed events. A stream may be used any number of times, and each use sees
 * every record.
 *
 * <pre>{@code
 * orders.filter((id, order) -> order.cents() > 0)
 *     .keyBy(Order::customer, Codec.string())
 *     .count("orders-by-customer")
 *     .to(Sink.kafka("order-counts"));
 * }</pre>
 *
 * <p>A key is null where the Kafka record had none. A value is null only as a tombstone, which
 * {@link Table#toStream} and a mapper that returns null give. {@code filter}, {@code branch},
 * {@code peek} and sinks see tombstones, {@code mapValues} and {@code mapWithMetadata} pass them on
 * untouched, and all else leaves them out. A source's null value calls no function: it goes past
 * all stateless steps that keep the key, as a delete, to {@link #toTable} and to topics.
 *
 * <p>Functions are called from several threads, and again for the same record after a failure. A
 * stateful operator's name names its topics and state, so keep it for as long as you want that
 * state.
 */
public final class EventStream<K, V> {
  /** The two sides of {@link #branch}. Branch {@code rest} again for more. */
  public record Branches<K, V>(EventStream<K, V> matched, EventStream<K, V> rest) {}

  final Flow<K, V> flow;

  EventStream(Flow<K, V> flow) {
    this.flow = flow;
  }

  public EventStream<K, V> filter(BiPredicate<? super K, ? super V> keep) {
    return new EventStream<>(
        flow.select(
            "filter",
            (key, value, stamp, next) -> {
              if (keep.test(key, value)) {
                next.accept(key, value, stamp);
              }
            }));
  }

  /** Looks at each record in passing, at least once. */
  public EventStream<K, V> peek(BiConsumer<? super K, ? super V> action) {
    return new EventStream<>(
        flow.select(
            "peek",
            (key, value, stamp, next) -> {
              action.accept(key, value);
              next.accept(key, value, stamp);
            }));
  }

  /** Maps each value. The value codec is then unknown: see {@link #withValueCodec}. */
  public <R> EventStream<K, R> mapValues(Function<? super V, ? extends R> mapper) {
    return mapValuesWithKey((key, value) -> mapper.apply(value));
  }

  /** The same, with the key to look at. */
  public <R> EventStream<K, R> mapValuesWithKey(
      BiFunction<? super K, ? super V, ? extends R> mapper) {
    return new EventStream<>(flow.mapValues(mapper));
  }

  /** Maps each value, with its event time, headers, topic, partition and offset to look at. */
  public <R> EventStream<K, R> mapWithMetadata(
      Metadata.Mapper<? super K, ? super V, ? extends R> mapper) {
    return new EventStream<>(
        flow.<R>changeValues(
            "mapWithMetadata",
            (key, value, stamp, next) ->
                next.accept(
                    key,
                    value == null ? null : mapper.apply(unchecked(key), value, stamp.toMetadata()),
                    stamp)));
  }

  public <R> EventStream<K, R> flatMapValues(
      Function<? super V, ? extends Iterable<? extends R>> mapper) {
    return new EventStream<>(
        flow.<R>changeValues(
            "flatMapValues",
            withoutTombstones(
                (key, value, stamp, next) ->
                    FanOut.<R>forEach(
                        mapper.apply(value), result -> next.accept(key, result, stamp)))));
  }

  /** Maps each record to one with another key and value. Both codecs are then unknown. */
  public <K2, R> EventStream<K2, R> map(BiFunction<? super K, ? super V, KeyValue<K2, R>> mapper) {
    Step<K, V, K2, R> step =
        (key, value, stamp, next) -> {
          if (value != null) {
            KeyValue<K2, R> result = mapper.apply(unchecked(key), value);
            next.accept(result.key(), result.value(), stamp);
          }
        };
    return new EventStream<>(flow.step("map", StepNode.Keeps.NOTHING, task -> step));
  }

  public <K2, R> EventStream<K2, R> flatMap(
      BiFunction<? super K, ? super V, ? extends Iterable<KeyValue<K2, R>>> mapper) {
    Step<K, V, K2, R> step =
        withoutTombstones(
            (key, value, stamp, next) ->
                FanOut.<KeyValue<K2, R>>forEach(
                    mapper.apply(key, value),
                    result -> next.accept(result.key(), result.value(), stamp)));
    return new EventStream<>(flow.step("flatMap", StepNode.Keeps.NOTHING, task -> step));
  }

  /** Gives each record a key taken from its value. */
  public <K2> EventStream<K2, V> keyBy(Function<? super V, ? extends K2> keyOf, Codec<K2> codec) {
    return keyByWithKey((key, value) -> keyOf.apply(value), codec);
  }

  /** The same, for a lambda or a method reference. See {@link KeyOf}. */
  public <K2> EventStream<K2, V> keyBy(KeyOf<? super V, ? extends K2> keyOf, Codec<K2> codec) {
    EventStream<K2, V> keyed = keyByWithKey((key, value) -> keyOf.apply(value), codec);
    ((StepNode<?, ?, ?, ?>) keyed.flow.node()).takeKeysBy(Accessors.nameOf(keyOf));
    return keyed;
  }

  /** The same, with the old key to look at. */
  public <K2> EventStream<K2, V> keyByWithKey(
      BiFunction<? super K, ? super V, ? extends K2> keyOf, Codec<K2> codec) {
    Step<K, V, K2, V> step =
        withoutTombstones(
            (key, value, stamp, next) -> next.accept(keyOf.apply(key, value), value, stamp));
    return new EventStream<>(
        flow.step("keyBy", StepNode.Keeps.VALUE, task -> step)
            .withKeyCodec(codec)
            .withValueCodec(flow.valueCodec()));
  }

  /** Sets the codec that later operators and sinks use for keys. */
  public EventStream<K, V> withKeyCodec(Codec<K> codec) {
    return new EventStream<>(flow.withKeyCodec(codec));
  }

  /** Sets the codec that later operators and sinks use for values. */
  public EventStream<K, V> withValueCodec(Codec<V> codec) {
    return new EventStream<>(flow.withValueCodec(codec));
  }

  /** The records of both streams, with this one's codecs, or the other's where it has none. */
  public EventStream<K, V> merge(EventStream<K, V> other) {
    return new EventStream<>(Routing.merge(flow, other.flow));
  }

  /** Sends each record to exactly one of two streams. The predicate is asked once. */
  public Branches<K, V> branch(BiPredicate<? super K, ? super V> predicate) {
    return Routing.branch(flow, predicate);
  }

  /**
   * Keeps a state for each key. The function gets the key's new values, in order and never none,
   * and its state. It returns the new state, or empty to delete it. How values are grouped into
   * calls varies, and the final state must not depend on that.
   */
  public <S> Table<K, S> updateStateByKey(
      String name, Codec<S> stateCodec, BiFunction<List<V>, Optional<S>, Optional<S>> update) {
    return KeyedFolds.updateState(flow, name, stateCodec, update);
  }

  /** Combines each key's values with a function, which must be associative. */
  public Table<K, V> reduce(String name, BinaryOperator<V> reducer) {
    return KeyedFolds.aggregate(
        flow,
        "reduce",
        name,
        Aggregator.reducing(flow.requireValueCodec(OperatorNode.label("reduce", name)), reducer));
  }

  public Table<K, Long> count(String name) {
    return KeyedFolds.aggregate(flow, "count", name, Aggregator.count());
  }

  /** Folds each key's values. Only an aggregator without a merge needs the values' codec. */
  public <A, R> Table<K, R> aggregate(String name, Aggregator<? super V, A, R> aggregator) {
    return KeyedFolds.aggregate(flow, "aggregate", name, aggregator);
  }

  /**
   * Leaves out a record if one with its key and id has passed that was written within a time to
   * live of it. To compare ids across keys, {@link #keyBy} the id first.
   */
  public <I> EventStream<K, V> deduplicate(
      String name, Function<? super V, ? extends I> idOf, Codec<I> idCodec, Duration timeToLive) {
    return Expiration.deduplicate(flow, name, idOf, idCodec, timeToLive, false);
  }

  /**
   * The same in event time: a record passes if it is the first with its key and id, or more than
   * the gap from each that has passed. None is held back. One older than the watermark is late.
   */
  public <I> EventStream<K, V> deduplicateWithinWatermark(
      String name, Function<? super V, ? extends I> idOf, Codec<I> idCodec, Duration gap) {
    return Expiration.deduplicate(flow, name, idOf, idCodec, gap, true);
  }

  /**
   * Moves each record's event time forward to a time taken from its value, such as a deadline. An
   * earlier time leaves it as it is, since that could make the record late.
   */
  public EventStream<K, V> postpone(Function<? super V, Instant> timeOf) {
    return new EventStream<>(TimeOperators.postpone(flow, timeOf));
  }

  /** Groups each key's records into windows. */
  public WindowedStream<K, V> window(Windows windows) {
    return new WindowedStream<>(flow, windows);
  }

  /** Groups all records into windows, whatever their keys. Results have the key {@code "all"}. */
  public WindowedStream<String, V> windowAll(Windows windows) {
    return keyBy(value -> "all", Codec.string()).window(windows);
  }

  /**
   * Puts each key's records in the order of their event times, by holding them until the watermark
   * has passed. Ties go by topic, partition and offset. A record older than the watermark is late.
   */
  public EventStream<K, V> ordered(String name) {
    return new EventStream<>(TimeOperators.ordered(flow, name));
  }

  /** The same, with late records in a stream of their own instead of the dead-letter topic. */
  public EventStream<K, V> ordered(String name, Consumer<EventStream<K, V>> onLate) {
    return new EventStream<>(TimeOperators.divertLate(flow, Input.Lateness.IF_OLDER, onLate))
        .ordered(name);
  }

  /**
   * Cuts the stream into batches by the time at which records are read, as Spark's DStream does.
   */
  public Batches<K, V> batches(String name, Duration interval) {
    return new Batches<>(BatchFlow.of(flow, name, interval));
  }

  /**
   * Runs custom logic for each record, with these states and with timers for its key. Late records
   * reach it too. Straight after {@link #ordered}, event-time timers fire in order with the
   * records.
   */
  public <R> Processed<K, R> process(
      String name, Codec<R> resultCodec, Processor<K, V, R> processor, KeyedState<?>... states) {
    return Processing.process(flow, name, resultCodec, processor, List.of(states));
  }

  /**
   * Maps each value by a call that answers later, such as a request to a service. Calls for
   * different keys overlap; those for one key are made one after another, in order. A call may be
   * repeated after a failure or a rebalance, but its result is written once. The function must not
   * block. The value codec is then unknown.
   *
   * <pre>{@code
   * orders.mapAsync("prices", Async.concurrency(100), (id, order) -> client.price(order))
   * }</pre>
   */
  public <R> EventStream<K, R> mapAsync(
      String name,
      Async limits,
      BiFunction<? super K, ? super V, ? extends CompletionStage<R>> call) {
    return new EventStream<>(AsyncCalls.map(flow, name, limits, call, null));
  }

  /**
   * The same, with the result for a call whose last try has failed or timed out. The call's own
   * {@code exceptionally} hears of its failures, but not of the timeout.
   *
   * <pre>{@code
   * orders.mapAsync("prices", limits, (id, order) -> client.price(order), (id, order, why) -> 0L)
   * }</pre>
   */
  public <R> EventStream<K, R> mapAsync(
      String name,
      Async limits,
      BiFunction<? super K, ? super V, ? extends CompletionStage<R>> call,
      Async.Fallback<? super K, ? super V, ? extends R> exceptionally) {
    return new EventStream<>(
        AsyncCalls.map(flow, name, limits, call, requireNonNull(exceptionally)));
  }

  /** Starts to fold this stream and others into one aggregate for each key. */
  public <A> Cogroup<K, A> cogroup(
      Codec<A> codec, Supplier<A> create, BiFunction<A, ? super V, A> add) {
    return Cogroup.<K, A>of(codec, create).with(this, add);
  }

  /** Takes each record as its key's new row, and a tombstone as a delete. */
  public Table<K, V> toTable(String name) {
    return Tables.upserts(name, flow);
  }

  /**
   * One result for each pair of events that share a key and lie within bounds of each other, as
   * soon as both have come. Both streams need event time. The other may be this one.
   */
  public <R, O> EventStream<K, O> join(
      String name,
      EventStream<K, R> other,
      Within within,
      BiFunction<? super V, ? super R, ? extends O> joiner) {
    return Joining.<V, R, O>inner(joiner).streams(name, flow, other.flow, within);
  }

  /** The pairs, and each of this stream's events alone once it is sure to have no partner. */
  public <R, O> EventStream<K, O> leftJoin(
      String name,
      EventStream<K, R> other,
      Within within,
      BiFunction<? super V, Optional<R>, ? extends O> joiner) {
    return Joining.<V, R, O>left(joiner).streams(name, flow, other.flow, within);
  }

  /** The pairs, and the other stream's events that have no partner. */
  public <R, O> EventStream<K, O> rightJoin(
      String name,
      EventStream<K, R> other,
      Within within,
      BiFunction<Optional<V>, ? super R, ? extends O> joiner) {
    return Joining.<V, R, O>right(joiner).streams(name, flow, other.flow, within);
  }

  /** The pairs, and both streams' events that have no partner. */
  public <R, O> EventStream<K, O> outerJoin(
      String name,
      EventStream<K, R> other,
      Within within,
      BiFunction<Optional<V>, Optional<R>, ? extends O> joiner) {
    return Joining.<V, R, O>outer(joiner).streams(name, flow, other.flow, within);
  }

  /** The events that have a partner, each once, as soon as the first has come. */
  public EventStream<K, V> semiJoin(String name, EventStream<K, ?> other, Within within) {
    return Joining.sift(JoinKind.SEMI, name, flow, other.flow, within);
  }

  /** The events that have no partner, once that is sure. */
  public EventStream<K, V> antiJoin(String name, EventStream<K, ?> other, Within within) {
    return Joining.sift(JoinKind.ANTI, name, flow, other.flow, within);
  }

  /**
   * Joins each event with its key's row as it is now, and leaves out events that have none. Nothing
   * is joined until the table has loaded what it held at the start.
   */
  public <R, O> EventStream<K, O> joinLatest(
      String name, Table<K, R> table, BiFunction<? super V, ? super R, ? extends O> joiner) {
    return Joining.<V, R, O>inner(joiner).latest(name, flow, table);
  }

  /** The same, and keeps events that have no row. */
  public <R, O> EventStream<K, O> leftJoinLatest(
      String name, Table<K, R> table, BiFunction<? super V, Optional<R>, ? extends O> joiner) {
    return Joining.<V, R, O>left(joiner).latest(name, flow, table);
  }

  /**
   * Joins each event with the row that was valid at the event's time, and leaves out events that
   * had none. An event waits until the table's watermark has passed it, which for a silent table
   * takes {@code advanceWhenQuiet()}. Both need event time.
   */
  public <R, O> EventStream<K, O> joinAsOf(
      String name, Table<K, R> table, BiFunction<? super V, ? super R, ? extends O> joiner) {
    return Joining.<V, R, O>inner(joiner).asOf(name, flow, table);
  }

  /** The same, and keeps events that had no row. */
  public <R, O> EventStream<K, O> leftJoinAsOf(
      String name, Table<K, R> table, BiFunction<? super V, Optional<R>, ? extends O> joiner) {
    return Joining.<V, R, O>left(joiner).asOf(name, flow, table);
  }

  /** Joins each event with the row of a key taken from it, and leaves out events that have none. */
  public <G, R, O> EventStream<K, O> join(
      GlobalTable<G, R> table,
      BiFunction<? super K, ? super V, ? extends G> keyOf,
      BiFunction<? super V, ? super R, ? extends O> joiner) {
    return table.lookUp(flow, keyOf, Joining.<V, R, O>inner(joiner));
  }

  /** The same, and keeps events whose key is null or has no row. */
  public <G, R, O> EventStream<K, O> leftJoin(
      GlobalTable<G, R> table,
      BiFunction<? super K, ? super V, ? extends G> keyOf,
      BiFunction<? super V, Optional<R>, ? extends O> joiner) {
    return table.lookUp(flow, keyOf, Joining.<V, R, O>left(joiner));
  }

  public void to(Sink<K, V> sink) {
    flow.to(Specs.of(sink));
  }

  private <K2, R> Step<K, V, K2, R> withoutTombstones(Step<K, V, K2, R> step) {
    return (key, value, stamp, next) -> {
      if (value != null) {
        step.apply(key, value, stamp, next);
      }
    };
  }

  /** Whether a key can be null is up to the user's topic, and so to the user's type. */
  @SuppressWarnings("NullAway")
  private static <T> T unchecked(@Nullable T key) {
    return key;
  }
}
