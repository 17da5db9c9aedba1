package io.millrace;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.operator.MapWithState;
import io.millrace.internal.operator.Pair;
import io.millrace.process.Batch;
import io.millrace.process.BatchState;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.AbstractList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A stream cut into batches by the wall clock: Spark's {@code DStream}. Every instance cuts at the
 * same times, the multiples of the interval, and a batch's results come once all have ended it.
 *
 * <pre>{@code
 * words.batches("seconds", Duration.ofSeconds(1))
 *     .countByValue("counts")
 *     .print("shown");
 * }</pre>
 *
 * <p>Records always have a key and a value. A result for a whole batch has the key {@code "all"}.
 * Reducers must be associative and commutative. A window's length and slide are multiples of the
 * interval, and its results are batches whose interval is the slide.
 */
public final class Batches<K, V> {
  private static final int PRINTED_RECORDS = 10;

  private final BatchFlow<K, V> batches;

  Batches(BatchFlow<K, V> batches) {
    this.batches = batches;
  }

  public <K2, R> Batches<K2, R> map(BiFunction<? super K, ? super V, KeyValue<K2, R>> mapper) {
    return apply(stream -> stream.map(mapper));
  }

  public <K2, R> Batches<K2, R> flatMap(
      BiFunction<? super K, ? super V, ? extends Iterable<KeyValue<K2, R>>> mapper) {
    return apply(stream -> stream.flatMap(mapper));
  }

  public <R> Batches<K, R> mapValues(Function<? super V, ? extends R> mapper) {
    return apply(stream -> stream.<R>mapValues(mapper));
  }

  public <R> Batches<K, R> flatMapValues(
      Function<? super V, ? extends Iterable<? extends R>> mapper) {
    return apply(stream -> stream.<R>flatMapValues(mapper));
  }

  public Batches<K, V> filter(BiPredicate<? super K, ? super V> keep) {
    return apply(stream -> stream.filter(keep));
  }

  public <K2> Batches<K2, V> keyBy(Function<? super V, ? extends K2> keyOf, Codec<K2> codec) {
    return apply(stream -> stream.keyBy(keyOf, codec));
  }

  public <K2> Batches<K2, V> keyBy(KeyOf<? super V, ? extends K2> keyOf, Codec<K2> codec) {
    return apply(stream -> stream.keyBy(keyOf, codec));
  }

  public Batches<K, V> withKeyCodec(Codec<K> codec) {
    return apply(stream -> stream.withKeyCodec(codec));
  }

  public Batches<K, V> withValueCodec(Codec<V> codec) {
    return apply(stream -> stream.withValueCodec(codec));
  }

  /** The records of both, which must have the same interval. */
  public Batches<K, V> union(Batches<K, V> other) {
    return new Batches<>(batches.union("union", other.batches));
  }

  /** The number of records in each batch: 0 for an empty one. */
  public Batches<String, Long> count(String name) {
    return total(name, underOneKey().batches.each());
  }

  /** How often each value is in each batch. */
  public Batches<V, Long> countByValue(String name) {
    return counts(name, byValue(OperatorNode.label("countByValue", name)).batches.each());
  }

  /** Combines each batch's values. An empty batch has no result. */
  public Batches<String, V> reduce(String name, BinaryOperator<V> reducer) {
    return underOneKey().reduceByKey(name, reducer);
  }

  public Batches<K, V> reduceByKey(String name, BinaryOperator<V> reducer) {
    return reduced(name, batches.each(), reducer);
  }

  /** One result for each key that is in a batch of either side, from all its values there. */
  public <W, R> Batches<K, R> cogroup(
      String name, Batches<K, W> other, BiFunction<List<V>, List<W>, ? extends R> combine) {
    return together("cogroup", name, other, (left, right) -> Stream.of(combine.apply(left, right)));
  }

  /** One result for each pair of records that share a key and a batch. */
  public <W, R> Batches<K, R> join(
      String name, Batches<K, W> other, BiFunction<? super V, ? super W, ? extends R> joiner) {
    return together("join", name, other, (left, right) -> pairs(left, right, joiner));
  }

  /** The pairs, and this side's records that have no partner. */
  public <W, R> Batches<K, R> leftOuterJoin(
      String name, Batches<K, W> other, BiFunction<? super V, Optional<W>, ? extends R> joiner) {
    return together(
        "leftOuterJoin", name, other, (left, right) -> pairs(left, orNone(right), joiner));
  }

  /** The pairs, and the other side's records that have no partner. */
  public <W, R> Batches<K, R> rightOuterJoin(
      String name, Batches<K, W> other, BiFunction<Optional<V>, ? super W, ? extends R> joiner) {
    return together(
        "rightOuterJoin", name, other, (left, right) -> pairs(orNone(left), right, joiner));
  }

  /** The pairs, and both sides' records that have no partner. */
  public <W, R> Batches<K, R> fullOuterJoin(
      String name, Batches<K, W> other, BiFunction<Optional<V>, Optional<W>, ? extends R> joiner) {
    return together(
        "fullOuterJoin", name, other, (left, right) -> pairs(orNone(left), orNone(right), joiner));
  }

  /** Makes each batch, also an empty one, into another. One task reads all of it. */
  public <K2, R> Batches<K2, R> transform(
      String name, Function<Batch<K, V>, ? extends Iterable<KeyValue<K2, R>>> transform) {
    return new Batches<>(batches.whole("transform", name))
        .flatMap((all, batch) -> transform.apply(batch));
  }

  /**
   * Gives the action each batch, also an empty one, in order. One task reads all of it. After a
   * failure, batches may come again, with the same ids and records.
   */
  public void foreachBatch(String name, Consumer<Batch<K, V>> action) {
    batches
        .whole("foreachBatch", name)
        .flow()
        .to(
            new SinkSpec.Callback<>(
                OperatorNode.label("foreachBatch", name), (all, batch) -> action.accept(batch)));
  }

  /** Writes each batch's time and first ten records to standard output. */
  public void print(String name) {
    foreachBatch(
        name,
        batch -> {
          StringBuilder text = new StringBuilder(name + " at " + batch.end() + "\n");
          batch.records().stream()
              .limit(PRINTED_RECORDS)
              .forEach(record -> text.append("(" + record.key() + "," + record.value() + ")\n"));
          System.out.println(text.append(batch.records().size() > PRINTED_RECORDS ? "...\n" : ""));
        });
  }

  /**
   * Keeps a state for each key. In every batch, the function is called for each key that has new
   * values or a state, and all states are emitted. It returns empty to delete one.
   */
  public <S> Batches<K, S> updateStateByKey(
      String name, Codec<S> stateCodec, BiFunction<List<V>, Optional<S>, Optional<S>> update) {
    BatchFlow<K, S> states =
        batches.perKey(
            "updateStateByKey",
            name,
            "",
            List.of(stateCodec),
            null,
            visit ->
                BatchFlow.keepAndEmit(
                    visit, stateCodec, update.apply(visit.values(), visit.state(stateCodec))));
    return new Batches<>(states).withValueCodec(stateCodec);
  }

  /** Maps each record with its key's state. Only keys with new values cost anything. */
  public <S, R> Batches<K, R> mapWithState(
      String name, Codec<S> stateCodec, BatchState.Mapper<K, V, S, R> mapper) {
    return mapWithState(name, stateCodec, MapWithState.NEVER, mapper);
  }

  /**
   * The same, and a key is called once more, and deleted, in the first batch that ends more than
   * the timeout after that of its last value.
   */
  public <S, R> Batches<K, R> mapWithState(
      String name, Codec<S> stateCodec, Duration timeout, BatchState.Mapper<K, V, S, R> mapper) {
    long millis = BatchFlow.millis(timeout, OperatorNode.label("mapWithState", name), "timeout");
    return mapWithState(name, stateCodec, millis / batches.intervalMillis() + 1, mapper);
  }

  /** At each slide, the records of the last {@code length}. Each is stored once for each window. */
  public Batches<K, V> window(String name, Duration length, Duration slide) {
    return new Batches<>(windows("window", name, length, slide).records(name));
  }

  public Batches<String, Long> countByWindow(String name, Duration length, Duration slide) {
    return total(name, underOneKey().windows("countByWindow", name, length, slide));
  }

  public Batches<V, Long> countByValueAndWindow(String name, Duration length, Duration slide) {
    String kind = "countByValueAndWindow";
    return counts(name, byValue(OperatorNode.label(kind, name)).windows(kind, name, length, slide));
  }

  public Batches<String, V> reduceByWindow(
      String name, BinaryOperator<V> reducer, Duration length, Duration slide) {
    return underOneKey().reduceByKeyAndWindow(name, reducer, length, slide);
  }

  /** The same with an inverse. After the first record, an empty window has a result too. */
  public Batches<String, V> reduceByWindow(
      String name,
      BinaryOperator<V> reducer,
      BinaryOperator<V> inverse,
      Duration length,
      Duration slide) {
    return underOneKey().reduceByKeyAndWindow(name, reducer, inverse, length, slide);
  }

  public Batches<K, V> reduceByKeyAndWindow(
      String name, BinaryOperator<V> reducer, Duration length, Duration slide) {
    return reduced(name, windows("reduceByKeyAndWindow", name, length, slide), reducer);
  }

  /**
   * The same with an inverse, which takes out the values that leave the window. As in Spark, a key
   * then stays for good, with a result in every window. The form without an inverse is faster.
   */
  public Batches<K, V> reduceByKeyAndWindow(
      String name,
      BinaryOperator<V> reducer,
      BinaryOperator<V> inverse,
      Duration length,
      Duration slide) {
    return reduceByKeyAndWindow(name, reducer, inverse, length, slide, (key, value) -> true);
  }

  /** The same, and forgets a key whose result is not to be kept. */
  public Batches<K, V> reduceByKeyAndWindow(
      String name,
      BinaryOperator<V> reducer,
      BinaryOperator<V> inverse,
      Duration length,
      Duration slide,
      BiPredicate<? super K, ? super V> keep) {
    return new Batches<>(
        windows("reduceByKeyAndWindow", name, length, slide).reduce(name, reducer, inverse, keep));
  }

  /** The records, each with a time in its batch as its event time. */
  public EventStream<K, V> toStream() {
    return new EventStream<>(batches.flow());
  }

  private <K2, R> Batches<K2, R> apply(Function<EventStream<K, V>, EventStream<K2, R>> steps) {
    return new Batches<>(batches.apply(steps));
  }

  private Batches<String, V> underOneKey() {
    return keyBy(value -> BatchFlow.ALL, Codec.string());
  }

  private Batches<V, V> byValue(String label) {
    return keyBy(value -> value, batches.flow().requireValueCodec(label));
  }

  private BatchFlow.Window<K, V> windows(
      String kind, String name, Duration length, Duration slide) {
    return batches.window(OperatorNode.label(kind, name), length, slide);
  }

  private Batches<K, V> reduced(
      String name, BatchFlow.Window<K, V> window, BinaryOperator<V> reducer) {
    return new Batches<>(
        window.aggregate(values -> values.reduce(name, reducer), batches.flow().valueCodec()));
  }

  private static <K, V> Batches<K, Long> counts(String name, BatchFlow.Window<K, V> window) {
    return new Batches<>(window.aggregate(values -> values.count(name), Codec.longs()));
  }

  /** A window without records has no count, so a second operator fills in the zeros. */
  private static <V> Batches<String, Long> total(String name, BatchFlow.Window<String, V> window) {
    BatchFlow<String, Long> totals =
        counts(name, window)
            .batches
            .perKey(
                "count",
                name + "-total",
                "",
                List.of(),
                BatchFlow.ALL,
                visit -> visit.emit(visit.values().stream().reduce(0L, Long::sum)));
    return new Batches<>(totals).withValueCodec(Codec.longs());
  }

  private <S, R> Batches<K, R> mapWithState(
      String name, Codec<S> states, long timeoutBatches, BatchState.Mapper<K, V, S, R> mapper) {
    return new Batches<>(
        batches.perKey(
            "mapWithState",
            name,
            timeoutBatches == MapWithState.NEVER ? "" : ", for " + timeoutBatches + " batches",
            List.of(states),
            null,
            new MapWithState<>(states, timeoutBatches, mapper)));
  }

  private <W, R> Batches<K, R> together(
      String kind, String name, Batches<K, W> other, BiFunction<List<V>, List<W>, Stream<R>> join) {
    String label = OperatorNode.label(kind, name);
    Codec<Pair<V, W>> sides =
        Pair.codec(
            batches.flow().requireValueCodec(label), other.batches.flow().requireValueCodec(label));
    return new Batches<>(
        mapValues(value -> new Pair<V, W>(value, null))
            .withValueCodec(sides)
            .batches
            .union(label, other.mapValues(value -> new Pair<V, W>(null, value)).batches)
            .<R>perKey(
                kind,
                name,
                "",
                List.of(),
                null,
                visit ->
                    join.apply(visit.<V>values(Pair::first), visit.<W>values(Pair::second))
                        .forEach(visit::emit)));
  }

  private static <A, B, R> Stream<R> pairs(
      List<A> left, List<B> right, BiFunction<? super A, ? super B, ? extends R> joiner) {
    return left.stream().flatMap(one -> right.stream().map(other -> joiner.apply(one, other)));
  }

  private static <T> List<Optional<T>> orNone(List<T> values) {
    return values.isEmpty()
        ? List.of(Optional.empty())
        : new AbstractList<>() {
          @Override
          public Optional<T> get(int index) {
            return Optional.of(values.get(index));
          }

          @Override
          public int size() {
            return values.size();
          }
        };
  }
}
