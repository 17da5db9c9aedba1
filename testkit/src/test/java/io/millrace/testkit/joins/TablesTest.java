package io.millrace.testkit.joins;

import static io.millrace.testkit.joins.Texts.second;
import static io.millrace.testkit.joins.Texts.sink;
import static io.millrace.testkit.joins.Texts.source;
import static io.millrace.testkit.joins.Texts.timed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest {
  private final Topology.Builder topology = Topology.builder();

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3})
  void aGroupsOnlyRowGoesFromFiveToSevenWithNoZeroBetween(int seed) {
    topology
        .table("rows", Source.kafka("rows", Codec.string(), Codec.longs()))
        .groupBy(row -> "group", Codec.string())
        .reduce("sums", Long::sum, (sum, row) -> sum - row)
        .to(Sink.kafka("out"));
    try (var driver =
        TestDriver.of(topology.build(), TestOptions.defaults().instances(3).seed(seed))) {
      for (Long row : Arrays.asList(5L, 7L, null)) {
        driver.input("rows").send("k", row);
        driver.run();
      }

      assertThat(driver.output("out").values()).containsExactly(5L, 7L, null);
    }
  }

  @Test
  void theOffsetDecidesWithinAPartitionAndTimeBetweenThem() {
    topology.table("rows", timed("rows")).to(sink("out"));
    try (var driver = TestDriver.of(topology.build())) {
      var first = driver.input("rows").partition(0);
      first.send("within", "newer", second(20)).send("within", "later", second(10));
      first.send("between", "newer", second(20)).send("deleted", null, second(20));
      driver.restart();
      driver
          .input("rows")
          .partition(1)
          .send("between", "older", second(10))
          .send("deleted", "older", second(10));

      driver.output("out").expectLatest(Map.of("within", "later", "between", "newer"));
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void aVersionInAHeaderDecidesForDeletesToo() {
    topology
        .table(
            "rows", source("rows"), (row, about) -> Long.parseLong(about.headers().get(0).text()))
        .to(sink("out"));
    try (var driver = TestDriver.of(topology.build())) {
      var rows = driver.input("rows");
      rows.partition(0)
          .header("v", "2")
          .send("stays", "row", second(1))
          .send("goes", "row", second(9));
      driver.run();
      rows.partition(1).header("v", "1").send("stays", null, second(9));
      rows.partition(1).header("v", "3").send("goes", null, second(1));

      driver.output("out").expectLatest(Map.of("stays", "row"));
    }
  }

  @Test
  void aRowThatCannotBeDecodedStopsTheApplication() {
    topology
        .table("rows", Source.kafka("rows", Codec.string(), Codec.longs()))
        .to(Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("rows").partition(1).sendBytes("k".getBytes(UTF_8), new byte[3]);

      assertThatThrownBy(driver::run).hasMessageContainingAll("offset 0", "rows-1");
    }
  }

  @Test
  void aRowThatNoLongerPassesAFilterLeavesTheJoin() {
    var open = topology.table("a", source("a")).filter((key, row) -> row.equals("open"));
    open.outerJoin("j", topology.table("b", source("b")), Texts::pair).to(sink("out"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("a").send("k", "open");
      driver.input("b").send("k", "r");
      driver.run();
      driver.input("a").send("k", "closed");
      driver.run();
      driver.input("b").send("k", null);

      assertThat(driver.output("out").values()).containsExactly("open+r", "-+r", null);
    }
  }

  @Test
  void aCogroupFoldsEachStreamByItsOwnFunctionInWindows() {
    var words = topology.stream(timed("words"));
    var numbers =
        topology.stream(
            Source.kafka("numbers", Codec.string(), Codec.longs()).eventTime(Duration.ZERO));
    numbers
        .cogroup(Codec.longs(), () -> 0L, Long::sum)
        .with(words, (sum, word) -> sum + word.length())
        .aggregate("sums", Windows.tumbling(Duration.ofSeconds(10)))
        .toStream(OutputMode.APPEND)
        .mapValues(sum -> sum.start().getEpochSecond() + ": " + sum.value())
        .to(sink("out"));
    try (var driver =
        TestDriver.of(
            topology.build(), TestOptions.defaults().partitions("words", 3).instances(2))) {
      driver.input("numbers").send("k", 100L, second(1));
      driver.input("words").send("k", "four", second(2)).send("k", "three", second(12));
      driver.closeTime();

      driver.output("out").expectValues("0: 104", "10: 5");
    }
  }
}
