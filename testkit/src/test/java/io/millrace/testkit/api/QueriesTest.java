package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.NUMBERS;
import static io.millrace.testkit.api.Fixtures.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.query.Page;
import io.millrace.query.StateUnavailableException;
import io.millrace.query.TableView;
import io.millrace.query.WindowView;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What handles give for each kind of operator, and what they refuse. */
class QueriesTest {
  private final Topology.Builder topology = Topology.builder();

  private TestDriver driver(TestOptions options, String... queried) {
    List.of(queried).forEach(topology::allowQueries);
    return TestDriver.of(topology.build(), options);
  }

  @OnEveryLayout
  void aggregatesGiveTheirResultsThroughHandlesThatOutliveRebalances(TestOptions options) {
    var numbers = topology.stream(NUMBERS);
    numbers.reduce("sum", Long::sum).to(Sink.kafka("a"));
    numbers
        .aggregate("text", Aggregator.<Long>count().withFinish(n -> n + " times", Codec.string()))
        .to(Sink.kafka("b"));
    numbers
        .updateStateByKey(
            "last",
            Codec.longs(),
            (values, before) -> Optional.of(values.get(values.size() - 1)).filter(n -> n != 0))
        .groupBy(n -> n % 2, Codec.longs())
        .count("parity")
        .to(Sink.kafka("c"));
    try (var driver = driver(options, "sum", "text", "last", "parity")) {
      TableView<String, Long> sums = driver.table("sum");
      TableView<String, Long> last = driver.table("last");
      driver.input("in").send("ann", 3L).send("bob", 5L);
      assertThat(last.get("bob")).contains(5L);

      driver.restart();
      driver.addInstance();
      driver.input("in").send("ann", 4L).send("bob", 0L);
      assertThat(sums.get("ann")).contains(7L);
      assertThat(sums.get("cy")).isEmpty();
      assertThat(last.get("bob")).as("deleted, but still on disk").isEmpty();
      assertThat(last.range(null, null, 10).rows()).containsExactly(KeyValue.of("ann", 4L));
      assertThat(driver.table("text").get("bob")).contains("2 times");
      assertThat(driver.table("parity").range(null, null, 10).rows())
          .containsExactly(KeyValue.of(0L, 1L));

      driver.stop();
      assertThatThrownBy(() -> sums.get("ann"))
          .isInstanceOfSatisfying(
              StateUnavailableException.class,
              e -> assertThat(e.reason()).isEqualTo(StateUnavailableException.Reason.STOPPED));
    }
  }

  @OnEveryLayout
  void aJoinGivesOnlyItsRowsAndAnyOtherTableCanKeepItsOwn(TestOptions options) {
    Table<String, String> left = topology.table("left", TEXT);
    Table<String, String> right =
        topology.table("right", Source.kafka("right", Codec.string(), Codec.string()));
    left.join("both", right, String::concat).withValueCodec(Codec.string()).to(Sink.kafka("a"));
    left.join("referring", right, (key, row) -> row, String::concat)
        .withValueCodec(Codec.string())
        .keepRows("referred");
    right.filter((key, row) -> !row.equals("hidden")).keepRows("shown");
    try (var driver = driver(options, "both", "referred", "shown")) {
      driver.input("in").send("a", "b").send("c", "d");
      driver.input("right").send("a", "1").send("b", "2");

      assertThat(driver.table("both").range(null, null, 9).rows())
          .containsExactly(KeyValue.of("a", "b1"));
      assertThat(driver.table("both").get("c")).isEmpty();
      assertThat(driver.table("referred").get("a")).contains("b2");
      assertThat(driver.table("shown").get("a")).contains("1");

      driver.input("right").send("a", "hidden").send("b", null);
      assertThat(driver.table("referred").get("a")).isEmpty();
      assertThat(driver.table("shown").range(null, null, 9).rows()).isEmpty();
    }
  }

  @Test
  void valueStatesAreReadByNameUntilTheyExpire() {
    var all = KeyedState.list("all", Codec.string());
    var first = KeyedState.value("first", Codec.string());
    var recent = KeyedState.value("recent", Codec.string()).withTimeToLive(Duration.ofHours(1));
    topology.stream(TEXT)
        .<String>process(
            "seen",
            Codec.string(),
            (key, value, context) -> {
              context.state(first).set(context.state(first).get().orElse(value));
              context.state(recent).set(value);
            },
            recent,
            first,
            all);
    try (var driver = driver(TestOptions.defaults(), "seen")) {
      driver.input("in").send("ann", "a").send("ann", "b");
      assertThat(driver.table("seen", "recent").get("ann")).contains("b");
      driver.advanceClock(Duration.ofHours(1));
      assertThat(driver.table("seen", "recent").get("ann")).isEmpty();
      assertThat(driver.table("seen", "first").get("ann")).contains("a");
      assertThatThrownBy(() -> driver.table("seen", "all"))
          .hasMessage("process 'seen' has the value states [first, recent]. Name one of them");
    }
  }

  @Test
  void aCallerMayChangeWhatItIsGiven() {
    Codec<byte[]> sharing = Codec.of("raw", bytes -> bytes, bytes -> bytes);
    topology.stream(Source.kafka("in", Codec.string(), sharing)).reduce("last", (a, b) -> b);
    try (var driver = driver(TestOptions.defaults(), "last")) {
      TableView<String, byte[]> last = driver.table("last");
      driver.input("in").send("k", new byte[] {1});
      // From a layer, and then from the backend.
      for (int round = 0; round < 2; round++) {
        last.get("k").orElseThrow()[0]++;
        last.range(null, null, 1).rows().get(0).value()[0]++;
        assertThat(last.get("k").orElseThrow()).containsExactly(1);
        driver.restart();
      }
    }
  }

  @OnEveryLayout
  void rangesOfNumbersAreInNumericOrderAndGoOnFromPageToPage(TestOptions options) {
    topology.stream(Source.kafka("in", Codec.longs(), Codec.longs()))
        .updateStateByKey(
            "rows",
            Codec.longs(),
            (values, before) -> Optional.of(values.get(values.size() - 1)).filter(n -> n % 4 != 0));
    Random random = new Random(1);
    long[] odd = {Long.MIN_VALUE, -1, 0, Long.MAX_VALUE};
    Supplier<Long> anyKey =
        () -> random.nextInt(8) == 0 ? odd[random.nextInt(4)] : random.nextLong(-300, 300);
    TreeMap<Long, Long> expected = new TreeMap<>();
    try (var driver = driver(options, "rows")) {
      TableView<Long, Long> rows = driver.table("rows");
      for (int round = 0; round < 30; round++) {
        for (int left = 1 + random.nextInt(round % 10 == 0 ? 400 : 20); left > 0; left--) {
          long key = anyKey.get();
          long value = random.nextInt(100);
          driver.input("in").send(key, value);
          expected.compute(key, (same, before) -> value % 4 == 0 ? null : value);
        }
        if (round % 12 == 11) {
          driver.restart();
        }
        Long from = random.nextInt(4) == 0 ? null : anyKey.get();
        Long to = random.nextInt(4) == 0 ? null : anyKey.get();
        int limit = 1 + random.nextInt(100);
        Page<Long, Long> page = rows.range(from, to, limit);
        List<KeyValue<Long, Long>> found = new ArrayList<>(page.rows());
        while (page.next().isPresent()) {
          assertThat(page.rows()).hasSize(limit);
          page = rows.range(page.next().get(), to, limit);
          found.addAll(page.rows());
        }
        assertThat(found)
            .as("from %s to %s", from, to)
            .isEqualTo(
                expected.entrySet().stream()
                    .filter(
                        row ->
                            (from == null || row.getKey() >= from)
                                && (to == null || row.getKey() < to))
                    .map(row -> KeyValue.of(row.getKey(), row.getValue()))
                    .toList());
      }
    }
  }

  @Test
  void aPageOfLargeRowsEndsEarly() {
    topology.stream(Source.kafka("in", Codec.ints(), Codec.ints()))
        .mapValues(size -> new byte[size])
        .withValueCodec(Codec.bytes())
        .reduce("large", (a, b) -> b);
    try (var driver = driver(TestOptions.defaults(), "large")) {
      IntStream.range(-3, 3).forEach(key -> driver.input("in").send(key, 4 << 20));
      Page<Integer, byte[]> page = driver.<Integer, byte[]>table("large").range(null, null, 100);
      assertThat(page.rows()).extracting(KeyValue::key).containsExactly(-3, -2, -1, 0);
      assertThat(page.next()).contains(1);
    }
  }

  @Test
  void whatCannotBeQueriedIsAMistakeOfTheTopology() {
    topology.table("users", TEXT).to(Sink.kafka("a"));
    topology.stream(Source.kafka("other", Codec.string(), Codec.longs()))
        .window(Windows.count(3))
        .count("threes")
        .toStream(OutputMode.APPEND);
    topology.allowQueries("users").allowQueries("threes").allowQueries("uesrs");
    assertThatThrownBy(topology::build)
        .hasMessageContainingAll(
            "table 'users' stores nothing that a query can read",
            "keepRows(name)",
            "windowed count 'threes' stores nothing",
            "No operator is named 'uesrs'. The names are [threes, users]");
  }

  @Test
  void aWrongHandleOrQuestionIsRefusedWithItsFix() {
    var numbers = topology.stream(NUMBERS.eventTime(Duration.ofDays(1)));
    numbers.count("closed");
    numbers.count("open");
    numbers.keyBy(Long::doubleValue, Codec.doubles()).count("doubles");
    numbers
        .window(Windows.tumbling(Duration.ofMillis(1)))
        .count("millis")
        .toStream(OutputMode.UPDATE);
    try (var driver = driver(TestOptions.defaults(), "open", "doubles", "millis")) {
      assertThatThrownBy(() -> driver.table("closed"))
          .hasMessageContaining("allowQueries(\"closed\")");
      assertThatThrownBy(() -> driver.table("millis")).hasMessageContaining("windows(...)");
      assertThatThrownBy(() -> driver.windows("open")).hasMessageContaining("table(...)");
      assertThatThrownBy(() -> driver.table("open", "x")).hasMessageContaining("no named states");
      TableView<Object, Long> open = driver.table("open");
      assertThatThrownBy(() -> open.get(1L)).hasMessageContainingAll("'string'", "java.lang.Long");
      assertThatThrownBy(() -> open.range(null, null, 10_001)).hasMessageContaining("1 to 10000");
      assertThatThrownBy(() -> open.range(Set.of(4), null, null, 1)).hasMessageContaining("0 to 3");
      assertThatThrownBy(() -> driver.table("doubles").range(null, null, 1))
          .hasMessageContaining("doubles for keys");

      for (int i = 0; i <= WindowView.MAX_WINDOWS; i++) {
        driver.input("in").send("k", 1L, Instant.ofEpochMilli(i));
      }
      WindowView<String, Long> millis = driver.windows("millis");
      assertThatThrownBy(() -> millis.get("k", Instant.MIN, Instant.MAX))
          .hasMessageContaining("shorter");
      assertThat(millis.get("k", Instant.ofEpochMilli(1), Instant.MAX))
          .hasSize(WindowView.MAX_WINDOWS);
    }
  }

  @Test
  void calendarWindowsAndSessionsThatWaitForTheWatermarkAreRead() {
    var numbers = topology.stream(NUMBERS.eventTime(Duration.ofDays(9)));
    numbers
        .window(Windows.monthly(ZoneOffset.ofHours(2)))
        .count("months")
        .toStream(OutputMode.APPEND);
    numbers
        .window(Windows.session(Duration.ofHours(1)).withMaxLength(Duration.ofDays(1)))
        .count("visits")
        .toStream(OutputMode.APPEND);
    Instant march = Instant.parse("2024-02-29T22:00:00Z");
    try (var driver = driver(TestOptions.defaults(), "months", "visits")) {
      driver.input("in").send("k", 1L, march).send("k", 1L, march.plusSeconds(60));
      driver.advanceWatermark(march.plusSeconds(30));
      assertThat(driver.<String, Long>windows("months").get("k", Instant.MIN, Instant.MAX))
          .containsExactly(new WindowResult<>(march, march.plus(Duration.ofDays(31)), 2L));
      assertThat(driver.<String, Long>windows("visits").get("k", Instant.MIN, Instant.MAX))
          .containsExactly(new WindowResult<>(march, march.plusSeconds(3600), 1L));
    }
  }

  record Id(long number) {}

  @Test
  void aKeyOfAnotherTypeAndAFailingFunctionAreNamedWithoutTheState() {
    AtomicReference<String> text = new AtomicReference<>("1");
    topology.stream(NUMBERS)
        .keyBy(Id::new, Codec.json(Id.class))
        .aggregate(
            "ids",
            Aggregator.<Long>count().withFinish(n -> Long.valueOf(text.get()), Codec.longs()));
    try (var driver = driver(TestOptions.defaults(), "ids")) {
      driver.input("in").send("k", 7L);
      TableView<Object, Long> ids = driver.table("ids");
      assertThat(ids.get(new Id(7))).contains(1L);
      for (Object wrong : List.of(7L, "{\"number\":7}", Map.of("number", 7))) {
        assertThatThrownBy(() -> ids.get(wrong))
            .isInstanceOf(IllegalArgumentException.class)
            .hasMessageContainingAll("'ids'", "'json'", wrong.getClass().getName(), "key type");
      }
      text.set("private");
      assertThatThrownBy(() -> ids.get(new Id(7)))
          .hasMessageContainingAll("'ids'", "NumberFormatException")
          .hasMessageNotContaining("private");
    }
  }
}
