package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.ONE_PARTITION;
import static io.millrace.testkit.time.Ticks.TENS;
import static io.millrace.testkit.time.Ticks.counts;
import static io.millrace.testkit.time.Ticks.expect;
import static io.millrace.testkit.time.Ticks.lateTimes;
import static io.millrace.testkit.time.Ticks.print;
import static io.millrace.testkit.time.Ticks.send;
import static io.millrace.testkit.time.Ticks.source;
import static io.millrace.testkit.time.Ticks.topology;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LateRecordsTest {
  private static final Topology WITH_LATE_STREAM =
      topology(
          source(0),
          in ->
              print(
                  in.window(TENS)
                      .onLate(late -> late.to(Sink.kafka("late")))
                      .count("counts")
                      .toStream(OutputMode.APPEND)));

  @Test
  void aLateRecordIsADeadLetterThatSaysWhereItWasAndHowLate() {
    try (var driver = TestDriver.of(counts(source(5), TENS), ONE_PARTITION)) {
      send(driver, 0, "a", 14, 1, 15);
      driver.input("in").header("trace", "t-1").send("b", 9L);
      driver.closeTime();

      expect(driver, "a [0, 10) 1", "a [10, 20) 2");
      assertThat(driver.deadLetters())
          .singleElement()
          .hasToString(
              "LATE at windowed count 'counts', offset 3 of in-0: its time is 1 ms behind the watermark");
      DeadLetter letter = driver.deadLetters().get(0);
      assertThat(letter.key(Codec.string())).isEqualTo("b");
      assertThat(letter.value(Codec.longs())).isEqualTo(9);
      assertThat(letter.headers()).contains(Header.of("trace", "t-1"));
      assertThat(driver.status().late()).isEqualTo(1);
      assertThat(driver.status().deadLetters()).isEqualTo(Map.of(BadRecord.LATE, 1L));
    }
  }

  @Test
  void aLateStreamTakesThePlaceOfDeadLettersAndIsCountedToo() {
    try (var driver = TestDriver.of(WITH_LATE_STREAM, ONE_PARTITION)) {
      send(driver, 0, "a", 1, 19, 9, 10);
      driver.closeTime();

      expect(driver, "a [0, 10) 1", "a [10, 20) 2");
      driver.output("late").expectLatest(Map.of("a", 9L));
      assertThat(driver.deadLetters()).isEmpty();
      assertThat(driver.status().late()).isEqualTo(1);
    }
  }

  @Test
  void aRecordIsJudgedByItsOwnPartitionAlone() {
    try (var driver =
        TestDriver.of(counts(source(0), TENS), TestOptions.defaults().partitions(2))) {
      send(driver, 0, "a", 100, 1);
      driver.run();
      send(driver, 1, "a", 2);
      driver.closeTime();

      expect(driver, "a [0, 10) 1", "a [100, 110) 1");
      assertThat(lateTimes(driver)).containsExactly(1L);
    }
  }

  @Test
  void aRecordThatMissesItsFirstHoppingWindowIsInNone() {
    Windows hops = Windows.hopping(Duration.ofMillis(20), Duration.ofMillis(10));
    try (var driver = TestDriver.of(counts(source(0), hops), ONE_PARTITION)) {
      send(driver, 0, "a", 10, 9);
      driver.closeTime();

      expect(driver, "a [0, 20) 1", "a [10, 30) 1");
      assertThat(lateTimes(driver)).containsExactly(9L);
    }
  }

  @Test
  void aCrashDoesNotReopenAClosedWindow() {
    try (var driver = TestDriver.of(counts(source(0), TENS), ONE_PARTITION)) {
      send(driver, 0, "a", 1, 10);
      driver.run();
      driver.crash();
      send(driver, 0, "a", 2);

      expect(driver, "a [0, 10) 1");
      assertThat(lateTimes(driver)).containsExactly(2L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void anOldRecordInANewPartitionIsADeadLetterThatCanBeSentAgain(int instances) {
    TestOptions options = ONE_PARTITION.instances(instances).config(config -> config.withWidth(2));
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      send(driver, 0, "a", 1, 25);
      driver.run();
      driver.addPartitions("in", 1);
      List.of("a", "b", "c", "d").forEach(key -> send(driver, 1, key, 2, 3));
      send(driver, 1, "a", 21);
      driver.closeTime();

      expect(driver, "a [0, 10) 1", "a [20, 30) 2");
      assertThat(lateTimes(driver)).containsExactlyInAnyOrder(2L, 3L, 2L, 3L, 2L, 3L, 2L, 3L);
      assertThat(driver.lateRecords()).allMatch(letter -> letter.partition() == 1);
      assertThat(driver.status().late()).isEqualTo(8);
    }
  }

  @Test
  void anOldRecordInANewPartitionGoesToTheLateStream() {
    try (var driver = TestDriver.of(WITH_LATE_STREAM, ONE_PARTITION)) {
      send(driver, 0, "a", 1, 25);
      driver.run();
      driver.addPartitions("in", 1);
      send(driver, 1, "a", 2);

      driver.output("late").expectValues(2L);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCountWindowsResultIsJudgedByItsLastRecordWhereverCommitsFall(boolean commitBetween) {
    Topology chain =
        topology(
            source(0),
            in ->
                print(
                    in.window(Windows.count(1))
                        .count("each")
                        .toStream(OutputMode.APPEND)
                        .window(TENS)
                        .count("counts")
                        .toStream(OutputMode.APPEND)));
    try (var driver = TestDriver.of(chain, ONE_PARTITION)) {
      send(driver, 0, "a", 100);
      if (commitBetween) {
        driver.run();
      }
      send(driver, 0, "a", 1);
      driver.closeTime();

      expect(driver, "a [100, 110) 1");
      assertThat(driver.lateRecords()).hasSize(1);
    }
  }
}
