package io.millrace.connectors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.Topology;
import io.millrace.connect.CollectionSource;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.SourceConnector;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.Schedules;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class GeneratedSourcesTest {
  private static <V> Topology copying(SourceConnector<?, String, V> connector) {
    var topology = Topology.builder();
    topology.stream(Source.from("in", connector)).to(Sink.kafka("out"));
    return topology.build();
  }

  @Test
  void aCollectionIsReadOnceWhateverFails() {
    List<Long> numbers = LongStream.range(0, 500).boxed().toList();
    List<Object> read =
        Schedules.explore(
            copying(CollectionSource.of(numbers, Codec.longs())),
            TestOptions.defaults(),
            15,
            driver -> {
              driver.runToEnd();
              return driver.output("out").values();
            });
    assertThat(read).containsExactlyInAnyOrderElementsOf(numbers);
  }

  @Test
  void aKeyedCollectionIsATableWithDeletes() {
    List<KeyValue<String, Long>> rows =
        List.of(KeyValue.of("a", 1L), KeyValue.of("b", 2L), KeyValue.of("a", null));
    var topology = Topology.builder();
    topology
        .table(
            "table",
            Source.from("rows", CollectionSource.keyed(rows, Codec.string(), Codec.longs())))
        .to(Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.output("out").expectLatest(Map.of("b", 2L));
    }
  }

  @Test
  void ticksKeepTheirNumbersAndTimesAcrossAStopAndANewRate() {
    try (var driver = TestDriver.of(copying(RateSource.perSecond(4)))) {
      Instant start = driver.now();
      driver.advanceClock(Duration.ofMillis(600));
      driver.stop();
      driver.advanceClock(Duration.ofSeconds(2));
      driver.restart(copying(RateSource.perSecond(1)));
      assertThat(driver.<String, RateSource.Tick>output("out").values())
          .extracting(
              RateSource.Tick::value, tick -> Duration.between(start, tick.time()).toMillis())
          .containsExactlyInAnyOrder(
              tuple(0L, 0L), tuple(1L, 250L), tuple(2L, 500L), tuple(3L, 1500L), tuple(4L, 2500L));
    }
    assertThatThrownBy(() -> RateSource.perSecond(Double.NaN))
        .hasMessageContaining("must be between");
  }
}
