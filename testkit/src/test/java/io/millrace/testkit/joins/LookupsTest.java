package io.millrace.testkit.joins;

import static io.millrace.testkit.joins.Texts.second;
import static io.millrace.testkit.joins.Texts.sink;
import static io.millrace.testkit.joins.Texts.source;
import static io.millrace.testkit.joins.Texts.timed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins of a stream with a table or a global table. */
class LookupsTest {
  private final Topology.Builder topology = Topology.builder();

  @Test
  void aRowThatIsNewerThanTheEventMatchesAsLatestButNotAsOf() {
    try (var driver = TestDriver.of(everyLookup())) {
      driver.input("rows").send("k", "row", second(20));
      driver.input("events").send("k", "event", second(10));
      driver.closeTime();

      driver.output("latest").expectValues("event+row");
      driver.output("as-of").expectValues("event+-");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void nothingIsJoinedUntilTheTableHasLoadedWhatItHeldAtTheStart(int seed) {
    var options = TestOptions.defaults().partitions("rows", 3).instances(1 + seed % 3).seed(seed);
    try (var driver = TestDriver.of(everyLookup(), options)) {
      for (int i = 0; i < 20; i++) {
        driver.input("events").send("k" + i, "event", second(1));
      }
      for (int i = 0; i < 400; i++) {
        driver.input("rows").send("k" + i % 20, "version " + i / 20, second(i));
      }
      driver.crash();

      assertThat(driver.output("latest").values()).hasSize(20).containsOnly("event+version 19");
      assertThat(driver.output("global").values()).hasSize(20).containsOnly("event+version 19");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5})
  void afterARestartEventsWaitForTheRowsThatWereWrittenMeanwhile(int seed) {
    var options = TestOptions.defaults().partitions("rows", 3).instances(1 + seed % 3).seed(seed);
    try (var driver = TestDriver.of(everyLookup(), options)) {
      driver.input("rows").send("k0", "old");
      driver.stop();
      for (int i = 0; i < 20; i++) {
        driver.input("rows").send("k" + i, "new");
        driver.input("events").send("k" + i, "event");
      }
      driver.advanceClock(Duration.ofSeconds(seed == 0 ? 0 : 1));
      driver.restart();

      assertThat(driver.output("latest").values()).hasSize(20).containsOnly("event+new");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void anAggregateIsLoadedToo(int seed) {
    topology.stream(source("events"))
        .joinLatest("j", topology.stream(source("ticks")).count("counts"), Texts::pair)
        .to(sink("out"));
    try (var driver =
        TestDriver.of(topology.build(), TestOptions.defaults().instances(2).seed(seed))) {
      driver.input("events").send("k", "event");
      IntStream.range(0, 300).forEach(i -> driver.input("ticks").partition(i % 4).send("k", "t"));

      driver.output("out").expectValues("event+300");
    }
  }

  @Test
  void anEmptyTableHoldsNothingUp() {
    try (var driver = TestDriver.of(everyLookup())) {
      driver.input("events").send("k", "event");

      driver.output("latest").expectValues("event+-");
      driver.output("global").expectValues("event+-");
    }
  }

  @Test
  void anAsOfJoinWaitsForTheTableAndGivesEachEventTheRowOfItsTime() {
    try (var driver = TestDriver.of(everyLookup())) {
      for (int time : List.of(9, 10, 19, 20, 30)) {
        driver.input("events").send("k", "" + time, second(time));
      }
      driver.output("as-of").expectValues();

      driver
          .input("rows")
          .send("k", "a", second(10))
          .send("k", "b", second(20))
          .send("k", null, second(30));
      driver.advanceWatermark(second(31));
      driver.output("as-of").expectValues("9+-", "10+a", "19+a", "20+b", "30+-");
    }
  }

  @Test
  void anAsOfJoinWaitsForATableWhoseFeedIsHeldUp() {
    try (var driver = TestDriver.of(everyLookup(), TestOptions.defaults().partitions(1))) {
      Instant start = driver.now();
      driver.input("rows").send("k", "old");
      driver.advanceClock(Duration.ofSeconds(2));
      driver.input("events").send("k", "event");
      driver.advanceClock(Duration.ofSeconds(35));
      driver.output("as-of").expectValues();
      assertThat(driver.status().watermarks())
          .filteredOn(watermark -> watermark.operator().equals("as-of"))
          .extracting(watermark -> watermark.heldBy())
          .containsExactly("rows-0");

      driver.input("rows").send("k", "new", start.plusSeconds(1)).send("k", "newer");
      driver.output("as-of").expectValues("event+new");
      assertThat(driver.status().late()).isZero();
    }
  }

  @Test
  void aQuietTableFollowsTheClockIfAskedAndAnUpdateThatComesBehindIsCounted() {
    topology.stream(timed("events"))
        .leftJoinAsOf(
            "as-of", topology.table("rows", timed("rows").advanceWhenQuiet()), Texts::pair)
        .to(sink("as-of"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("rows").send("k", "row", driver.now().minus(Duration.ofDays(30)));
      driver.input("events").send("k", "event");
      driver.output("as-of").expectValues();

      driver.advanceClock(Duration.ofSeconds(31));
      driver.output("as-of").expectValues("event+row");

      driver.input("rows").send("k", "held up", driver.now().minusSeconds(40));
      driver.input("events").send("k", "next");
      driver.advanceClock(Duration.ofSeconds(31));
      driver.output("as-of").expectValues("event+row", "next+held up");
      assertThat(driver.status().late()).isEqualTo(1);
    }
  }

  @Test
  void aGlobalTableFollowsUpdatesDeletesAndAddedPartitions() {
    try (var driver = TestDriver.of(everyLookup(), TestOptions.defaults().instances(2))) {
      driver.input("rows").send("x", "old", second(1)).send("y", "old", second(1));
      driver.run();
      driver.addPartitions("rows", 1);
      driver.input("rows").partition(4).send("x", "new", second(2)).send("y", null, second(2));
      driver.run();
      driver.input("events").send("x", "x").send("y", "y");

      driver.output("global").expectValues("x+new", "y+-");
    }
  }

  @Test
  void aGlobalRowThatCannotBeDecodedStopsTheApplication() {
    var numbers = topology.globalTable(Source.kafka("rows", Codec.string(), Codec.longs()));
    topology.stream(source("events"))
        .join(numbers, (key, event) -> key, Texts::pair)
        .to(sink("out"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("rows").partition(1).sendBytes("k".getBytes(UTF_8), new byte[3]);

      assertThatThrownBy(driver::run).hasMessageContainingAll("offset 0", "rows-1");
    }
  }

  private Topology everyLookup() {
    var events = topology.stream(timed("events"));
    var rows = topology.table("rows", timed("rows"));
    events.leftJoinLatest("latest", rows, Texts::pair).to(sink("latest"));
    events.leftJoinAsOf("as-of", rows, Texts::pair).to(sink("as-of"));
    events
        .leftJoin(topology.globalTable(source("rows")), (key, event) -> key, Texts::pair)
        .to(sink("global"));
    return topology.build();
  }
}
