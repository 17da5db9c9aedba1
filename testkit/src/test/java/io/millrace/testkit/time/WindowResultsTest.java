package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.ONE_PARTITION;
import static io.millrace.testkit.time.Ticks.TENS;
import static io.millrace.testkit.time.Ticks.counts;
import static io.millrace.testkit.time.Ticks.expect;
import static io.millrace.testkit.time.Ticks.print;
import static io.millrace.testkit.time.Ticks.row;
import static io.millrace.testkit.time.Ticks.send;
import static io.millrace.testkit.time.Ticks.source;
import static io.millrace.testkit.time.Ticks.topology;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.TestOutput;
import io.millrace.testkit.TestRecord;
import io.millrace.windowing.Aggregators;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowResultsTest {
  @Test
  void aWindowBefore1970GoesThroughAKafkaSink() {
    Topology raw =
        topology(
            source(0),
            in ->
                in.window(TENS).count("counts").toStream(OutputMode.APPEND).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(raw, ONE_PARTITION)) {
      send(driver, 0, "a", -15, 0);

      TestOutput<String, WindowResult<Long>> out = driver.output("out");
      out.expectLatest(
          Map.of(
              "a", new WindowResult<>(Instant.ofEpochMilli(-20), Instant.ofEpochMilli(-10), 1L)));
      assertThat(out.records().get(0).timestamp()).isAfterOrEqualTo(Instant.EPOCH);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void windowsOverWindowsLoseNothingWhenTheWatermarkJumps(int instances) {
    Topology chain =
        topology(
            source(0),
            in ->
                print(
                    in.window(Windows.tumbling(Duration.ofSeconds(5)))
                        .count("fives")
                        .toStream(OutputMode.APPEND)
                        .windowAll(Windows.tumbling(Duration.ofSeconds(10)))
                        .aggregate("tens", Aggregators.sum(count -> count.value()))
                        .toStream(OutputMode.APPEND)));
    try (var driver = TestDriver.of(chain, TestOptions.defaults().instances(instances))) {
      driver.input("in").send("a", 1_000L).send("a", 2_000L);
      driver.advanceWatermark(Instant.ofEpochSecond(20));

      expect(driver, "all [0, 10000) 2");
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2024-02-15T00:30+01:00, 2024-02-15T00:00+01:00, 24",
    "2024-03-31T23:59+02:00, 2024-03-31T00:00+01:00, 23",
    "2024-10-27T23:59+01:00, 2024-10-27T00:00+02:00, 25"
  })
  void aDayInBerlinRunsFromMidnightToMidnight(OffsetDateTime time, OffsetDateTime day, int hours) {
    try (var driver = TestDriver.of(counts(source(0), Windows.daily(ZoneId.of("Europe/Berlin"))))) {
      send(driver, 0, "a", time.toInstant().toEpochMilli());
      driver.closeTime();

      long start = day.toInstant().toEpochMilli();
      expect(driver, row("a", start, start + hours * 3_600_000L, 1));
    }
  }

  @Test
  void aRecordBetweenTwoSessionsMakesThemOne() {
    try (var driver =
        TestDriver.of(counts(source(20), Windows.session(ofMillis(10))), ONE_PARTITION)) {
      send(driver, 0, "a", 0, 16, 8);
      driver.closeTime();
      expect(driver, "a [0, 26) 3");
    }
  }

  @Test
  void updatesRetractASessionThatHasBecomePartOfAnother() {
    Topology updates = counts(source(20), Windows.session(ofMillis(10)), OutputMode.UPDATE);
    try (var driver = TestDriver.of(updates, ONE_PARTITION)) {
      for (long time : List.of(0L, 16L, 8L)) {
        send(driver, 0, "a", time);
        driver.run();
      }
      driver.closeTime();
      assertThat(driver.output("out").values())
          .containsExactly("a [0, 10) 1", "a [16, 26) 1", "a [16, 26) retracted", "a [0, 26) 3");
    }
  }

  @Test
  void aSlidingSumOfDoublesDoesNotDrift() {
    Topology lastTwo =
        topology(
            source(0),
            in ->
                print(
                    in.mapValues(time -> time == 0 ? 0x1p54 : 1.0)
                        .withValueCodec(Codec.doubles())
                        .window(Windows.count(2, 1))
                        .reduce("sums", Double::sum)
                        .toStream(OutputMode.APPEND)));
    try (var driver = TestDriver.of(lastTwo, ONE_PARTITION)) {
      send(driver, 0, "a", 0, 1, 2);
      expect(driver, row("a", 0, 2, 0x1p54), "a [1, 3) 2.0");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "APPEND   | ''                       | a [0, 10) 1; b [0, 10) 2",
        "UPDATE   | a [0, 10) 1; b [0, 10) 1 | b [0, 10) 2; b [10, 20) 1",
        "COMPLETE | a [0, 10) 1; b [0, 10) 1 | a [0, 10) 1; b [0, 10) 2; b [10, 20) 1"
      })
  void theModeDecidesWhichRowsACommitEmits(OutputMode mode, String first, String second) {
    try (var driver = TestDriver.of(counts(source(0), TENS, mode), ONE_PARTITION)) {
      TestOutput<String, String> out = driver.output("out");
      send(driver, 0, "a", 1);
      send(driver, 0, "b", 2);
      assertThat(newRows(out)).isEqualTo(first);
      send(driver, 0, "b", 3, 10);
      assertThat(newRows(out)).isEqualTo(second);
    }
  }

  @Test
  void withoutEventTimeCompleteOutputGoesByTheKafkaTimestampAndNothingIsLate() {
    Topology untimed =
        counts(Source.kafka("in", Codec.string(), Codec.longs()), TENS, OutputMode.COMPLETE);
    try (var driver = TestDriver.of(untimed, ONE_PARTITION)) {
      driver.input("in").send("a", 0L, Instant.ofEpochMilli(100));
      driver.run();
      driver.input("in").send("a", 0L, Instant.ofEpochMilli(1));
      expect(driver, "a [100, 110) 1", "a [0, 10) 1", "a [100, 110) 1");
    }
  }

  @Test
  void readyMadeAggregatorsCombineAcrossInstances() {
    Topology combined =
        topology(
            source(10),
            in ->
                print(
                    in.windowAll(Windows.hopping(ofMillis(15), ofMillis(10)))
                        .aggregate(
                            "stats",
                            Aggregators.combine(
                                Aggregators.<Long>mean(time -> time),
                                Aggregators.top(2, Comparator.<Long>naturalOrder(), Codec.longs()),
                                (mean, top) -> mean + " " + top))
                        .toStream(OutputMode.APPEND)));
    try (var driver = TestDriver.of(combined, TestOptions.defaults().instances(3))) {
      IntStream.range(0, 4).forEach(partition -> send(driver, partition, "a", 6 + 3 * partition));
      driver.closeTime();
      expect(driver, "all [0, 15) 9.0 [12, 9]", "all [10, 25) 13.5 [15, 12]");
    }
  }

  private static String newRows(TestOutput<String, String> out) {
    return out.newRecords().stream()
        .map(TestRecord::value)
        .sorted()
        .collect(Collectors.joining("; "));
  }
}
