package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.ONE_PARTITION;
import static io.millrace.testkit.time.Ticks.lateTimes;
import static io.millrace.testkit.time.Ticks.send;
import static io.millrace.testkit.time.Ticks.source;
import static io.millrace.testkit.time.Ticks.topology;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrderedTest {
  private static final Topology ORDERED =
      topology(source(10), in -> in.ordered("in-order").to(Sink.kafka("out")));

  @Test
  void recordsComeOutInOrderOnceTheWatermarkHasPassedThem() {
    try (var driver = TestDriver.of(ORDERED, ONE_PARTITION)) {
      send(driver, 0, "a", 9, 3, 5, 15);
      assertThat(driver.output("out").values()).containsExactly(3L);
      send(driver, 0, "a", 4, 5, 20);
      assertThat(driver.output("out").values()).containsExactly(3L, 5L, 5L, 9L);
      assertThat(lateTimes(driver)).containsExactly(4L);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3})
  void tiesGoByPartitionAndOffsetAndMetadataSurvivesACrash(long seed) {
    Topology described =
        topology(
            source(10),
            in ->
                in.ordered("in-order")
                    .mapWithMetadata(
                        (key, time, about) ->
                            "%d %d@%d %s"
                                .formatted(
                                    about.eventTime().toEpochMilli(),
                                    about.origin().orElseThrow().partition(),
                                    about.origin().orElseThrow().offset(),
                                    about.header("trace").map(Header::text).orElse("-")))
                    .to(Sink.kafka("out", Codec.string(), Codec.string())));
    try (var driver = TestDriver.of(described, TestOptions.defaults().instances(2).seed(seed))) {
      send(driver, 3, "a", 7, 7, 1);
      driver.run();
      driver.input("in").partition(1).header("trace", "t").send("a", 7L);
      driver.crash();
      driver.closeTime();

      assertThat(driver.output("out").values())
          .containsExactly("1 3@2 -", "7 1@0 t", "7 3@0 -", "7 3@1 -");
    }
  }

  @Test
  void lateRecordsCanHaveAStreamOfTheirOwn() {
    Topology diverted =
        topology(
            source(0),
            in ->
                in.ordered("in-order", late -> late.to(Sink.kafka("late"))).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(diverted, ONE_PARTITION)) {
      send(driver, 0, "a", 5, 4, 6);
      driver.closeTime();

      driver.output("out").expectValues(5L, 6L);
      driver.output("late").expectValues(4L);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }
}
