package io.millrace.benchmarks.millrace;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofSeconds;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.benchmarks.millrace.Operators.Inputs;
import io.millrace.benchmarks.millrace.Operators.Item;
import io.millrace.process.Async;
import io.millrace.process.BatchState;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.process.ValueState;
import io.millrace.state.Codec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The {@link HeapShape}s of the operators that need no event time: each on each kind of stream. */
final class KeyedShapes {
  /**
   * A stream that is larger than the heap. Its record {@code i} has the amount {@code i + 1}.
   *
   * @param keyOf gives the key of record {@code i}
   */
  private record Strain(
      String name,
      int size,
      IntFunction<String> keyOf,
      int noteBytes,
      HeapShape.Load load,
      HeapShape.Job stream) {
    /** Its values are small in Kafka, and grow in the first step. */
    static Strain mapped(String name, int size, IntFunction<String> keyOf, int noteBytes) {
      return new Strain(
          name,
          size,
          keyOf,
          noteBytes,
          (records, to) -> {
            for (int i = 0; i < records; i++) {
              to.send("left", keyOf.apply(i), new Item(i + 1L, ""), i);
            }
          },
          (records, in) ->
              in.left().mapValues(item -> item.padded(noteBytes)).withValueCodec(Item.JSON));
    }
  }

  /** Of the refusal of a record that changes more state than a commit can hold. */
  static final String TOO_MUCH_AT_ONCE = "a quarter of the heap";

  private static final int KB = 1000;

  /** How many values a growing one is made of. */
  private static final int GROWTH = 100;

  private static final HeapShape.Load ONE_RECORD =
      (size, to) -> to.send("left", "seed", new Item(0, ""), 0);
  private static final Strain MANY_KEYS = Strain.mapped("many-keys", 300_000, i -> "k" + i, KB);
  private static final Strain HOT_KEY = Strain.mapped("hot-key", 300_000, i -> "hot", KB);
  private static final Strain LARGE_VALUES =
      Strain.mapped("large-values", 1_000, i -> "k" + i, 300 * KB);
  private static final Strain FAN_OUT =
      new Strain("fan-out", 100_000, i -> "k" + i, KB, ONE_RECORD, KeyedShapes::fanOut);

  private static final KeyedState<ValueState<Item>> VALUE = KeyedState.value("value", Item.JSON);
  private static final KeyedState<ListState<Item>> LIST = KeyedState.list("list", Item.JSON);
  private static final KeyedState<MapState<Long, Item>> MAP =
      KeyedState.map("map", Codec.longs(), Item.JSON);

  private final Map<String, HeapShape> all = new LinkedHashMap<>();

  private KeyedShapes() {}

  static Map<String, HeapShape> byName() {
    var shapes = new KeyedShapes();
    for (Strain strain : new Strain[] {MANY_KEYS, HOT_KEY, LARGE_VALUES, FAN_OUT}) {
      shapes.addEvents(strain);
      shapes.addTables(strain);
      shapes.addBatches(strain);
    }
    shapes.addOthers();
    return shapes.all;
  }

  private void addEvents(Strain strain) {
    passing(strain, "sink", items -> items);
    passing(
        strain,
        "deduplicate",
        items -> items.deduplicate("it", Item::amount, Codec.longs(), ofDays(1)));
    passing(
        strain,
        "mapAsync",
        items -> items.mapAsync("it", Async.concurrency(500), (key, item) -> answer(strain, item)));
    passing(
        strain,
        "list-state",
        items -> items.process("it", Item.JSON, KeyedShapes::appendToList, LIST).results());
    passing(
        strain,
        "map-state",
        items -> items.process("it", Item.JSON, KeyedShapes::putInMap, MAP).results());
  }

  private void addTables(Strain strain) {
    summing(strain, "reduce", items -> items.reduce("it", Item::plus).toStream());
    summing(
        strain,
        "timeToLive",
        items -> items.reduce("it", Item::plus).withTimeToLive(ofDays(1)).toStream());
    summing(
        strain,
        "updateStateByKey",
        items -> items.updateStateByKey("it", Item.JSON, Operators::update).toStream());
    summing(
        strain,
        "cogroup",
        items ->
            items.cogroup(Item.JSON, () -> new Item(0, ""), Item::plus).aggregate("it").toStream());
    summing(
        strain,
        "defer",
        items -> items.process("it", Item.JSON, KeyedShapes::sumAndDefer, VALUE).results());
    latest(
        strain,
        "table-groupBy",
        items ->
            items
                .toTable("rows")
                .groupByWithKey((key, item) -> key, Codec.string())
                .reduce("it", Item::plus, Item::minus)
                .toStream());
    latest(
        strain,
        "table-join",
        items -> {
          var rows = items.toTable("rows");
          return rows.join("it", rows, (left, right) -> left).toStream();
        });
    latest(
        strain,
        "foreign-key-join",
        items -> {
          var rows = items.toTable("rows");
          return rows.join("it", rows, (key, item) -> key, (left, right) -> right).toStream();
        });
  }

  private void addBatches(Strain strain) {
    summing(
        strain,
        "batches-mapWithState",
        items ->
            items
                .batches("cut", ofSeconds(1))
                .mapWithState("it", Item.JSON, KeyedShapes::sumWithState)
                .toStream());
    summing(
        strain,
        "batches-reduceByKey",
        items ->
            items
                .batches("cut", ofSeconds(1))
                .reduceByKey("it", Item::plus)
                .toStream()
                .reduce("total", Item::plus)
                .toStream());
    // Every batch emits every state, so a long one keeps the output in proportion.
    summing(
        strain,
        "batches-updateStateByKey",
        items ->
            items
                .batches("cut", ofSeconds(20))
                .updateStateByKey(
                    "it",
                    Item.JSON,
                    (values, before) -> Operators.update(values, before).or(() -> before))
                .toStream());
    passing(
        strain,
        "batches-window",
        items ->
            items.batches("cut", ofSeconds(1)).window("it", ofSeconds(1), ofSeconds(1)).toStream());
  }

  private void addOthers() {
    all.put(
        "many-keys/count",
        HeapShape.ofTable(
            600_000,
            MANY_KEYS.load(),
            (size, in) ->
                in.left().count("it").toStream().mapValues(count -> new Item(count, "").padded(KB)),
            (size, results) -> {
              Item once = new Item(1, "").padded(KB);
              IntStream.range(0, size).forEach(i -> results.add("k" + i, once));
            }));
    all.put(
        "many-keys/count-into-reduce",
        HeapShape.ofTable(
            MANY_KEYS.size(),
            MANY_KEYS.load(),
            (size, in) ->
                in.left()
                    .count("it")
                    .toStream()
                    .mapValues(count -> new Item(count, "").padded(KB))
                    .withValueCodec(Item.JSON)
                    .reduce("sums", Item::plus)
                    .toStream(),
            all.get("many-keys/count").oracle()));
    all.put(
        "many-keys/growing-values",
        HeapShape.ofTable(
            MANY_KEYS.size(),
            MANY_KEYS.load(),
            (size, in) ->
                MANY_KEYS.stream()
                    .build(size, in)
                    .keyBy(item -> "g" + (item.amount() - 1) / GROWTH, Codec.string())
                    .reduce(
                        "it", (all, item) -> new Item(all.amount() + 1, all.note() + item.note()))
                    .toStream()
                    .mapValues(item -> new Item(item.note().length(), "")),
            (size, results) ->
                IntStream.range(0, size / GROWTH)
                    .forEach(i -> results.add("g" + i, new Item((long) GROWTH * KB, "")))));
    // Each commit emits all rows again, so the table's rows are small and grow on their way out.
    all.put(
        "many-keys/complete",
        HeapShape.ofTable(
            MANY_KEYS.size(),
            MANY_KEYS.load(),
            (size, in) ->
                in.left()
                    .reduce("it", Item::plus)
                    .toStream(OutputMode.COMPLETE)
                    .mapValues(item -> item.padded(KB)),
            sums(MANY_KEYS)));
    var fromProcess =
        new Strain(
            "fan-out-of-process",
            FAN_OUT.size(),
            i -> "seed",
            KB,
            ONE_RECORD,
            (size, in) ->
                in.left()
                    .process(
                        "spread",
                        Item.JSON,
                        (String key, Item seed, ProcessContext<Item> context) ->
                            IntStream.range(0, size)
                                .forEach(i -> context.emit(new Item(i + 1L, "").padded(KB))))
                    .results());
    passing(fromProcess, "sink", items -> items);
    summing(fromProcess, "reduce", items -> items.reduce("it", Item::plus).toStream());
    passing(
        fromProcess,
        "mapAsync",
        items ->
            items.mapAsync("it", Async.concurrency(500), (key, item) -> answer(HOT_KEY, item)));
    UnaryOperator<EventStream<String, Item>> listing =
        items -> items.process("it", Item.JSON, KeyedShapes::appendToList, LIST).results();
    passing(
        fromProcess,
        "keyBy-list-state",
        items -> listing.apply(items.keyBy(item -> "seed", Codec.string())));
    all.put(
        "fan-out-of-process/list-state",
        HeapShape.refused(
            FAN_OUT.size(),
            ONE_RECORD,
            (size, in) -> listing.apply(fromProcess.stream().build(size, in)),
            TOO_MUCH_AT_ONCE));
    all.put(
        "hot-key/list-read-whole",
        HeapShape.ofEvents(
            HOT_KEY.size(),
            HOT_KEY.load(),
            (size, in) ->
                HOT_KEY.stream()
                    .build(size, in)
                    .process(
                        "it",
                        Item.JSON,
                        (String key, Item item, ProcessContext<Item> context) -> {
                          context.state(LIST).add(item);
                          if (item.amount() == size) {
                            context.state(LIST).forEach(context::emit);
                            context.state(LIST).clear();
                          }
                        },
                        LIST)
                    .results(),
            each(HOT_KEY)));
    all.put(
        "hot-key/map-read-whole",
        HeapShape.ofEvents(
            HOT_KEY.size(),
            HOT_KEY.load(),
            (size, in) ->
                HOT_KEY.stream()
                    .build(size, in)
                    .process(
                        "it",
                        Item.JSON,
                        (String key, Item item, ProcessContext<Item> context) -> {
                          context.state(MAP).put(item.amount(), item);
                          if (item.amount() == size) {
                            context.state(MAP).forEach(entry -> context.emit(entry.value()));
                          }
                        },
                        MAP)
                    .results(),
            each(HOT_KEY)));
    all.put(
        "hot-key/foreign-key-of-all-rows",
        HeapShape.ofTable(
            MANY_KEYS.size(),
            (size, to) -> {
              MANY_KEYS.load().send(size, to);
              to.send("right", "hot", new Item(0, "").padded(KB), size);
            },
            (size, in) ->
                in.table("left")
                    .join("it", in.table("right"), (key, item) -> "hot", Item::plus)
                    .toStream(),
            sums(MANY_KEYS)));
  }

  private void passing(
      Strain strain, String name, UnaryOperator<EventStream<String, Item>> operator) {
    add(strain, name, operator, Results.Kind.EVENTS, each(strain));
  }

  private void summing(
      Strain strain, String name, UnaryOperator<EventStream<String, Item>> operator) {
    add(strain, name, operator, Results.Kind.TABLE, sums(strain));
  }

  private void latest(
      Strain strain, String name, UnaryOperator<EventStream<String, Item>> operator) {
    add(strain, name, operator, Results.Kind.TABLE, each(strain));
  }

  private void add(
      Strain strain,
      String name,
      UnaryOperator<EventStream<String, Item>> operator,
      Results.Kind kind,
      HeapShape.Oracle oracle) {
    HeapShape.Job job = (size, in) -> operator.apply(strain.stream().build(size, in));
    all.put(
        strain.name() + "/" + name,
        new HeapShape(strain.size(), strain.load(), job, kind, oracle, null));
  }

  private static HeapShape.Oracle each(Strain strain) {
    return (size, results) -> {
      String note = new Item(0, "").padded(strain.noteBytes()).note();
      IntStream.range(0, size)
          .forEach(i -> results.add(strain.keyOf().apply(i), new Item(i + 1L, note)));
    };
  }

  private static HeapShape.Oracle sums(Strain strain) {
    return (size, results) -> {
      String note = new Item(0, "").padded(strain.noteBytes()).note();
      Map<String, Item> rows = new HashMap<>();
      IntStream.range(0, size)
          .forEach(i -> rows.merge(strain.keyOf().apply(i), new Item(i + 1L, note), Item::plus));
      rows.forEach(results::add);
    };
  }

  private static EventStream<String, Item> fanOut(int size, Inputs in) {
    BiFunction<String, Item, Iterable<KeyValue<String, Item>>> lazily =
        (key, seed) ->
            () ->
                IntStream.range(0, size)
                    .mapToObj(i -> KeyValue.of("k" + i, new Item(i + 1L, "").padded(KB)))
                    .iterator();
    return in.left().flatMap(lazily).withKeyCodec(Codec.string()).withValueCodec(Item.JSON);
  }

  /** One key's calls go one at a time, so a delay for each of those would take hours. */
  private static CompletableFuture<Item> answer(Strain strain, Item item) {
    return strain.equals(HOT_KEY)
        ? CompletableFuture.completedFuture(item)
        : new CompletableFuture<Item>().completeOnTimeout(item, 5, TimeUnit.MILLISECONDS);
  }

  private static void appendToList(String key, Item item, ProcessContext<Item> context) {
    ListState<Item> list = context.state(LIST);
    list.add(item);
    context.emit(list.get(list.size() - 1));
  }

  private static void putInMap(String key, Item item, ProcessContext<Item> context) {
    context.state(MAP).put(item.amount(), item);
    context.emit(context.state(MAP).get(item.amount()).orElseThrow());
  }

  private static void sumAndDefer(String key, Item item, ProcessContext<Item> context) {
    context.state(VALUE).set(item.plusAny(context.state(VALUE).get()));
    context.defer(later -> later.emit(later.state(VALUE).get().orElseThrow()));
  }

  private static Item sumWithState(String key, Optional<Item> item, BatchState<Item> state) {
    Item sum = item.orElseThrow().plusAny(state.get());
    state.update(sum);
    return sum;
  }
}
