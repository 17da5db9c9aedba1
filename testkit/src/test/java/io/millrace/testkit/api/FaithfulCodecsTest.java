package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.connect.SerdeCodec;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.Header;
import io.millrace.process.KeyedState;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.status.BadRecord;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Aggregator;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.junit.jupiter.api.Test;

/** What is stored comes back as it went in, and keys that differ stay apart. */
class FaithfulCodecsTest {
  static class Items {
    private final List<String> items = new ArrayList<>();

    public List<String> getItems() {
      return items;
    }

    Items add(String item) {
      items.add(item);
      return this;
    }
  }

  @OnEveryLayout
  void anAccumulatorWithAFinalListKeepsItsItems(TestOptions layout) {
    var fold = Aggregator.of(Codec.json(Items.class), Items::new, Items::add);
    var topology = reading(TEXT, in -> in.aggregate("items", fold).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      driver.input("in").send("k", "a");
      driver.restart();
      driver.input("in").send("k", "b");
      driver
          .output("out", Codec.string(), Codec.string())
          .expectLatest(Map.of("k", "{\"items\":[\"a\",\"b\"]}"));
    }
  }

  static class Town {
    String name;

    static Town of(String name) {
      Town town = new Town();
      town.name = name;
      return town;
    }
  }

  @OnEveryLayout
  void keysWithPackagePrivateFieldsStayApart(TestOptions layout) {
    var topology =
        reading(
            TEXT,
            in -> in.keyBy(Town::of, Codec.json(Town.class)).count("n").to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      driver.input("in").send("k", "a").send("k", "b").send("k", "c").send("k", "a");
      driver
          .output("out", Codec.string(), Codec.longs())
          .expectLatest(
              Map.of("{\"name\":\"a\"}", 2L, "{\"name\":\"b\"}", 1L, "{\"name\":\"c\"}", 1L));
    }
  }

  record Tags(Set<String> tags) {}

  interface Opaque {}

  @Test
  void aTypeThatCannotServeIsRefusedByBuild() {
    Codec<Tags> tags = Codec.json(Tags.class);
    var topology = Topology.builder();
    var in = topology.stream(TEXT);
    in.keyBy(text -> new Tags(Set.of(text)), tags).count("by-tags");
    in.deduplicate("once", text -> new Tags(Set.of(text)), tags, Duration.ofMinutes(1));
    in.updateStateByKey("opaque", Codec.json(Opaque.class), (values, state) -> state);
    topology.stream(Source.kafka("unreadable", Codec.string(), Codec.json(Opaque.class)));

    assertThatThrownBy(topology::build)
        .hasMessageContainingAll(
            "'by-tags' has a codec that would give equal keys different bytes",
            "'once' has a codec that would",
            "'opaque' has a codec that cannot read",
            "unreadable");
    assertThatThrownBy(() -> KeyedState.map("map", tags, tags)).hasMessageContaining("'tags'");
  }

  record Holder(Object held) {}

  @Test
  void aValueThatWouldChangeStopsTheApplicationBeforeItIsCommitted() {
    var fold =
        Aggregator.<String, Holder>of(
            Codec.json(Holder.class), () -> new Holder(null), (held, text) -> new Holder(1L));
    var topology = reading(TEXT, in -> in.aggregate("held", fold).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology)) {
      driver.input("in").send("k", "a");
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll("'held'", "java.lang.Long", "java.lang.Integer");
    }
  }

  record AnyCase(String name) {
    @Override
    public boolean equals(Object other) {
      return other instanceof AnyCase that && name.equalsIgnoreCase(that.name);
    }

    @Override
    public int hashCode() {
      return name.toLowerCase(Locale.ROOT).hashCode();
    }
  }

  @Test
  void equalKeysWithDifferentBytesStopTheApplication() {
    var topology =
        reading(TEXT, in -> in.keyBy(AnyCase::new, Codec.json(AnyCase.class)).count("n"));
    try (var driver = TestDriver.of(topology)) {
      driver.input("in").send("k", "bob").send("k", "Bob");
      assertThatThrownBy(driver::run).hasMessageContainingAll("AnyCase", "different bytes");
    }
  }

  @OnEveryLayout
  void aKeyThatIsHalfAnEmojiIsADeadLetterAndNoQuestionMark(TestOptions layout) {
    var topology =
        reading(
            TEXT,
            in ->
                in.keyBy(text -> text.substring(0, 1), Codec.string())
                    .count("n")
                    .to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      List.of("?what", "😀 a", "😎 b", "🤖 c").forEach(text -> driver.input("in").send("k", text));
      driver.output("out").expectLatest(Map.of("?", 1L));
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .containsExactly(BadRecord.FAILED, BadRecord.FAILED, BadRecord.FAILED);
    }
  }

  @Test
  void noCodecWritesAQuestionMarkForHalfAPair() {
    Codec<Holder> nested =
        SerdeCodec.of(
            "nested",
            Serdes.serdeFrom(
                (topic, holder) -> holder.held().toString().getBytes(UTF_8),
                (topic, bytes) -> new Holder(new String(bytes, UTF_8))));
    List<Codec<String>> codecs =
        List.of(
            Codec.string(),
            SerdeCodec.of("kafka", Serdes.String()),
            Codec.of("own", text -> text.getBytes(UTF_8), bytes -> new String(bytes, UTF_8)));
    for (String half : List.of("\ud83d", "a\ude00", "\ud83da", "\ude00\ud83d", "😀\ud83d")) {
      for (Codec<String> codec : codecs) {
        assertThatThrownBy(() -> codec.encode(half)).isInstanceOf(CodecException.class);
        assertThat(codec.decode(codec.encode("?😀"))).isEqualTo("?😀");
      }
      assertThatThrownBy(() -> nested.encode(new Holder(List.of(half))))
          .isInstanceOf(CodecException.class);
      assertThatThrownBy(() -> Header.of("name", half)).isInstanceOf(CodecException.class);
      Codec<String> json = Codec.json(String.class).withoutConversion();
      assertThat(json.decode(json.encode(half))).isEqualTo(half);
    }
  }

  /** As a generated Avro class: its field starts as null, which its encoder does not take. */
  static final class Generated {
    String text;
  }

  private static final Codec<Generated> GENERATED =
      Codec.of(
          "generated",
          value -> value.text.getBytes(UTF_8),
          bytes -> append(new Generated(), new String(bytes, UTF_8)));

  private static Generated append(Generated value, String text) {
    value.text = value.text == null ? text : value.text + text;
    return value;
  }

  @OnEveryLayout
  void anEmptyAccumulatorNeedNotBeEncodable(TestOptions layout) {
    var fold = Aggregator.of(GENERATED, Generated::new, FaithfulCodecsTest::append);
    var topology = reading(TEXT, in -> in.aggregate("texts", fold).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      driver.input("in").send("k", "a").send("other", "x");
      driver.restart();
      driver.input("in").send("k", "b");
      driver
          .output("out", Codec.string(), Codec.string())
          .expectLatest(Map.of("k", "ab", "other", "x"));
    }
  }

  @Test
  void oneSharedAccumulatorThatCannotBeCopiedIsRefused() {
    Generated shared = new Generated();
    var fold = Aggregator.of(GENERATED, () -> shared, FaithfulCodecsTest::append);
    assertThatThrownBy(() -> fold.add(null, "a")).hasMessageContaining("the same object");
  }

  record Event(Instant ts) {}

  @Test
  void aNumericTimeIsReadInItsUnitOrIsABadRecord() {
    var source = Source.kafka("in", Codec.string(), Codec.json(Event.class));
    try (var driver = TestDriver.of(Fixtures.copying(source))) {
      driver
          .input("in", Codec.string(), Codec.string())
          .send("k", "{\"ts\":1700000000000}")
          .send("k", "{\"ts\":20231114}");
      driver.output("out").expectValues(new Event(Instant.parse("2023-11-14T22:13:20Z")));
      assertThat(driver.deadLetters()).singleElement().asString().contains("unit");
    }
  }
}
