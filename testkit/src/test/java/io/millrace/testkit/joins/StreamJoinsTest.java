package io.millrace.testkit.joins;

import static io.millrace.testkit.joins.Texts.pair;
import static io.millrace.testkit.joins.Texts.second;
import static io.millrace.testkit.joins.Texts.sink;
import static io.millrace.testkit.joins.Texts.timed;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.joins.Within;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import tools.jackson.core.type.TypeReference;

class StreamJoinsTest {
  private final Topology.Builder topology = Topology.builder();

  @Test
  void aPartnerThatComesLaterGivesTheMatchAlone() {
    try (var driver = leftJoinWithin3Seconds(TestOptions.defaults())) {
      driver.input("a").send("k", "order", second(10));
      driver.advanceWatermark(second(12));
      driver.output("out").expectValues();

      driver.input("b").send("k", "payment", second(12));
      driver.closeTime();
      driver.output("out").expectValues("order+payment");
    }
  }

  @Test
  void anEventIsUnmatchedOnceAndOnlyWhenTheWatermarkHasPassedItsBound() {
    try (var driver = leftJoinWithin3Seconds(TestOptions.defaults())) {
      driver.input("a").send("k", "order", second(10));
      driver.advanceWatermark(second(13));
      driver.output("out").expectValues();

      driver.advanceWatermark(second(13).plusMillis(1));
      driver.output("out").expectValues("order+-");
      driver.crash();
      driver.closeTime();
      driver.output("out").expectValues("order+-");
    }
  }

  @Test
  void topicsOfOtherPartitionersAndSizesGiveEveryMatch() {
    var options = TestOptions.defaults().partitions("a", 4).partitions("b", 3).instances(2);
    try (var driver = leftJoinWithin3Seconds(options)) {
      Map<String, String> expected = new HashMap<>();
      for (int i = 0; i < 100; i++) {
        CRC32 crc = new CRC32();
        crc.update(("k" + i).getBytes(UTF_8));
        driver.input("a").send("k" + i, "l" + i, second(i));
        driver.input("b").partition((int) (crc.getValue() % 3)).send("k" + i, "r" + i, second(i));
        expected.put("k" + i, pair("l" + i, "r" + i));
      }
      driver.closeTime();

      driver.output("out").expectValues(expected.values().toArray());
      driver.output("out").expectLatest(expected);
    }
  }

  @Test
  void eventsMeetThoseFromBeforePartitionsWereAdded() {
    try (var driver = leftJoinWithin3Seconds(TestOptions.defaults().instances(2))) {
      IntStream.range(0, 50).forEach(i -> driver.input("a").send("k" + i, "l", second(10)));
      driver.run();
      driver.addPartitions("b", 3);
      IntStream.range(0, 50).forEach(i -> driver.input("b").send("k" + i, "r", second(11)));
      driver.closeTime();

      assertThat(driver.output("out").values()).hasSize(50).containsOnly("l+r");
    }
  }

  @Test
  void keysThatAreEqualMeetAlthoughTheirBytesDiffer() {
    record Id(long id) {}
    Function<String, EventStream<Id, String>> stream =
        topic ->
            topology.stream(
                Source.kafka(topic, Codec.json(Id.class), Codec.string()).eventTime(Duration.ZERO));
    stream
        .apply("a")
        .join("j", stream.apply("b"), Within.of(ofSeconds(1)), Texts::pair)
        .withValueCodec(Codec.string())
        .to(Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("a").send(new Id(7), "l");
      driver.input("b").sendBytes("{ \"id\" : 7 }".getBytes(UTF_8), "r".getBytes(UTF_8));

      driver.output("out").expectLatest(Map.of(new Id(7), "l+r"));
    }
  }

  @Test
  void aLateEventIsADeadLetterAndJoinsNothing() {
    try (var driver = leftJoinWithin3Seconds(TestOptions.defaults())) {
      driver.input("a").send("k", "order", second(10));
      driver.input("b").send("k", "far", second(20)).send("k", "late", second(11));
      driver.closeTime();

      driver.output("out").expectValues("order+-");
      assertThat(driver.lateRecords())
          .extracting(l -> l.value(Codec.string()))
          .containsExactly("late");
    }
  }

  @Test
  void aPairHasTheLaterTimeAndTheLeftHeadersWhicheverCameFirst() {
    try (var driver = leftJoinWithin3Seconds(TestOptions.defaults())) {
      driver.input("a").header("side", "left").send("x", "l", second(10));
      driver.input("b").header("side", "right").send("y", "r", second(12));
      driver.restart();
      driver.input("a").header("side", "left").send("y", "l", second(10));
      driver.input("b").header("side", "right").send("x", "r", second(12));

      assertThat(driver.output("out").records())
          .hasSize(2)
          .allSatisfy(
              pair -> {
                assertThat(pair.timestamp()).isEqualTo(second(12));
                assertThat(pair.headers()).containsExactly(Header.of("side", "left"));
              });
    }
  }

  @Test
  void aJoinerMayChangeWhatItIsGiven() {
    Codec<List<String>> lists = Codec.json(new TypeReference<>() {});
    topology.stream(Source.kafka("a", Codec.string(), lists).eventTime(Duration.ZERO))
        .join(
            "j",
            topology.stream(timed("b")),
            Within.of(ofSeconds(1)),
            (list, item) -> {
              list.add(item);
              return list.toString();
            })
        .to(sink("out"));
    try (var driver = TestDriver.of(topology.build())) {
      driver.input("b").send("k", "1").send("k", "2");
      driver.run();
      driver.input("a").send("k", List.of("0"));
      driver.run();
      driver.input("b").send("k", "3");

      driver.output("out").expectValues("[0, 1]", "[0, 2]", "[0, 3]");
    }
  }

  @Test
  void aHotKeySpillsAndCostsInProportionToItsMatches() {
    int events = 5_000;
    long[] decoded = {0};
    Codec<String> counting =
        Codec.of(
            "text",
            Codec.string()::encode,
            bytes -> {
              decoded[0]++;
              return Codec.string().decode(bytes);
            });
    var a = topology.stream(Source.kafka("a", Codec.string(), counting).eventTime(Duration.ZERO));
    a.join("j", topology.stream(timed("b")), Within.after(Duration.ofMillis(1)), Texts::pair)
        .to(sink("out"));
    try (var driver = TestDriver.of(topology.build(), tinyBudget())) {
      for (int i = 0; i < events; i++) {
        driver.input("a").send("hot", "l" + i, Instant.ofEpochMilli(i));
      }
      driver.run();
      for (int i = 0; i < events; i++) {
        driver.input("b").send("hot", "r" + i, Instant.ofEpochMilli(i));
      }

      assertThat(driver.output("out").values()).hasSize(2 * events - 1).doesNotHaveDuplicates();
      assertThat(decoded[0]).isLessThan(10L * events);
    }
  }

  @Test
  void anEventWithManyPartnersGoesOnAcrossCommitsAndCrashes() {
    int partners = 5_000;
    try (var driver = leftJoinWithin3Seconds(tinyBudget())) {
      IntStream.range(0, partners).forEach(i -> driver.input("b").send("k", "r" + i, second(10)));
      driver.run();
      driver.input("a").send("k", "l", second(10));
      driver.crash();
      driver.closeTime();

      assertThat(driver.output("out").values()).hasSize(partners).doesNotHaveDuplicates();
      assertThat(driver.status().commits()).isGreaterThan(10);
    }
  }

  @Test
  void aBufferedValueThatNoLongerDecodesStopsTheApplication() {
    try (var driver = TestDriver.of(joinOf(Codec.json(String.class)))) {
      driver.input("a").send("k", "text");
      // Start-up would refuse the change if it could see the type.
      Codec<Long> numbers = Codec.json(Long.class);
      driver.restart(joinOf(Codec.of("json", numbers::encode, numbers::decode)));
      driver.input("b").send("k", "r");

      assertThatThrownBy(driver::run).hasMessageContaining("The state of 'j' cannot be decoded");
    }
  }

  private static <V> Topology joinOf(Codec<V> lefts) {
    var topology = Topology.builder();
    topology.stream(Source.kafka("a", Codec.string(), lefts).eventTime(Duration.ZERO))
        .join("j", topology.stream(timed("b")), Within.of(ofSeconds(1)), Texts::pair)
        .to(sink("out"));
    return topology.build();
  }

  private static TestOptions tinyBudget() {
    return TestOptions.defaults().config(config -> config.withMemoryBudgetBytes(64 << 10));
  }

  private TestDriver leftJoinWithin3Seconds(TestOptions options) {
    topology.stream(timed("a"))
        .leftJoin("j", topology.stream(timed("b")), Within.of(ofSeconds(3)), Texts::pair)
        .to(sink("out"));
    return TestDriver.of(topology.build(), options);
  }
}
