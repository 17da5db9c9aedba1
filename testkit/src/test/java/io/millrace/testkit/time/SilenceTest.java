package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.IDLE_TIMEOUT;
import static io.millrace.testkit.time.Ticks.TENS;
import static io.millrace.testkit.time.Ticks.counts;
import static io.millrace.testkit.time.Ticks.expect;
import static io.millrace.testkit.time.Ticks.lateTimes;
import static io.millrace.testkit.time.Ticks.print;
import static io.millrace.testkit.time.Ticks.row;
import static io.millrace.testkit.time.Ticks.send;
import static io.millrace.testkit.time.Ticks.source;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.status.Status;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Idle partitions and silent sources, within one worker and between several. */
@ParameterizedClass
@ValueSource(ints = {1, 3})
class SilenceTest {
  private final TestOptions options;

  SilenceTest(int instances) {
    options = TestOptions.defaults().instances(instances);
  }

  @Test
  void aPartitionThatNeverGetsARecordHoldsWindowsOpenOnlyUntilItIsIdle() {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      sendToThree(driver, 1, 10);
      driver.advanceClock(IDLE_TIMEOUT.minusSeconds(1));
      sendToThree(driver, 11);
      expect(driver);
      driver.advanceClock(Duration.ofSeconds(1));
      expect(driver, "a [0, 10) 3");

      sendToThree(driver, 20);
      expect(driver, "a [0, 10) 3", "a [10, 20) 6");
    }
  }

  @Test
  void anIdlePartitionFollowsTheSlowestActiveOneAndHoldsTimeAgainOnceItWakes() {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      driver.advanceClock(IDLE_TIMEOUT.minusSeconds(1));
      send(driver, 0, "a", 20);
      send(driver, 1, "a", 500);
      driver.advanceClock(Duration.ofSeconds(1));

      send(driver, 3, "b", 15, 25);
      assertThat(lateTimes(driver)).containsExactly(15L);
      send(driver, 0, "a", 500);
      expect(driver);
      send(driver, 3, "b", 30);
      expect(driver, "a [20, 30) 1", "b [20, 30) 1");
    }
  }

  @Test
  void whenAWholeSourceIsSilentTimeStandsStillAtItsHighestWatermark() {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      send(driver, 0, "a", 1);
      send(driver, 1, "a", 11);
      driver.advanceClock(Duration.ofDays(1));
      expect(driver, "a [0, 10) 1");

      send(driver, 2, "a", 12, 20);
      expect(driver, "a [0, 10) 1");
      send(driver, 1, "a", 13);
      driver.advanceClock(IDLE_TIMEOUT);
      expect(driver, "a [0, 10) 1", "a [10, 20) 3");
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void advanceWhenQuietClosesTheLastWindowByTheClockLessTheDelay() {
    Windows minutes = Windows.tumbling(Duration.ofMinutes(1));
    try (var driver = TestDriver.of(counts(source(10_000).advanceWhenQuiet(), minutes), options)) {
      long now = driver.now().toEpochMilli();
      send(driver, 0, "a", now, now, now, now);
      driver.advanceClock(Duration.ofSeconds(69));
      expect(driver);
      driver.advanceClock(Duration.ofSeconds(1));
      expect(driver, row("a", now, now + 60_000, 4));
    }
  }

  @Test
  void advanceWhenQuietLeavesTimeAloneWhileAnyPartitionIsActive() {
    try (var driver = TestDriver.of(counts(source(0).advanceWhenQuiet(), TENS), options)) {
      for (long time = 0; time < 5; time++) {
        send(driver, 0, "a", time);
        driver.advanceClock(IDLE_TIMEOUT.minusSeconds(1));
      }
      expect(driver);
      driver.advanceClock(Duration.ofSeconds(1));
      expect(driver, "a [0, 10) 5");
    }
  }

  @Test
  void whatWasSentWhileTheApplicationWasDownIsNotTakenForSilence() {
    try (var driver = TestDriver.of(counts(source(0).advanceWhenQuiet(), TENS), options)) {
      sendToThree(driver, 1);
      driver.stop();
      sendToThree(driver, 2);
      send(driver, 3, "a", 3);
      driver.advanceClock(Duration.ofHours(5));
      driver.restart();
      driver.advanceClock(IDLE_TIMEOUT);

      expect(driver, "a [0, 10) 7");
    }
  }

  @Test
  void partitionsThatWereIdleBeforeARestartDoNotRunAheadOfABacklog() {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      send(driver, 0, "a", 1);
      driver.advanceClock(IDLE_TIMEOUT);
      driver.stop();
      send(driver, 0, "a", 100);
      IntStream.of(1, 2, 3).forEach(partition -> send(driver, partition, "a", 2));
      driver.restart();
      driver.closeTime();

      expect(driver, "a [0, 10) 4", "a [100, 110) 1");
    }
  }

  @Test
  void aSilentSourceDoesNotFollowAnotherSource() {
    var topology = Topology.builder();
    var both = topology.stream(source(0)).merge(topology.stream(source("silent", 0)));
    print(both.window(TENS).count("counts").toStream(OutputMode.APPEND));
    try (var driver = TestDriver.of(topology.build(), options)) {
      send(driver, 0, "a", 1, 100);
      driver.advanceClock(Duration.ofHours(1));
      expect(driver);
      assertThat(driver.status().watermarks().get(0).heldBy()).startsWith("silent-");

      driver.input("silent").send("a", 2L).send("a", 10L);
      driver.advanceClock(IDLE_TIMEOUT);
      expect(driver, "a [0, 10) 2");
    }
  }

  @Test
  void statusNamesTheActivePartitionThatIdleOnesFollow() {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      driver.advanceClock(IDLE_TIMEOUT.minusSeconds(1));
      send(driver, 2, "a", 10);
      driver.advanceClock(Duration.ofSeconds(1));
      send(driver, 2, "a", 20);
      assertThat(driver.status().watermarks())
          .containsExactly(
              new Status.Watermark("counts", Optional.of(Instant.ofEpochMilli(20)), "in-2"));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 29, 35, 3600})
  void theFirstPartitionThatAProducerComesBackToPullsNoOtherForward(int secondsDown) {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      IntStream.range(0, 4).forEach(partition -> send(driver, partition, "a", 1));
      driver.advanceClock(Duration.ofSeconds(secondsDown));
      for (int partition = 0; partition < 4; partition++) {
        send(driver, partition, "a", 2, 12, 22);
        driver.advanceClock(Duration.ofSeconds(5));
      }
      expect(driver, "a [0, 10) 8", "a [10, 20) 4");
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 20, 30, 45})
  void aSourceWithRareRecordsStillClosesItsWindows(int secondsApart) {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      sendToThree(driver, 1);
      for (long time = 10; time <= 50; time += 10) {
        driver.advanceClock(Duration.ofSeconds(secondsApart));
        send(driver, 0, "a", time);
      }
      assertThat(driver.output("out").values()).startsWith("a [0, 10) 3", "a [10, 20) 1");
    }
  }

  @Test
  void recordsThatHaveNoTimeDoNotEndIdleness() {
    try (var driver = TestDriver.of(counts(source(0), TENS), options)) {
      for (long time = 0; time <= 12; time++) {
        sendToThree(driver, time);
        driver.input("in").partition(3).send("a", null).sendBytes(new byte[1], new byte[3]);
        driver.advanceClock(Duration.ofSeconds(5));
      }
      expect(driver, "a [0, 10) 30");
    }
  }

  private static void sendToThree(TestDriver driver, long... times) {
    IntStream.range(0, 3).forEach(partition -> send(driver, partition, "a", times));
  }
}
