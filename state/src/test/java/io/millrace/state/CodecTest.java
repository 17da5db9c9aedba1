package io.millrace.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.type.TypeReference;

class CodecTest {
  record Order(String id, long cents, Instant time) {}

  public static class Bean {
    @com.fasterxml.jackson.annotation.JsonAlias("amount")
    public long cents;

    public Long tip;
    public Bean inner;
  }

  record Basket(List<String> items) {}

  record Times(ZonedDateTime zoned, OffsetDateTime offset, BigDecimal exact) {}

  private static final Codec<Order> ORDERS = Codec.json(Order.class);

  @Test
  void everyCodecDecodesASliceWithoutItsNeighbours() {
    Order order = new Order("a", 7, Instant.EPOCH);
    assertDecodesSlice(Codec.string(), "caf\u00e9 \ufffd");
    assertDecodesSlice(Codec.string(), "");
    assertDecodesSlice(Codec.longs(), -3L);
    assertDecodesSlice(Codec.ints(), 1 << 20);
    assertDecodesSlice(Codec.doubles(), 0.25);
    assertDecodesSlice(Codec.booleans(), true);
    assertDecodesSlice(Codec.bytes(), new byte[] {1, 2});
    assertDecodesSlice(ORDERS, order);
    assertDecodesSlice(ORDERS.withoutConversion(), order);
    assertDecodesSlice(ORDERS.optional(), Optional.of(order));
    assertDecodesSlice(Codec.of("own", ORDERS::encode, ORDERS::decode), order);
    assertThatThrownBy(() -> Codec.longs().decode(new byte[16], 4, 7))
        .isInstanceOf(CodecException.class);
  }

  @Test
  void jsonOnATopicIsBadIfItsObjectsCouldFillTheHeap() {
    Codec<int[]> stored = Codec.json(int[].class);
    byte[] bytes = ("[" + "0,".repeat(2_000_000) + "0]").getBytes(UTF_8);

    assertThatThrownBy(() -> stored.withoutConversion().decode(bytes))
        .isInstanceOf(CodecException.class)
        .hasMessageContaining("2000000 tokens");
    assertThat(stored.decode(bytes).length).isEqualTo(2_000_001);
  }

  private static <T> void assertDecodesSlice(Codec<T> codec, T value) {
    byte[] bytes = codec.encode(value);
    byte[] around = new byte[bytes.length + 5];
    Arrays.fill(around, (byte) 0xFF);
    System.arraycopy(bytes, 0, around, 3, bytes.length);
    assertThat(codec.decode(around, 3, bytes.length)).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"cents\":1.5}",
        "{}",
        "{\"cents\":null}",
        "{\"cents\":\"\"}",
        "{\"cents\":\"secret\"}",
        "{\"cents\":true}",
        "{\"cents\":99999999999999999999}"
      })
  void aLongFieldThatIsNotAWholeNumberIsBadAndTheMessageNamesOnlyTheField(String json) {
    for (Codec<?> codec : List.of(ORDERS, Codec.json(Bean.class))) {
      assertThatThrownBy(() -> codec.decode(json.getBytes(UTF_8)))
          .isInstanceOf(CodecException.class)
          .hasMessageContaining("'cents'")
          .hasMessageNotContainingAny("secret", "1.5", "999")
          .hasNoCause();
    }
  }

  @Test
  void aBoxedFieldMayBeLeftOutAndAnAliasCounts() {
    Bean bean =
        Codec.json(Bean.class).decode("{\"inner\":{\"amount\":2},\"cents\":1}".getBytes(UTF_8));

    assertThat(Arrays.asList(bean.cents, bean.inner.cents, bean.tip)).containsExactly(1L, 2L, null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{\"cents\":1} secret",
        "{\"cents\":1}{\"cents\":2}",
        "{\"cents\":1",
        "[1]",
        "secret"
      })
  void whatIsNotOneJsonObjectIsBad(String json) {
    assertThatThrownBy(() -> ORDERS.decode(json.getBytes(UTF_8)))
        .isInstanceOf(CodecException.class)
        .hasMessageNotContaining("secret");
  }

  @Test
  void unknownFieldsAByteOrderMarkAndSpacingChangeNothing() {
    String json =
        "\uFEFF {\"extra\": {\"a\": [1]},\r\n \"cents\": 5, \"id\": \"a\", \"time\": \"2024-01-01T01:00:00+01:00\"}\r\n";
    assertThat(ORDERS.decode(json.getBytes(UTF_8)))
        .isEqualTo(new Order("a", 5, Instant.parse("2024-01-01T00:00:00Z")));
  }

  @Test
  void nestingPastJacksonsLimitIsRefused() {
    byte[] deep = ("{\"extra\":" + "[".repeat(100_000)).getBytes(UTF_8);
    assertThatThrownBy(() -> ORDERS.decode(deep))
        .isInstanceOf(CodecException.class)
        .hasMessageContaining("nesting depth");
  }

  @Test
  void equalMapsEncodeAlike() {
    Codec<Map<String, Long>> maps = Codec.json(new TypeReference<>() {});
    Map<String, Long> backwards = new LinkedHashMap<>();
    backwards.put("b", 2L);
    backwards.put("a", 1L);
    assertThat(new String(maps.encode(backwards), UTF_8)).isEqualTo("{\"a\":1,\"b\":2}");
    assertThat(maps.copy(backwards)).isEqualTo(backwards);
  }

  @Test
  void zonesOffsetsAndScalesSurviveARoundTrip() {
    Codec<Times> codec = Codec.json(Times.class);
    Times times =
        new Times(
            ZonedDateTime.parse("2024-02-15T00:30+01:00[Europe/Berlin]"),
            OffsetDateTime.parse("2024-02-15T00:30:00.123456789-05:00"),
            new BigDecimal("1.50"));
    assertThat(codec.decode(codec.encode(times))).isEqualTo(times);
  }

  @Test
  void onlyValuesThatCanChangeAreCopied() {
    Order order = new Order("a", 1, Instant.EPOCH);
    Basket basket = new Basket(new ArrayList<>(List.of("tea")));
    Basket copy = Codec.json(Basket.class).copy(basket);
    basket.items().clear();

    assertThat(ORDERS.copy(order)).isSameAs(order);
    assertThat(copy.items()).containsExactly("tea");
  }

  @Test
  void textThatIsNotUtf8IsBadButAReplacementCharacterIsNot() {
    assertThatThrownBy(() -> Codec.string().decode(new byte[] {'a', (byte) 0xE9}))
        .hasMessage("not UTF-8 text");
    assertThat(Codec.string().decode("a\uFFFD".getBytes(UTF_8))).isEqualTo("a\uFFFD");
  }

  @Test
  void numbersAreBigEndianAndOfOneLength() {
    HexFormat hex = HexFormat.of();
    assertThat(hex.formatHex(Codec.longs().encode(-2L))).isEqualTo("fffffffffffffffe");
    assertThat(hex.formatHex(Codec.ints().encode(258))).isEqualTo("00000102");
    assertThat(hex.formatHex(Codec.doubles().encode(1.0))).isEqualTo("3ff0000000000000");
    assertThat(hex.formatHex(Codec.booleans().optional().encode(Optional.of(true))))
        .isEqualTo("0101");
    assertThat(Codec.doubles().decode(hex.parseHex("3ff0000000000000"))).isEqualTo(1.0);
    assertThatThrownBy(() -> Codec.longs().decode(new byte[4]))
        .hasMessage("expected 8 bytes but found 4");
  }

  record Moment(Instant at) {}

  record DayFirst(
      @com.fasterxml.jackson.annotation.JsonFormat(pattern = "yyyy-dd-MM'T'HH:mm:ssX")
          Instant at) {}

  @Test
  void instantsAreReadAsPlainJacksonReadsThem() {
    Codec<Moment> ours = Codec.json(Moment.class);
    Codec<Moment> plain = Codec.json(Moment.class, tools.jackson.databind.json.JsonMapper.shared());
    Random random = new Random(1);
    String noise = "0123456789-:.TZz+ ";
    for (int i = 0; i < 3_000; i++) {
      Instant instant =
          Instant.ofEpochSecond(
              random.nextLong(-1L << 36, 1L << 38),
              random.nextInt(1 << random.nextInt(30)) * (long) random.nextInt(3));
      StringBuilder text = new StringBuilder(instant.toString());
      int at = random.nextInt(text.length());
      char other = noise.charAt(random.nextInt(noise.length()));
      switch (i % 4) {
        case 0 -> text.setCharAt(at, other);
        case 1 -> text.insert(at, other);
        case 2 -> text.deleteCharAt(at);
        default -> {}
      }
      assertThat(momentOf(ours, text)).as("%s", text).isEqualTo(momentOf(plain, text));
    }
  }

  @Test
  void anInstantWithAFormatOfItsOwnIsReadByThatFormat() {
    assertThat(
            Codec.json(DayFirst.class)
                .decode("{\"at\":\"2024-02-01T00:00:00Z\"}".getBytes(UTF_8))
                .at())
        .isEqualTo("2024-01-02T00:00:00Z");
  }

  private static Optional<Moment> momentOf(Codec<Moment> codec, CharSequence text) {
    try {
      return Optional.of(codec.decode(("{\"at\":\"" + text + "\"}").getBytes(UTF_8)));
    } catch (CodecException e) {
      return Optional.empty();
    }
  }

  record Positive(long number) {
    Positive {
      if (number <= 0) {
        throw new IllegalArgumentException("secret");
      }
    }
  }

  @Test
  void aRecordThatItsOwnConstructorRefusesIsBad() {
    Codec<Positive> codec = Codec.json(Positive.class);
    assertThat(codec.decode("{\"number\":1}".getBytes(UTF_8))).isEqualTo(new Positive(1));
    assertThatThrownBy(() -> codec.decode("{\"number\":0}".getBytes(UTF_8)))
        .isInstanceOf(CodecException.class)
        .hasMessageNotContaining("secret");
  }
}
