package io.millrace.benchmarks.millrace;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.millrace.Batches;
import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.joins.Within;
import io.millrace.process.Async;
import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.MapState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregators;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A small topology around each public operator, for the {@link Sweep}. */
final class Operators {
  /**
   * A value. Its note pads it, and passes into state and output wherever an operator keeps values.
   */
  record Item(long amount, String note) {
    static final Codec<Item> JSON = Codec.json(Item.class);

    Item plus(Item other) {
      return new Item(amount + other.amount, other.note);
    }

    Item minus(Item other) {
      return new Item(amount - other.amount, note);
    }

    Item plusAny(Optional<Item> other) {
      return other.map(this::plus).orElse(this);
    }

    /** With a new note of this length. */
    Item padded(int length) {
      return new Item(amount, "x".repeat(length));
    }

    String group() {
      return "g" + amount % 100;
    }
  }

  /** What a topology can read: two topics that are alike but for their seed. */
  record Inputs(Topology.Builder topology, String prefix) {
    Source<String, Item> source(String side) {
      return Source.kafka(prefix + side, Codec.string(), Item.JSON).eventTime(ofMillis(100));
    }

    EventStream<String, Item> left() {
      return topology.stream(source("left"));
    }

    EventStream<String, Item> right() {
      return topology.stream(source("right"));
    }

    Table<String, Item> table(String side) {
      return topology.table(side, source(side));
    }

    Batches<String, Item> batches(String side) {
      return topology.stream(source(side)).batches(side, SLIDE);
    }
  }

  /**
   * The operator that only decodes and encodes, against which the cost of larger values is held.
   */
  static final String PLAIN = "mapValues";

  private static final Duration SLIDE = ofMillis(250);
  private static final Duration SIZE = ofSeconds(1);
  private static final Within NEAR = Within.of(SLIDE);

  private final Map<String, Function<Inputs, EventStream<String, ?>>> all = new LinkedHashMap<>();

  private Operators() {}

  static Map<String, Function<Inputs, EventStream<String, ?>>> byName() {
    var operators = new Operators();
    operators.addStateless();
    operators.addKeyed();
    operators.addWindows();
    operators.addJoins();
    operators.addBatches();
    operators.all.putAll(SqlOperators.byName());
    return operators.all;
  }

  private void addStateless() {
    all.put(PLAIN, in -> in.left().mapValues(item -> item.plus(item)));
    all.put(
        "branch-flatMap-merge",
        in -> {
          var branches = in.left().branch((key, item) -> item.amount() % 2 == 0);
          return branches
              .matched()
              .flatMapValues(item -> List.of(item, item))
              .merge(branches.rest().filter((key, item) -> item.amount() % 3 == 0));
        });
    all.put(
        "mapAsync",
        in ->
            in.left()
                .mapAsync(
                    "call",
                    Async.concurrency(500),
                    (key, item) -> CompletableFuture.completedFuture(item)));
  }

  private void addKeyed() {
    all.put("reduce", in -> in.left().reduce("it", Item::plus).toStream());
    all.put(
        "keyBy-count", in -> in.left().keyBy(Item::group, Codec.string()).count("it").toStream());
    all.put(
        "top",
        in ->
            in.left()
                .aggregate(
                    "it", Aggregators.top(3, Comparator.comparingLong(Item::amount), Item.JSON))
                .toStream());
    all.put("timeToLive", in -> in.left().reduce("it", Item::plus).withTimeToLive(SIZE).toStream());
    all.put(
        "updateStateByKey",
        in -> in.left().updateStateByKey("it", Item.JSON, Operators::update).toStream());
    all.put("deduplicate", in -> in.left().deduplicate("it", Item::group, Codec.string(), SIZE));
    all.put(
        "deduplicateWithinWatermark",
        in -> in.left().deduplicateWithinWatermark("it", Item::group, Codec.string(), SIZE));
    all.put("ordered", in -> in.left().ordered("it"));
    all.put(
        "process",
        in ->
            in.left().process("it", Item.JSON, new Hoard(), Hoard.ITEMS, Hoard.BY_GROUP).results());
    all.put(
        "cogroup",
        in ->
            in.left()
                .cogroup(Item.JSON, () -> new Item(0, ""), Item::plus)
                .with(in.right(), Item::plus)
                .aggregate("it")
                .toStream());
    all.put(
        "table-groupBy",
        in ->
            in.table("left")
                .groupBy(Item::group, Codec.string())
                .reduce("it", Item::plus, Item::minus)
                .toStream());
  }

  private void addWindows() {
    addWindow("tumbling", Windows.tumbling(SIZE), OutputMode.APPEND);
    addWindow("hopping", Windows.hopping(SIZE, SLIDE), OutputMode.APPEND);
    addWindow("hopping-update", Windows.hopping(SIZE, SLIDE), OutputMode.UPDATE);
    addWindow("calendar", Windows.daily(ZoneOffset.UTC), OutputMode.APPEND);
    addWindow("sliding", Windows.sliding(SIZE), OutputMode.APPEND);
    addWindow("session", Windows.session(SLIDE), OutputMode.APPEND);
    addWindow("count-window", Windows.count(4, 2), OutputMode.APPEND);
    all.put(
        "windowAll",
        in ->
            in.left()
                .windowAll(Windows.tumbling(SIZE))
                .reduce("it", Item::plus)
                .toStream(OutputMode.APPEND));
  }

  private void addWindow(String name, Windows windows, OutputMode mode) {
    all.put(name, in -> in.left().window(windows).reduce("it", Item::plus).toStream(mode));
  }

  private void addJoins() {
    all.put("join", in -> in.left().join("it", in.right(), NEAR, Item::plus));
    all.put("outerJoin", in -> in.left().outerJoin("it", in.right(), NEAR, Operators::either));
    all.put("antiJoin", in -> in.left().antiJoin("it", in.right(), NEAR));
    all.put("joinLatest", in -> in.left().leftJoinLatest("it", in.table("right"), Item::plusAny));
    all.put("joinAsOf", in -> in.left().leftJoinAsOf("it", in.table("right"), Item::plusAny));
    all.put(
        "global-join",
        in ->
            in.left()
                .leftJoin(
                    in.topology().globalTable(in.source("right")),
                    (key, item) -> key,
                    Item::plusAny));
    all.put(
        "table-outerJoin",
        in -> in.table("left").outerJoin("it", in.table("right"), Operators::either).toStream());
    all.put(
        "foreign-key-join",
        in ->
            in.table("left")
                .leftJoin(
                    "it",
                    in.table("right"),
                    (key, item) -> key.substring(0, key.length() - 1) + item.amount() % 10,
                    Item::plusAny)
                .toStream());
  }

  private void addBatches() {
    all.put(
        "batches-reduceByKey", in -> in.batches("left").reduceByKey("it", Item::plus).toStream());
    all.put(
        "batches-join",
        in ->
            in.batches("left")
                .fullOuterJoin("it", in.batches("right"), Operators::either)
                .toStream());
    all.put(
        "batches-window",
        in -> in.batches("left").window("it", SLIDE.multipliedBy(2), SLIDE).toStream());
    all.put(
        "batches-reduceByKeyAndWindow",
        in -> in.batches("left").reduceByKeyAndWindow("it", Item::plus, SIZE, SLIDE).toStream());
    all.put(
        "batches-transform",
        in -> in.batches("left").transform("it", batch -> batch.records()).toStream());
    all.put(
        "batches-updateStateByKey",
        in ->
            in.batches("left")
                .updateStateByKey(
                    "it",
                    Item.JSON,
                    (items, before) -> items.isEmpty() ? Optional.empty() : update(items, before))
                .toStream());
  }

  static Optional<Item> update(List<Item> items, Optional<Item> before) {
    return items.stream().reduce(Item::plus).map(sum -> sum.plusAny(before));
  }

  private static Item either(Optional<Item> left, Optional<Item> right) {
    return left.map(item -> item.plusAny(right)).or(() -> right).orElseThrow();
  }

  /** Keeps a key's records in a list and a map until it goes quiet. */
  private static final class Hoard implements Processor<String, Item, Item> {
    static final KeyedState<ListState<Item>> ITEMS = KeyedState.list("items", Item.JSON);
    static final KeyedState<MapState<String, Long>> BY_GROUP =
        KeyedState.map("groups", Codec.string(), Codec.longs());

    @Override
    public void onRecord(String key, Item item, ProcessContext<Item> context) {
      context.state(ITEMS).add(item);
      context.state(BY_GROUP).put(item.group(), item.amount());
      context.setTimer(Timer.eventTime("quiet", context.eventTime().plus(SLIDE)));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<Item> context) {
      context.state(ITEMS).forEach(context::emit);
      context.state(ITEMS).clear();
      context.state(BY_GROUP).clear();
    }
  }
}
