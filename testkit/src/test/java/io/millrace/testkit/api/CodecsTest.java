package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.copying;
import static io.millrace.testkit.api.Fixtures.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connect.SerdeCodec;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.Serializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodecsTest {
  record Account(String bank, long number) {}

  @Test
  void theReadyMadeCodecsReadAndWriteWhatKafkasSerdesDo() {
    assertAlike(Codec.string(), Serdes.String(), "", "naïve 😀");
    assertAlike(Codec.longs(), Serdes.Long(), Long.MIN_VALUE, 1L);
    assertAlike(Codec.ints(), Serdes.Integer(), -1, Integer.MAX_VALUE);
    assertAlike(Codec.doubles(), Serdes.Double(), -0.0, Double.NaN);
    assertAlike(Codec.booleans(), Serdes.Boolean(), true, false);
    assertAlike(Codec.bytes(), Serdes.ByteArray(), new byte[0], new byte[] {-1, 0});
  }

  @OnEveryLayout
  void equalJsonKeysMeetHoweverTheyWereSpelt(TestOptions layout) {
    var source = Source.kafka("in", Codec.json(Account.class), Codec.string());
    try (var driver =
        TestDriver.of(reading(source, in -> in.count("n").to(Sink.kafka("out"))), layout)) {
      driver
          .input("in", Codec.string(), Codec.string())
          .send("{\"bank\":\"b\",\"number\":1}", "v")
          .send("{ \"number\": 1, \"bank\": \"b\" }", "v")
          .send("{\"bank\":\"\\u0062\",\"number\":1,\"unknown\":[]}", "v");
      driver.output("out").expectLatest(Map.of(new Account("b", 1), 3L));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"bank\":\"b\",\"number\":1.5}",
        "{\"bank\":\"b\"}",
        "{\"bank\":\"b\",\"number\":null}",
        "{\"bank\":\"b\",\"number\":\"\"}",
        "{\"bank\":\"b\",\"number\":9223372036854775808}",
        "{\"bank\":\"b\",\"number\":1} {}",
        "null",
        ""
      })
  void jsonThatDoesNotFitIsABadRecordAndNeverAGuess(String json) {
    var source = Source.kafka("in", Codec.string(), Codec.json(Account.class));
    try (var driver = TestDriver.of(copying(source))) {
      driver.input("in", Codec.string(), Codec.string()).send("k", json);
      driver.output("out").expectValues();
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .containsExactly(BadRecord.UNDECODABLE);
    }
  }

  @OnEveryLayout
  void aSerdeGetsTheTopicAndHeadersAtTheEdgesAndItsNameInside(TestOptions layout) {
    Set<String> calls = new TreeSet<>();
    var codec = SerdeCodec.of("text-v1", recording(calls));
    var topology =
        reading(
            Source.kafka("in", Codec.string(), codec),
            in -> {
              in.to(Sink.kafka("copy"));
              in.reduce("all", String::concat)
                  .to(Sink.kafka("out", Codec.string(), Codec.string()));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      var input = driver.input("in", Codec.string(), Codec.string()).partition(0);
      input.header("schema", "7").send("k", "a");
      driver.restart();
      input.header("schema", "7").send("k", "b");

      driver.output("out").expectLatest(Map.of("k", "ab"));
      assertThat(calls).containsExactly("read in 7", "read text-v1", "write copy", "write text-v1");
      assertThat(driver.output("copy", Codec.string(), Codec.string()).records())
          .extracting(record -> record.headers())
          .containsOnly(List.of(Header.of("schema", "7"), Header.of("written-for", "copy")));
    }
  }

  @OnEveryLayout
  void anOptionalCodecTakesNullKeysAndValuesThroughState(TestOptions layout) {
    var source = Source.kafka("in", Codec.string().optional(), Codec.string().optional());
    var topology =
        reading(
            source,
            in -> {
              in.to(Sink.kafka("copy"));
              in.reduce("last", (earlier, later) -> later)
                  .mapValues(last -> last.orElse("none"))
                  .withValueCodec(Codec.string())
                  .to(Sink.kafka("out"));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      var input = driver.input("in", Codec.string(), Codec.string());
      input.send("a", "1").send("a", null).send("", "").send(null, "2");
      driver
          .output("out")
          .expectLatest(
              Map.of(Optional.of("a"), "none", Optional.of(""), "", Optional.empty(), "2"));
      driver.output("copy", Codec.string(), Codec.string()).expectValues("1", null, "", "2");
      assertThat(driver.status().skippedNulls()).isZero();
    }
  }

  private static <T> void assertAlike(Codec<T> codec, Serde<T> serde, T key, T value) {
    var kafkas = SerdeCodec.of("kafka", serde);
    try (var driver = TestDriver.of(copying(Source.kafka("in", codec, codec)))) {
      driver.input("in", kafkas, kafkas).send(key, value);
      var record = driver.output("out", kafkas, kafkas).records().get(0);
      assertThat(new Object[] {record.key(), record.value()}).isEqualTo(new Object[] {key, value});
    }
  }

  private static Serde<String> recording(Set<String> calls) {
    return Serdes.serdeFrom(
        new Serializer<String>() {
          @Override
          public byte[] serialize(String topic, String text) {
            calls.add("write " + topic);
            return text.getBytes(UTF_8);
          }

          @Override
          public byte[] serialize(String topic, Headers headers, String text) {
            headers.add("written-for", topic.getBytes(UTF_8));
            return serialize(topic, text);
          }
        },
        new Deserializer<String>() {
          @Override
          public String deserialize(String topic, byte[] bytes) {
            calls.add("read " + topic);
            return new String(bytes, UTF_8);
          }

          @Override
          public String deserialize(String topic, Headers headers, byte[] bytes) {
            return deserialize(
                topic + " " + new String(headers.lastHeader("schema").value(), UTF_8), bytes);
          }
        });
  }
}
