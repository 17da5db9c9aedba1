package io.millrace.testkit.joins;

import static io.millrace.testkit.joins.Rig.sink;
import static io.millrace.testkit.joins.Rig.source;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.SameWindow;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.joins.Within;
import io.millrace.state.Codec;
import io.millrace.testkit.internal.Difference;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Every join against a plain computation, with records in any partition, partitions added, tiny
 * caches, several instances and crashes. The parameter is the seed.
 */
class JoinPropertiesTest {
  private static final int DELAY = 4_000;
  private static final int RECORDS = 400;

  private record Row(String key, String value, long time) {}

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("millrace.seeds", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void streamJoinsMatchANestedLoopAndFeedAWindowWithNothingLate(int seed) {
    Random random = new Random(seed);
    int before = random.nextInt(3) * 1_500;
    int after = random.nextInt(3) * 6_000;
    Within within = Within.before(ofMillis(before)).andAfter(ofMillis(after));
    var topology = Topology.builder();
    var a = topology.stream(source("a").eventTime(ofMillis(DELAY)));
    var b = topology.stream(source("b").eventTime(ofMillis(DELAY)));
    a.join("inner", b, within, JoinPropertiesTest::pair).to(sink("inner"));
    a.leftJoin("left", b, within, JoinPropertiesTest::pair).to(sink("left"));
    a.rightJoin("right", b, within, JoinPropertiesTest::pair).to(sink("right"));
    a.join("self", a, within, JoinPropertiesTest::pair).to(sink("self"));
    a.join(
            "window",
            b,
            SameWindow.of(Windows.hopping(ofMillis(6_000), ofMillis(4_000))),
            JoinPropertiesTest::pair)
        .to(sink("window"));
    var outer = a.outerJoin("outer", b, within, JoinPropertiesTest::pair);
    var semi = a.semiJoin("semi", b, within);
    var anti = a.antiJoin("anti", b, within);
    outer.to(sink("outer"));
    semi.to(sink("semi"));
    anti.to(sink("anti"));
    outer
        .merge(semi)
        .merge(anti)
        .filter((key, value) -> !key.startsWith(Rig.CLOSING))
        .windowAll(Windows.tumbling(ofMillis(1_000)))
        .count("per-second")
        .toStream(OutputMode.APPEND)
        .mapValues(count -> count.start().getEpochSecond() + ":" + count.value())
        .to(sink("per-second"));
    Rig rig = Rig.shaken(seed).topic("a", 4).topic("b", 3).start(topology);

    List<Row> lefts = new ArrayList<>();
    List<Row> rights = new ArrayList<>();
    for (int i = 0; i < RECORDS; i++) {
      Row row = new Row(skewedKey(random), "v" + i, 250L * (i + random.nextInt(DELAY / 250 + 1)));
      if (random.nextBoolean()) {
        lefts.add(row);
        rig.send("a", row.time(), row.key(), row.value());
      } else {
        rights.add(row);
        rig.sendAnywhere("b", row.time(), row.key(), row.value());
      }
      disturb(rig, i, "a");
    }
    rig.close("a", "b");

    BiPredicate<Long, Long> near = (left, right) -> left - before <= right && right <= left + after;
    List<Row> pairs = pairs(lefts, rights, near);
    List<Row> alone =
        lefts.stream().filter(row -> pairs(List.of(row), rights, near).isEmpty()).toList();
    List<Row> leftOnly = map(alone, value -> value + "+-");
    List<Row> rightOnly =
        map(
            rights.stream().filter(row -> pairs(lefts, List.of(row), near).isEmpty()).toList(),
            value -> "-+" + value);
    assertThat(rig.deadLetters()).isEmpty();
    assertEvents(rig, "inner", pairs);
    assertEvents(rig, "left", concat(pairs, leftOnly));
    assertEvents(rig, "right", concat(pairs, rightOnly));
    assertEvents(rig, "outer", concat(pairs, concat(leftOnly, rightOnly)));
    assertEvents(rig, "semi", lefts.stream().filter(row -> !alone.contains(row)).toList());
    assertEvents(rig, "anti", alone);
    assertEvents(rig, "self", pairs(lefts, lefts, near));
    assertEvents(
        rig,
        "window",
        pairs(lefts, rights, (l, r) -> Math.max(l, r) < Math.min(l, r) / 4_000 * 4_000 + 6_000));
    Map<Long, Long> perSecond =
        concat(concat(pairs, lefts), concat(leftOnly, rightOnly)).stream()
            .collect(Collectors.groupingBy(row -> row.time() / 1_000, Collectors.counting()));
    assertThat(rig.events("per-second"))
        .containsExactlyInAnyOrderElementsOf(
            perSecond.entrySet().stream()
                .map(e -> "all=" + e.getKey() + ":" + e.getValue())
                .toList());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void tableJoinsEndAsAJoinOfTheFinalTables(int seed) {
    Random random = new Random(seed);
    var topology = Topology.builder();
    Table<String, String> a = topology.table("a", source("a"));
    Table<String, String> b =
        topology.table("b", source("b")).filter((key, value) -> !value.endsWith("3"));
    a.join("inner", b, JoinPropertiesTest::pair).to(sink("inner"));
    a.leftJoin("left", b, JoinPropertiesTest::pair).to(sink("left"));
    a.outerJoin("outer", b, JoinPropertiesTest::pair).to(sink("outer"));
    a.join("fk", b, (key, row) -> foreignKey(row), JoinPropertiesTest::pair).to(sink("fk"));
    a.leftJoin("fk-left", b, (key, row) -> foreignKey(row), JoinPropertiesTest::pair)
        .to(sink("fk-left"));
    a.join("fk-self", a, (key, row) -> foreignKey(row), JoinPropertiesTest::pair)
        .to(sink("fk-self"));
    a.mapValues(row -> Long.parseLong(row))
        .withValueCodec(Codec.longs())
        .groupBy(number -> foreignKey(number.toString()), Codec.string())
        .reduce("sums", Long::sum, (sum, number) -> sum - number)
        .mapValues(sum -> sum.toString())
        .to(sink("sums"));
    Rig rig = Rig.shaken(seed).topic("a", 4).topic("b", 3).start(topology);

    Map<String, String> lefts = new TreeMap<>();
    Map<String, String> rights = new TreeMap<>();
    for (int i = 0; i < 2 * RECORDS; i++) {
      boolean isLeft = random.nextInt(3) > 0;
      String key = "k" + random.nextInt(isLeft ? 200 : 12);
      String value = random.nextInt(5) == 0 ? null : String.valueOf(random.nextInt(1_000));
      rig.sendAnywhere(isLeft ? "a" : "b", i, key, value);
      (isLeft ? lefts : rights).compute(key, (same, old) -> value);
      disturb(rig, i, "a");
    }
    rig.settle();

    rights.values().removeIf(value -> value.endsWith("3"));
    Map<String, String> outer = joined(lefts, rights, (key, row) -> key, true);
    rights.forEach((key, row) -> outer.putIfAbsent(key, "-+" + row));
    Map<String, String> sums = new TreeMap<>();
    lefts.values().stream()
        .filter(row -> foreignKey(row) != null)
        .forEach(
            row ->
                sums.merge(
                    foreignKey(row), row, (x, y) -> "" + (Long.parseLong(x) + Long.parseLong(y))));
    assertThat(rig.rows("inner")).isEqualTo(joined(lefts, rights, (key, row) -> key, false));
    assertThat(rig.rows("left")).isEqualTo(joined(lefts, rights, (key, row) -> key, true));
    assertThat(rig.rows("outer")).isEqualTo(outer);
    assertThat(rig.rows("fk"))
        .isEqualTo(joined(lefts, rights, (key, row) -> foreignKey(row), false));
    assertThat(rig.rows("fk-left"))
        .isEqualTo(joined(lefts, rights, (key, row) -> foreignKey(row), true));
    assertThat(rig.rows("fk-self"))
        .isEqualTo(joined(lefts, lefts, (key, row) -> foreignKey(row), false));
    assertThat(rig.rows("sums")).isEqualTo(sums);
    assertThat(rig.deadLetters()).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void asOfJoinsGiveTheRowOfEachEventsTimeAlsoThroughAnAggregate(int seed) {
    Random random = new Random(seed);
    var topology = Topology.builder();
    var events = topology.stream(source("a").eventTime(ofMillis(DELAY)));
    Table<String, String> table = topology.table("b", source("b").eventTime(ofMillis(DELAY)));
    events.joinAsOf("inner", table, JoinPropertiesTest::pair).to(sink("inner"));
    events.leftJoinAsOf("left", table, JoinPropertiesTest::pair).to(sink("left"));
    events
        .joinAsOf("counted", events.count("counts"), JoinPropertiesTest::pair)
        .to(sink("counted"));
    Rig rig = Rig.shaken(seed).topic("a", 3).topic("b", 4).start(topology);

    List<Row> rows = new ArrayList<>();
    Map<String, TreeMap<Long, String>> versions = new HashMap<>();
    for (int i = 0; i < RECORDS; i++) {
      Row row = new Row(skewedKey(random), "v" + i, 250L * (i + random.nextInt(DELAY / 250 + 1)));
      TreeMap<Long, String> ofKey = versions.computeIfAbsent(row.key(), key -> new TreeMap<>());
      if (random.nextBoolean() || ofKey.containsKey(row.time())) {
        rows.add(row);
        rig.send("a", row.time(), row.key(), row.value());
      } else {
        ofKey.put(row.time(), random.nextInt(5) == 0 ? null : row.value());
        rig.sendAnywhere("b", row.time(), row.key(), ofKey.get(row.time()));
      }
      disturb(rig, i, "b");
    }
    rig.close("a", "b");

    List<Row> left = new ArrayList<>();
    List<Row> counted = new ArrayList<>();
    for (Row row : rows) {
      var version = Optional.ofNullable(versions.get(row.key()).floorEntry(row.time()));
      left.add(new Row(row.key(), pair(row.value(), version.map(Map.Entry::getValue)), row.time()));
      int count = pairs(List.of(row), rows, (own, other) -> other <= own).size();
      counted.add(new Row(row.key(), pair(row.value(), count), row.time()));
    }
    assertThat(rig.deadLetters()).isEmpty();
    assertEvents(rig, "left", left);
    assertEvents(rig, "inner", left.stream().filter(row -> !row.value().endsWith("-")).toList());
    assertEvents(rig, "counted", counted);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void latestAndGlobalJoinsSeeAllThatTheirTablesHeldAtTheStart(int seed) {
    Random random = new Random(seed);
    Rig rig = Rig.shaken(seed).topic("a", 3).topic("b", 4).topic("c", 2);
    Map<String, String> table = new HashMap<>();
    Map<String, Long> counts = new HashMap<>();
    for (int i = 0; i < RECORDS; i++) {
      String key = skewedKey(random);
      String value = random.nextInt(5) == 0 ? null : "r" + i;
      rig.sendAnywhere("b", i, key, value);
      rig.sendAnywhere("c", i, key, "tick");
      table.compute(key, (same, old) -> value);
      counts.merge(key, 1L, Long::sum);
    }
    var topology = Topology.builder();
    var events = topology.stream(source("a"));
    var ticks = topology.stream(source("c").eventTime(Duration.ZERO));
    events
        .leftJoinLatest("table", topology.table("b", source("b")), JoinPropertiesTest::pair)
        .to(sink("table"));
    events
        .leftJoinLatest("counted", ticks.count("counts"), JoinPropertiesTest::pair)
        .to(sink("counted"));
    events
        .leftJoin(topology.globalTable(source("b")), (key, value) -> key, JoinPropertiesTest::pair)
        .to(sink("global"));

    List<Row> looked = new ArrayList<>();
    List<Row> counted = new ArrayList<>();
    for (int i = 0; i < RECORDS; i++) {
      String key = skewedKey(random);
      rig.sendAnywhere("a", i, key, "v" + i);
      looked.add(new Row(key, pair("v" + i, Optional.ofNullable(table.get(key))), i));
      counted.add(new Row(key, pair("v" + i, Optional.ofNullable(counts.get(key))), i));
      if (i == RECORDS / 4) {
        rig.start(topology);
      } else if (i > RECORDS / 4) {
        disturb(rig, i, "a");
      }
    }
    rig.settle();

    assertEvents(rig, "table", looked);
    assertEvents(rig, "global", looked);
    assertEvents(rig, "counted", counted);
  }

  private static void disturb(Rig rig, int records, String topic) {
    if (records == RECORDS / 2) {
      rig.addPartition(topic);
    }
    rig.shake();
  }

  private static String skewedKey(Random random) {
    return "k" + (int) Math.pow(60, Math.pow(random.nextDouble(), 2));
  }

  /** One row in fifteen has none, and some refer to keys that never exist. */
  private static String foreignKey(String row) {
    int number = Integer.parseInt(row) % 15;
    return number == 14 ? null : "k" + number;
  }

  private static String pair(Object left, Object right) {
    return side(left) + "+" + side(right);
  }

  private static String side(Object value) {
    return value instanceof Optional<?> maybe
        ? maybe.map(String::valueOf).orElse("-")
        : value.toString();
  }

  private static List<Row> pairs(List<Row> lefts, List<Row> rights, BiPredicate<Long, Long> near) {
    List<Row> pairs = new ArrayList<>();
    for (Row left : lefts) {
      for (Row right : rights) {
        if (left.key().equals(right.key()) && near.test(left.time(), right.time())) {
          pairs.add(
              new Row(
                  left.key(),
                  pair(left.value(), right.value()),
                  Math.max(left.time(), right.time())));
        }
      }
    }
    return pairs;
  }

  private static Map<String, String> joined(
      Map<String, String> lefts,
      Map<String, String> rights,
      BinaryOperator<String> keyOf,
      boolean keepsAll) {
    Map<String, String> rows = new TreeMap<>();
    lefts.forEach(
        (key, row) -> {
          Optional<String> right = Optional.ofNullable(keyOf.apply(key, row)).map(rights::get);
          if (keepsAll || right.isPresent()) {
            rows.put(key, pair(row, right));
          }
        });
    return rows;
  }

  private static List<Row> map(List<Row> rows, UnaryOperator<String> change) {
    return rows.stream()
        .map(row -> new Row(row.key(), change.apply(row.value()), row.time()))
        .toList();
  }

  private static List<Row> concat(List<Row> first, List<Row> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  private static void assertEvents(Rig rig, String topic, List<Row> expected) {
    Stream<String> found =
        rig.records(topic).stream()
            .map(
                each ->
                    new Row(
                        new String(each.key(), UTF_8),
                        new String(each.value(), UTF_8),
                        each.timestamp()))
            .map(Row::toString);
    assertThat(Difference.between(expected.stream().map(Row::toString).toList(), found.toList()))
        .as(topic)
        .isEmpty();
  }
}
