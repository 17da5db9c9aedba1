package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.NUMBERS;
import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.copying;
import static io.millrace.testkit.api.Fixtures.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.Topology;
import io.millrace.connect.SerdeCodec;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.net.ConnectException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Input that cannot be used ends in the dead-letter topic, or stops the application. */
class BadRecordsTest {
  private static final byte[] KEY = "k".getBytes(UTF_8);
  private static final byte[] NO_LONG = "top secret".getBytes(UTF_8);

  @OnEveryLayout
  void anUndecodableRecordIsKeptWholeExactlyOnceWithItsReasonAndPlace(TestOptions layout) {
    try (var driver = TestDriver.of(copying(NUMBERS), layout)) {
      var input = driver.input("in").partition(2);
      input.send("k", 1L).header("trace", "t1").sendBytes(KEY, NO_LONG);
      input.send("k", 2L);
      driver.crash();

      driver.output("out").expectValues(1L, 2L);
      assertThat(driver.deadLetters())
          .extracting("reason", "topic", "partition", "offset", "key", "value")
          .containsExactly(tuple(BadRecord.UNDECODABLE, "in", 2, 1L, KEY, NO_LONG));
      DeadLetter letter = driver.deadLetters().get(0);
      assertThat(letter.headers()).startsWith(Header.of("trace", "t1"));
      assertThat(letter.detail()).contains("its value", "8 bytes").doesNotContain("secret");
    }
  }

  @Test
  void anUndecodableKeyIsBadTooAndIsCounted() {
    try (var driver = TestDriver.of(copying(TEXT))) {
      driver.input("in").sendBytes(new byte[] {-1}, KEY);
      assertThat(driver.deadLetters().get(0).detail()).contains("its key", "not UTF-8");
      assertThat(driver.status().deadLetters()).isEqualTo(Map.of(BadRecord.UNDECODABLE, 1L));
    }
  }

  @ParameterizedTest
  @MethodSource
  void whateverADecoderThrowsMarksTheRecordAsBad(Throwable thrown) {
    Codec<String> codec =
        Codec.of("text", Codec.string()::encode, bytes -> Fixtures.undeclared(thrown));
    try (var driver = TestDriver.of(copying(Source.kafka("in", Codec.string(), codec)))) {
      driver.input("in").send("k", "v");
      assertThat(driver.deadLetters().get(0).detail())
          .contains(thrown.getClass().getName())
          .doesNotContain("secret");
    }
  }

  static List<Throwable> whateverADecoderThrowsMarksTheRecordAsBad() {
    return List.of(
        new IllegalArgumentException("secret"),
        new IOException("secret"),
        new StackOverflowError());
  }

  @Test
  void aDeadLetterIsOnlyAPointerOnRequest() {
    var options = TestOptions.defaults().config(config -> config.withDeadLetterPointersOnly(true));
    try (var driver = TestDriver.of(copying(NUMBERS), options)) {
      driver.input("in").partition(1).header("card", "1234").sendBytes(KEY, NO_LONG);
      assertThat(driver.deadLetters())
          .extracting("topic", "partition", "offset", "key", "value")
          .containsExactly(tuple("in", 1, 0L, null, null));
      assertThat(driver.deadLetters().get(0).headers())
          .allMatch(header -> header.name().startsWith("millrace."));
    }
  }

  @OnEveryLayout
  void aRecordWithNoUsableTimeOrALateOneIsADeadLetter(TestOptions layout) {
    var source = TEXT.eventTime(text -> text.isEmpty() ? null : Instant.parse(text), Duration.ZERO);
    var topology = reading(source, in -> in.ordered("by-time").to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      String good = "2024-05-01T12:00:00Z";
      Stream.of("", "soon", Instant.MAX, driver.now().plusSeconds(3601), good, Instant.EPOCH)
          .forEach(time -> driver.input("in").send("k", time.toString()));
      driver.closeTime();
      driver.output("out").expectValues(good);
      assertThat(driver.deadLetters())
          .extracting("offset", "reason")
          .containsExactly(
              tuple(0L, BadRecord.BAD_TIMESTAMP),
              tuple(1L, BadRecord.BAD_TIMESTAMP),
              tuple(2L, BadRecord.BAD_TIMESTAMP),
              tuple(3L, BadRecord.BAD_TIMESTAMP),
              tuple(5L, BadRecord.LATE));
    }
  }

  @OnEveryLayout
  void aNullKeyIsBadOnlyAtAKeyedOperator(TestOptions layout) {
    var topology =
        reading(
            TEXT,
            in -> {
              in.to(Sink.kafka("copy"));
              in.flatMapValues(value -> List.of(1, 2, 3)).count("n").to(Sink.kafka("out"));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      driver.input("in").send(null, "keyless").send("k", "keyed");
      driver.output("copy").expectValues("keyless", "keyed");
      driver.output("out").expectLatest(Map.of("k", 3L));
      assertThat(driver.deadLetters())
          .extracting("reason", "operator", "value")
          .containsExactly(tuple(BadRecord.NULL_KEY, "count 'n'", "keyless".getBytes(UTF_8)));
    }
  }

  @Test
  void aNullValueIsADeleteOrElseIsSkippedAndCounted() {
    var topology = Topology.builder();
    topology.stream(TEXT).keyBy(value -> value, Codec.string()).to(Sink.kafka("events"));
    topology
        .table("rows", Source.kafka("changes", Codec.string(), Codec.string()))
        .to(Sink.kafka("rows"));
    try (var driver = TestDriver.of(topology.build())) {
      for (String topic : List.of("in", "changes")) {
        driver.input(topic).send("a", "1").send("b", "2").send("a", null);
      }
      driver.output("events").expectValues("1", "2");
      driver.output("rows").expectLatest(Map.of("b", "2"));
      assertThat(driver.status().skippedNulls()).isEqualTo(1);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void anUndecodableRowStopsATableEvenWhenFailuresAreDeadLettered() {
    var topology = Topology.builder();
    topology.table("rows", NUMBERS).to(Sink.kafka("out"));
    var options = TestOptions.defaults().config(config -> config.withDeadLetterFailures(true));
    try (var driver = TestDriver.of(topology.build(), options)) {
      driver.input("in").partition(1).sendBytes(KEY, NO_LONG);
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll("offset 0 of in-1", "cannot be decoded")
          .hasMessageNotContaining("secret");
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void aThousandUndecodableRecordsInARowStopTheApplication() {
    try (var driver = TestDriver.of(copying(NUMBERS))) {
      var input = driver.input("in").partition(0);
      for (long run = 0; run < 2; run++) {
        input.send("k", run);
        IntStream.range(0, 999).forEach(i -> input.sendBytes(KEY, NO_LONG));
      }
      assertThat(driver.deadLetters()).hasSize(1998);
      input.sendBytes(KEY, NO_LONG);
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll("offset 2000 of in-0", "1000 in a row", "codecs");
    }
  }

  @OnEveryLayout
  void aCodecWhoseRegistryIsDownForAWhileIsTriedAgainWhereverItIsCalled(TestOptions layout) {
    var calls = new AtomicInteger();
    var topology =
        concatenating(() -> List.of(1, 3, 7, 13, 22, 35).contains(calls.incrementAndGet()));
    try (var driver = TestDriver.of(topology, layout)) {
      for (int i = 0; i < 10; i++) {
        driver.input("in", Codec.string(), Codec.string()).partition(i % 4).send("k", "v");
        driver.restart();
      }
      driver
          .output("out", Codec.string(), Codec.string())
          .expectLatest(Map.of("k", "v".repeat(10)));
      assertThat(calls).hasValueGreaterThan(22);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void aCodecWhoseRegistryStaysDownStopsTheApplicationAndSkipsNothing() {
    var down = new AtomicBoolean(true);
    try (var driver = TestDriver.of(concatenating(down::get))) {
      driver.input("in", Codec.string(), Codec.string()).send("k", "v");
      assertThatThrownBy(driver::run).hasMessageContainingAll("'registered'", "two minutes");
      down.set(false);
      driver.restart();
      driver.output("out").expectValues("v");
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void storedStateThatCannotBeDecodedStopsTheApplication() {
    var unreadable = new AtomicBoolean();
    Codec<String> codec =
        Codec.of(
            "text",
            Codec.string()::encode,
            bytes ->
                unreadable.get()
                    ? Fixtures.undeclared(new IOException())
                    : new String(bytes, UTF_8));
    var topology =
        reading(
            TEXT, in -> in.updateStateByKey("last", codec, (values, state) -> Optional.of("s")));
    var options = TestOptions.defaults().config(config -> config.withDeadLetterFailures(true));
    try (var driver = TestDriver.of(topology, options)) {
      driver.input("in").send("k", "v");
      driver.restart();
      unreadable.set(true);
      driver.input("in").send("k", "v");
      assertThatThrownBy(driver::run).hasMessageContaining("state of 'last' cannot be decoded");
      unreadable.set(false);
      driver.restart();
      driver.run();
      assertThat(driver.status().recordsIn()).isEqualTo(1);
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  private static Topology concatenating(BooleanSupplier registryIsDown) {
    var serde =
        Serdes.<String>serdeFrom(
            new StringSerializer(),
            (topic, bytes) -> {
              if (registryIsDown.getAsBoolean()) {
                throw new SerializationException("no schema", new ConnectException());
              }
              return new String(bytes, UTF_8);
            });
    return reading(
        Source.kafka("in", Codec.string(), SerdeCodec.of("registered", serde)),
        in -> in.reduce("all", String::concat).to(Sink.kafka("out")));
  }
}
