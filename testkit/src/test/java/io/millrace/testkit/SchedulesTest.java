package io.millrace.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BinaryOperator;
import org.junit.jupiter.api.Test;

class SchedulesTest {
  record Mean(long value, long count) {
    Mean with(long n) {
      return new Mean((value * count + n) / (count + 1), count + 1);
    }
  }

  private static Topology reducing(BinaryOperator<Long> reducer) {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .keyBy(n -> "group" + n % 3, Codec.string())
        .reduce("reduced", reducer)
        .to(Sink.kafka("out"));
    return topology.build();
  }

  private static Topology averaging(Codec<Mean> states) {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .aggregate("means", Aggregator.<Long, Mean>of(states, () -> new Mean(0, 0), Mean::with))
        .mapValues(Mean::value)
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    return topology.build();
  }

  /** All on one key, so that the order of the input is never in doubt. */
  private static Map<Object, Object> sendTwelve(TestDriver driver) {
    for (long n = 1; n <= 12; n++) {
      driver.input("in").send("key", n * 100);
    }
    return driver.output("out").latest();
  }

  @Test
  void aSoundTopologyGivesItsResult() {
    assertThat(Schedules.explore(reducing(Long::sum), SchedulesTest::sendTwelve))
        .isEqualTo(Map.of("group1", 2200L, "group2", 2600L, "group0", 3000L));
    assertThat(Schedules.explore(averaging(Codec.json(Mean.class)), SchedulesTest::sendTwelve))
        .isEqualTo(Map.of("key", 650L));
  }

  @Test
  void aReducerThatIsNotAssociativeIsCaughtWithASeedThatReplays() {
    Topology topology = reducing((a, b) -> (a + b) / 2);

    Throwable failure =
        catchThrowable(() -> Schedules.explore(topology, SchedulesTest::sendTwelve));

    assertThat(failure).hasMessageContainingAll("differs", "missing:", "unexpected:");
    long seed = Long.parseLong(failure.getMessage().replaceAll("(?s).*\\.seed\\((\\d+).*", "$1"));
    try (var driver = TestDriver.of(topology, TestOptions.defaults().seed(seed).withFaults())) {
      assertThat(failure).hasMessageContaining("came:       [" + sorted(sendTwelve(driver)) + "]");
    }
  }

  @Test
  void aCodecThatLosesAFieldIsCaught() {
    Codec<Mean> lossy =
        Codec.of(
            "no count",
            mean -> Long.toString(mean.value).getBytes(UTF_8),
            bytes -> new Mean(Long.parseLong(new String(bytes, UTF_8)), 1));

    assertThatThrownBy(() -> Schedules.explore(averaging(lossy), SchedulesTest::sendTwelve))
        .isInstanceOf(AssertionError.class)
        .hasMessageContainingAll("under seed", "round-trip");
  }

  @Test
  void stateOutsideTheEngineIsCaught() {
    AtomicLong calls = new AtomicLong();
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
        .mapValues(n -> calls.incrementAndGet())
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));

    assertThatThrownBy(
            () ->
                Schedules.explore(
                    topology.build(),
                    driver -> {
                      calls.set(0);
                      return sendTwelve(driver);
                    }))
        .hasMessageContaining("differs");
  }

  @Test
  void aFailureUnderOneSeedNamesIt() {
    assertThatThrownBy(
            () ->
                Schedules.explore(
                    reducing(Long::sum),
                    driver -> {
                      var result = sendTwelve(driver);
                      driver.output("out").expectValues(2200L, 2600L, 3000L);
                      return result;
                    }))
        .hasMessageContainingAll("fails under seed", ".withFaults()");
  }

  @Test
  void anEmptyResultProvesNothing() {
    assertThatThrownBy(
            () ->
                Schedules.explore(
                    TestDriverTest.clicksPerMinute(),
                    driver -> {
                      driver.input("clicks").send("ann", "a", TestDriverTest.NOON);
                      return driver.output("counts").values();
                    }))
        .hasMessageContainingAll("nothing to compare", "watermark of 'per-minute'");
  }

  private static String sorted(Map<Object, Object> rows) {
    return String.join(", ", rows.entrySet().stream().map(String::valueOf).sorted().toList());
  }
}
