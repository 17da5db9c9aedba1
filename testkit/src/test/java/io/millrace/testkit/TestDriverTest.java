package io.millrace.testkit;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.MillraceException;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TestDriverTest {
  static final Instant NOON = Instant.parse("2024-05-01T12:00:00Z");

  static Topology viewsByPage() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("clicks", Codec.string(), Codec.string()))
        .keyBy(page -> page, Codec.string())
        .count("views")
        .to(Sink.kafka("views"));
    return topology.build();
  }

  static Topology clicksPerMinute() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("clicks", Codec.string(), Codec.string()).eventTime(Duration.ZERO))
        .window(Windows.tumbling(Duration.ofMinutes(1)))
        .count("per-minute")
        .toStream(OutputMode.APPEND)
        .mapValues(result -> result.value())
        .to(Sink.kafka("counts", Codec.string(), Codec.longs()));
    return topology.build();
  }

  @Test
  void recordsSentTogetherAreProcessedTogether() {
    try (var driver = TestDriver.of(viewsByPage())) {
      driver.input("clicks").send("ann", "/home").send("bob", "/home").send("ann", "/cart");
      driver.output("views").expectValues(2L, 1L);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9})
  void countsSurviveCrashesRestartsAndScaling(long seed) {
    try (var driver = TestDriver.of(viewsByPage(), TestOptions.defaults().seed(seed))) {
      List<Runnable> events =
          List.of(
              driver::run,
              driver::crash,
              driver::addInstance,
              driver::run,
              driver::crash,
              driver::restart,
              () -> driver.addPartitions("clicks", 3),
              driver::addInstance,
              driver::crashInstance,
              driver::removeInstance);
      for (Runnable event : events) {
        for (int i = 0; i < 30; i++) {
          driver.input("clicks").send("user" + i, "/" + i % 3);
        }
        event.run();
      }
      driver.output("views").expectLatest(Map.of("/0", 100L, "/1", 100L, "/2", 100L));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void aWindowClosesWhenTheTestMovesEventTimePastIt(int instances) {
    try (var driver =
        TestDriver.of(clicksPerMinute(), TestOptions.defaults().instances(instances))) {
      var counts = driver.output("counts");
      driver
          .input("clicks")
          .send("ann", "a", NOON)
          .send("ann", "b", NOON)
          .send("ann", "c", NOON.plusSeconds(70));
      driver.advanceWatermark(NOON.plusSeconds(59));
      counts.expectValues();
      driver.advanceWatermark(NOON.plusSeconds(60));
      counts.expectValues(2L);
      driver.closeTime();
      counts.expectValues(2L, 1L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void quietPartitionsStopHoldingTimeBackOnceTheClockPassesTheIdleTimeout(int instances) {
    try (var driver =
        TestDriver.of(clicksPerMinute(), TestOptions.defaults().instances(instances))) {
      driver.input("clicks").send("ann", "a", NOON).send("ann", "b", NOON.plusSeconds(70));
      driver.advanceClock(Duration.ofSeconds(29));
      driver.output("counts").expectValues();
      driver.advanceClock(Duration.ofSeconds(1));
      driver.output("counts").expectValues(1L);
    }
  }

  @Test
  void aFailureIsThrownToTheTestAndWhatWasCommittedCanStillBeRead() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.ints()))
        .mapValues(n -> 12 / n)
        .to(Sink.kafka("out", Codec.string(), Codec.ints()));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("in").send("a", 4);
      driver.run();
      driver.input("in").send("a", 0);
      assertThatThrownBy(driver::run)
          .isInstanceOf(MillraceException.class)
          .hasRootCauseInstanceOf(ArithmeticException.class);
      driver.output("out").expectValues(3);
    }
  }
}
