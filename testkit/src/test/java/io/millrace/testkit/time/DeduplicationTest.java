package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.ONE_PARTITION;
import static io.millrace.testkit.time.Ticks.lateTimes;
import static io.millrace.testkit.time.Ticks.send;
import static io.millrace.testkit.time.Ticks.source;
import static io.millrace.testkit.time.Ticks.topology;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeduplicationTest {
  private static final Source<String, Long> UNTIMED =
      Source.kafka("in", Codec.string(), Codec.longs());
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Topology FOR_A_MINUTE =
      topology(
          UNTIMED,
          in -> in.deduplicate("ids", n -> n % 10, Codec.longs(), MINUTE).to(Sink.kafka("out")));

  /** Each key has one id. */
  private static Topology withinWatermark(long delayMillis, long gapMillis) {
    return topology(
        source(delayMillis),
        in ->
            in.deduplicateWithinWatermark(
                    "ids", time -> "id", Codec.string(), Duration.ofMillis(gapMillis))
                .to(Sink.kafka("out")));
  }

  @Test
  void anIdIsRememberedForItsKeyFromWhenItPassedAndThroughALostDisk() {
    try (var driver = TestDriver.of(FOR_A_MINUTE, ONE_PARTITION)) {
      send(driver, 0, "a", 1, 11, 2);
      send(driver, 0, "b", 21);
      driver.advanceClock(Duration.ofSeconds(30));
      driver.loseLocalState();
      send(driver, 0, "a", 31);
      driver.advanceClock(Duration.ofSeconds(30));
      send(driver, 0, "a", 41, 51);
      assertThat(driver.output("out").values()).containsExactly(1L, 2L, 21L, 41L);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theGapDecidesWhetherOrNotTheWatermarkMovesBetweenRecords(boolean oneByOne) {
    try (var driver = TestDriver.of(withinWatermark(5, 10), ONE_PARTITION)) {
      for (long time : new long[] {100, 97, 110, 111, 106, 121, 122}) {
        send(driver, 0, "a", time);
        if (oneByOne) {
          driver.run();
        }
      }
      assertThat(driver.output("out").values()).containsExactly(100L, 111L, 122L);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void aCopyAtTheWatermarkIsCaughtAndAnOlderOneIsLate() {
    try (var driver = TestDriver.of(withinWatermark(0, 0), ONE_PARTITION)) {
      for (long time : new long[] {5, 5, 6, 5}) {
        send(driver, 0, "a", time);
        driver.run();
      }
      assertThat(driver.output("out").values()).containsExactly(5L, 6L);
      assertThat(lateTimes(driver)).containsExactly(5L);
    }
  }

  @Test
  void aNullIdStopsWithTheReason() {
    Topology topology =
        topology(UNTIMED, in -> in.deduplicate("ids", n -> null, Codec.longs(), MINUTE));
    assertThatThrownBy(
            () -> {
              try (var driver = TestDriver.of(topology)) {
                send(driver, 0, "a", 1);
                driver.run();
              }
            })
        .hasMessageContainingAll("deduplicate 'ids'", "offset 0", "its id is null");
  }

  @Test
  void mistakesShowAtBuild() {
    assertThatThrownBy(
            () ->
                topology(
                    UNTIMED,
                    in -> {
                      in.deduplicate("a", n -> n, Codec.longs(), Duration.ZERO);
                      in.deduplicateWithinWatermark("b", n -> n, Codec.longs(), MINUTE.negated());
                      in.deduplicate(
                          "c",
                          n -> n,
                          Codec.longs().convertedFrom(Codec.ints(), n -> (long) n),
                          MINUTE);
                    }))
        .hasMessageContainingAll(
            "deduplicate 'a' has a time to live of PT0S",
            "deduplicate 'b' has a gap of PT-1M",
            "deduplicate 'b' runs in event time",
            "deduplicate 'c' has an id codec with convertedFrom");
  }
}
