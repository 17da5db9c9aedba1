package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.copying;
import static io.millrace.testkit.api.Fixtures.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SinksTest {
  private static final Topology BY_VALUE =
      reading(TEXT, in -> in.to(Sink.kafka((key, value) -> value)));

  @OnEveryLayout
  void oneStreamFeedsSeveralSinksEachWithItsCodecs(TestOptions layout) {
    List<String> seen = new ArrayList<>();
    var topology =
        reading(
            TEXT,
            in -> {
              in.to(Sink.kafka("plain"));
              in.to(Sink.kafka("json", Codec.string(), Codec.json(String.class)));
              in.to(Sink.foreach((key, value) -> seen.add(key + value)));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      driver.input("in").send("a", "1").send("b", "2");
      driver.output("plain").expectLatest(Map.of("a", "1", "b", "2"));
      driver.output("json", Codec.string(), Codec.string()).expectValues("\"1\"", "\"2\"");
      assertThat(seen).containsExactlyInAnyOrder("a1", "b2");
      assertThat(driver.status().recordsOut()).isEqualTo(4);
    }
  }

  @Test
  void aKeyGoesWhereKafkasDefaultPartitionerPutsIt() {
    try (var driver = TestDriver.of(copying(TEXT), TestOptions.defaults().partitions("out", 7))) {
      IntStream.range(0, 50).forEach(i -> driver.input("in").partition(0).send("k" + i, "v"));
      assertThat(driver.<String, String>output("out").records())
          .hasSize(50)
          .allMatch(
              record ->
                  record.partition()
                      == Utils.toPositive(Utils.murmur2(record.key().getBytes(UTF_8))) % 7);
    }
  }

  @OnEveryLayout
  void aTopicCanBeChosenForEachRecord(TestOptions layout) {
    try (var driver = TestDriver.of(BY_VALUE, layout)) {
      var red = driver.output("red", Codec.string(), Codec.string());
      var blue = driver.output("blue", Codec.string(), Codec.string());
      driver.input("in").send("a", "red").send("b", "blue").send("c", "red");
      red.expectLatest(Map.of("a", "red", "c", "red"));
      blue.expectLatest(Map.of("b", "blue"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing", "not a name", "test-progress"})
  void aChosenTopicThatCannotBeWrittenStopsTheApplication(String topic) {
    try (var driver = TestDriver.of(BY_VALUE)) {
      driver.input("in").partition(2).send("a", topic);
      assertThatThrownBy(driver::run).hasMessageContainingAll("offset 0 of in-2", "chosen");
    }
  }

  @Test
  void printWritesKeyAndValueToStandardOutput() {
    PrintStream original = System.out;
    var printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try (var driver = TestDriver.of(reading(TEXT, in -> in.to(Sink.print())))) {
      driver.input("in").partition(0).send("a", "1").send(null, "2");
      driver.run();
    } finally {
      System.setOut(original);
    }
    assertThat(printed.toString(UTF_8).lines()).containsExactly("a\t1", "null\t2");
  }

  @Test
  void theTimestampIsAsNearToTheEventTimeAsKafkaAllows() {
    var source =
        Source.kafka("in", Codec.string(), Codec.longs())
            .eventTime(Instant::ofEpochMilli, Duration.ZERO);
    try (var driver = TestDriver.of(copying(source))) {
      driver.input("in").send("k", 1234L).send("k", -15L);
      assertThat(driver.output("out").records())
          .extracting(record -> record.timestamp())
          .containsExactly(Instant.ofEpochMilli(1234), Instant.EPOCH);
    }
  }
}
