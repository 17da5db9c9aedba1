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
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.Status;
import io.millrace.testkit.Advice;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WatermarksTest {
  private static final TestOptions TWO_PARTITIONS = TestOptions.defaults().partitions(2);

  @ParameterizedTest
  @CsvSource({"1, 0", "3, 0", "2, 7"})
  void aRekeyedBacklogOfHoursHasNothingLate(int instances, long seed) {
    Topology rekeyed =
        topology(
            source(10_000),
            in ->
                print(
                    in.keyBy(time -> "r" + time % 7, Codec.string())
                        .window(Windows.tumbling(Duration.ofMinutes(1)))
                        .count("counts")
                        .toStream(OutputMode.APPEND)));
    Map<List<Long>, Long> expected = new HashMap<>();
    Random random = new Random(seed);
    try (var driver =
        TestDriver.of(rekeyed, TestOptions.defaults().instances(instances).seed(seed))) {
      for (int partition = 0; partition < 4; partition++) {
        // Sparser partitions run through the hours faster.
        for (long now = 8_000; now < 3 * 3_600_000; now += 4_000L * (partition + 1)) {
          long time = now - random.nextInt(8_001);
          send(driver, partition, "k", time);
          expected.merge(List.of(time % 7, time - time % 60_000), 1L, Long::sum);
        }
      }
      driver.closeTime();

      assertThat(driver.deadLetters()).isEmpty();
      List<String> rows = new ArrayList<>();
      expected.forEach((at, n) -> rows.add(row("r" + at.get(0), at.get(1), at.get(1) + 60_000, n)));
      expect(driver, rows.toArray(String[]::new));
    }
  }

  @Test
  void aRecordADayAheadOfTheClockIsADeadLetterAndMakesNothingLate() {
    try (var driver = TestDriver.of(counts(source(0), TENS), ONE_PARTITION)) {
      long now = driver.now().toEpochMilli();
      send(driver, 0, "a", now + Duration.ofDays(1).toMillis());
      LongStream.range(now - 10, now).forEach(time -> send(driver, 0, "a", time));
      driver.closeTime();

      expect(driver, row("a", now - 10, now, 10));
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .containsExactly(BadRecord.BAD_TIMESTAMP);
    }
  }

  @Test
  void aRecordALittleAheadCountsButMovesTheWatermarkOnlyToTheClock() {
    try (var driver = TestDriver.of(counts(source(100), TENS), ONE_PARTITION)) {
      long now = driver.now().toEpochMilli();
      send(driver, 0, "a", now + 1_800_000, now - 50);
      driver.closeTime();

      expect(
          driver, row("a", now - 50, now - 40, 1), row("a", now + 1_800_000, now + 1_800_010, 1));
    }
  }

  @Test
  void timesThatAreMissingOrOutOfRangeAreDeadLetters() {
    Map<Long, Instant> times = Map.of(1L, Instant.MIN, 2L, Instant.MAX, 3L, Instant.EPOCH);
    var source =
        Source.kafka("in", Codec.string(), Codec.longs()).eventTime(times::get, Duration.ZERO);
    try (var driver = TestDriver.of(counts(source, TENS), ONE_PARTITION)) {
      send(driver, 0, "a", 0, 1, 2, 3);
      driver.closeTime();

      expect(driver, "a [0, 10) 1");
      assertThat(driver.status().deadLetters()).isEqualTo(Map.of(BadRecord.BAD_TIMESTAMP, 3L));
    }
  }

  @Test
  void withNoDelayTwoRecordsOfOneTimeInSeparateCommitsBothCount() {
    Map<Windows, String> expected =
        Map.of(
            TENS,
            "a [10, 20) 2",
            Windows.session(Duration.ofMillis(5)),
            "a [10, 15) 2",
            Windows.session(Duration.ofMillis(5)).withMaxLength(Duration.ofMillis(1)),
            "a [10, 11) 2",
            Windows.sliding(Duration.ofMillis(5)),
            "a [6, 11) 2");
    expected.forEach(
        (windows, row) -> {
          try (var driver = TestDriver.of(counts(source(0), windows), ONE_PARTITION)) {
            send(driver, 0, "a", 10);
            driver.run();
            send(driver, 0, "a", 10);
            driver.closeTime();
            expect(driver, row);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void statusShowsEachWatermarkAndThePartitionThatHoldsItBack(int instances) {
    Topology chain =
        topology(
            source(5),
            in ->
                print(
                    in.ordered("first")
                        .windowAll(TENS)
                        .count("second")
                        .toStream(OutputMode.APPEND)));
    try (var driver = TestDriver.of(chain, TWO_PARTITIONS.instances(instances))) {
      send(driver, 0, "a", 100);
      expectWatermarks(driver, Optional.empty(), "in-1");
      send(driver, 1, "a", 50);
      expectWatermarks(driver, Optional.of(Instant.ofEpochMilli(45)), "in-1");
      send(driver, 1, "a", 200);
      expectWatermarks(driver, Optional.of(Instant.ofEpochMilli(95)), "in-0");
      driver.crash();
      expectWatermarks(driver, Optional.of(Instant.ofEpochMilli(95)), "in-0");
    }
  }

  @Test
  void mergedSourcesMoveAtTheSlowerOnesPace() {
    var topology = Topology.builder();
    var both = topology.stream(source(0)).merge(topology.stream(source("slow", 20)));
    print(both.window(TENS).count("counts").toStream(OutputMode.APPEND));
    try (var driver = TestDriver.of(topology.build(), ONE_PARTITION)) {
      send(driver, 0, "a", 1, 100);
      driver.input("slow").send("a", 29L);
      expect(driver);
      assertThat(driver.status().watermarks().get(0).heldBy()).isEqualTo("slow-0");
      driver.input("slow").send("a", 2L).send("a", 30L);
      expect(driver, "a [0, 10) 2");
    }
  }

  @Test
  void tasksWithNoPartitionOfTheSourceHoldNothingUp() {
    TestOptions wide = ONE_PARTITION.instances(2).config(config -> config.withWidth(5));
    try (var driver = TestDriver.of(counts(source(0), TENS), wide)) {
      Stream.of("a", "b", "c").forEach(key -> send(driver, 0, key, 1));
      send(driver, 0, "a", 10);
      expect(driver, "a [0, 10) 1", "b [0, 10) 1", "c [0, 10) 1");
    }
  }

  @Test
  void alreadyPartitionedTasksDoNotWaitForEachOther() {
    try (var driver = TestDriver.of(counts(source(0).alreadyPartitioned(), TENS))) {
      driver.input("in").send("a", 1L).send("a", 10L);
      expect(driver, "a [0, 10) 1");
    }
    try (var driver = TestDriver.of(counts(source(0), TENS))) {
      driver.input("in").send("a", 1L).send("a", 10L);
      expect(driver);
    }
  }

  @Test
  void aKeyInTheWrongPartitionBreaksTheClaimAndStopsTheApplication() {
    try (var driver = TestDriver.of(counts(source(0).alreadyPartitioned(), TENS), TWO_PARTITIONS)) {
      send(driver, 0, "a", 1);
      send(driver, 1, "a", 1);
      Advice.follow(
          driver, driver::run, "'counts'", "offset 0 of in-", "Remove alreadyPartitioned()");
      driver.closeTime();
      assertThat(driver.output("out").values()).hasSize(1);
      assertThat(driver.deadLetters()).hasSize(1);
    }
  }

  @Test
  void aPartitionFarAheadWaitsForTheOneThatHasABacklog() {
    long[] read = new long[2];
    long[] aheadWhenBehindEnded = new long[1];
    long records = 130_000;
    Topology watched =
        topology(
            source(0),
            in ->
                print(
                    in.peek(
                            (key, time) -> {
                              if (++read[key.equals("behind") ? 0 : 1] == records
                                  && key.equals("behind")) {
                                aheadWhenBehindEnded[0] = read[1];
                              }
                            })
                        .window(Windows.tumbling(Duration.ofMillis(records)))
                        .count("counts")
                        .toStream(OutputMode.APPEND)));
    try (var driver = TestDriver.of(watched, TWO_PARTITIONS)) {
      send(driver, 0, "behind", LongStream.range(0, records).toArray());
      send(driver, 1, "ahead", LongStream.range(records, 2L * records).toArray());
      driver.closeTime();

      assertThat(aheadWhenBehindEnded[0]).isBetween(1L, 110_000L);
      expect(
          driver, row("behind", 0, records, records), row("ahead", records, 2L * records, records));
    }
  }

  private static void expectWatermarks(TestDriver driver, Optional<Instant> time, String heldBy) {
    assertThat(driver.status().watermarks())
        .containsExactly(
            new Status.Watermark("first", time, heldBy),
            new Status.Watermark("second", time, heldBy));
  }
}
