package io.millrace.testkit;

import static io.millrace.testkit.TestDriverTest.NOON;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What a test can see besides the outputs. */
class InspectionTest {
  @Test
  void stateHoldsEachKeysCommittedValueAndNoDeletedKey() {
    var topology = Topology.builder();
    var amounts = topology.stream(Source.kafka("in", Codec.string(), Codec.longs()));
    amounts.count("count").to(Sink.kafka("a"));
    amounts.reduce("sum", Long::sum).to(Sink.kafka("b"));
    amounts
        .aggregate("digits", Aggregator.<Long, String>of(Codec.string(), () -> "", (s, n) -> s + n))
        .to(Sink.kafka("c"));
    amounts
        .updateStateByKey(
            "last",
            Codec.longs(),
            (values, before) -> Optional.of(values.get(values.size() - 1)).filter(n -> n != 0))
        .to(Sink.kafka("d"));
    try (var driver = TestDriver.of(topology.build(), TestOptions.defaults().instances(2))) {
      driver.input("in").send("ann", 3L).send("bob", 5L);
      driver.run();
      driver.input("in").send("ann", 4L).send("bob", 0L);
      driver.loseLocalState();

      assertThat(driver.state("count")).isEqualTo(Map.of("ann", 2L, "bob", 2L));
      assertThat(driver.state("sum")).isEqualTo(Map.of("ann", 7L, "bob", 5L));
      assertThat(driver.state("digits")).isEqualTo(Map.of("ann", "34", "bob", "50"));
      assertThat(driver.state("last")).isEqualTo(Map.of("ann", 4L));
      assertThatThrownBy(() -> driver.state("total")).hasMessageContaining("count, sum");
    }
  }

  @Test
  void theSizeOfStateFallsWhenWindowsClose() {
    try (var driver = TestDriver.of(TestDriverTest.clicksPerMinute())) {
      for (int i = 0; i < 1000; i++) {
        driver.input("clicks").send("user" + i, "a", NOON);
      }
      assertThat(driver.stateBytes("per-minute")).isGreaterThan(7_000);
      driver.closeTime();
      assertThat(driver.stateBytes("per-minute")).isLessThan(4 * 100);
      assertThatThrownBy(() -> driver.state("per-minute")).hasMessageContaining("windows(...)");
    }
  }

  @Test
  void badAndLateRecordsCanBeReadBack() {
    try (var driver = TestDriver.of(TestDriverTest.clicksPerMinute())) {
      driver.advanceWatermark(NOON.plusSeconds(60));
      driver.input("clicks").partition(2).send("ann", "late", NOON);
      driver.input("clicks").partition(2).send(null, "keyless", NOON.plusSeconds(61));

      assertThat(driver.deadLetters()).hasSize(2);
      assertThat(driver.lateRecords())
          .singleElement()
          .satisfies(
              late -> {
                assertThat(late.value(Codec.string())).isEqualTo("late");
                assertThat(late.partition()).isEqualTo(2);
              });
    }
  }

  @Test
  void aFailureShowsWhatWasExpectedWhatCameAndWhichWatermarkWaits() {
    try (var driver = TestDriver.of(TestDriverTest.clicksPerMinute())) {
      driver.input("clicks").send("ann", "a", NOON).send("ann", "b", NOON.plusSeconds(70));
      driver.advanceWatermark(NOON.plusSeconds(60));

      assertThatThrownBy(() -> driver.output("counts").expectValues(1L, 5L))
          .hasMessageContainingAll(
              "expected:   [1, 5]",
              "came:       [1]",
              "missing:    [5]",
              "The watermark of 'per-minute' is at 2024-05-01T12:01:00Z, held by clicks-");
    }
  }
}
