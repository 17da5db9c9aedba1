package io.millrace.sql.internal.row;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.CodecException;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.junit.jupiter.api.Test;

/** Holds the shortcuts to Jackson. */
class FlatJsonTest {
  private static final ZoneId ZONE = ZoneId.of("Asia/Kolkata");
  private static final List<String> NAMES = List.of("a", "ab", "Cee", "größe", "a_longer_name");
  private static final List<String> ODD_NAMES =
      List.of("A", "cee", "other", "", "\\u0061", "a\\\"");
  private static final List<String> ODD_VALUES =
      List.of(
          """
          null true false nul nullx True truefalse 0 -0 -0.0 0.0 00 01 -01 - +1 .5 5. 1.5.5 1e3 1.5E-2
          1e999 127 128 32768 2147483648 999999999999999999 9223372036854775807 9223372036854775808
          -9223372036854775808 16777217 9007199254740993 1.50 1.505 0x1 1f NaN "NaN" "-Infinity" "1.5"
          "" "1" "AQID" "12:30:01" "2024-02-30" "2024-02-29" "2024-02-29T25:00:00Z" "2024-02-29T01:00"
          "2024-02-29T01:00:00.5+02:00" "a\\nb" "\\ud83d" "\\x" "\\\\" "\uFFFD" {} [] {"a":1} [1,] 'a'
          """
              .strip()
              .split("\\s+"));

  private final Random random = new Random(7);

  private record Kind(String type, Supplier<Object> held) {}

  private final List<Kind> kinds =
      List.of(
          new Kind("VARCHAR", this::text),
          new Kind("VARCHAR NOT NULL", this::text),
          new Kind("BIGINT", this::number),
          new Kind("INT", () -> (int) number()),
          new Kind("SMALLINT", () -> (short) number()),
          new Kind("TINYINT", () -> (byte) number()),
          new Kind("BOOLEAN", random::nextBoolean),
          new Kind("DOUBLE", this::real),
          new Kind("REAL", () -> (float) real()),
          new Kind("DECIMAL(10, 2)", () -> BigDecimal.valueOf(number() % 1_000_000_000, 2)),
          new Kind("DECIMAL(38, 20)", () -> BigDecimal.valueOf(number(), 20)),
          new Kind("DATE", () -> (int) (number() % 4_000_000)),
          new Kind("TIME", () -> random.nextInt(86_400_000)),
          new Kind("TIMESTAMP", this::time),
          new Kind("TIMESTAMP_LTZ", this::time),
          new Kind("ARRAY<BIGINT>", () -> List.of(number())));

  @Test
  void writesJacksonsBytes() {

    for (int round = 0; round < 300; round++) {
      List<Kind> columns = columns();
      RelDataType type = typeOf(columns);
      JsonRows rows = new JsonRows(type, Map.of(), ZONE, column -> true);
      for (int i = 0; i < 100; i++) {
        Object[] row = row(columns);
        assertThat(new String(rows.encode(row), ISO_8859_1))
            .isEqualTo(new String(rows.generate(row), ISO_8859_1));
      }
    }
  }

  @Test
  void readsJacksonsRowsAndErrors() {
    int good = 0;
    for (int round = 0; round < 400; round++) {
      List<Kind> columns = columns();
      int wanted = random.nextBoolean() ? -1 : random.nextInt();
      JsonRows rows =
          new JsonRows(typeOf(columns), Map.of(), ZONE, column -> (wanted >> column & 1) == 1);
      for (int i = 0; i < 150; i++) {
        byte[] json = damaged(object(columns).getBytes(UTF_8));
        Object expected = outcome(rows::parse, json);
        assertThat(outcome(rows::decode, json))
            .as(() -> typeOf(columns) + " from " + new String(json, UTF_8))
            .isEqualTo(expected);
        good += expected instanceof List ? 1 : 0;
      }
    }
    assertThat(good).isBetween(20_000, 50_000);
  }

  @Test
  void leavesLimitsToJackson() {
    JsonRows rows = new JsonRows(typeOf(kinds.subList(0, 1)), Map.of(), ZONE, column -> true);
    for (String fields :
        List.of(
            "\"" + "n".repeat(60_000) + "\":1",
            "\"x\":" + "1".repeat(2000),
            "\"x\":0." + "1".repeat(2000),
            "\"x\":1,".repeat(300) + "\"a\":\"last\"")) {
      byte[] json = ("{" + fields + "}").getBytes(UTF_8);
      assertThat(outcome(rows::decode, json)).isEqualTo(outcome(rows::parse, json));
    }
  }

  @Test
  void takesTheUsualRecordItself() {
    var text = new JsonScalars(Types.of(String.class), ZONE);
    var reader =
        new FlatJsonReader(1, name -> name.equals("a") ? new FlatJsonReader.Target(0, text) : null);
    String json = "{ \"n\": -1.5, \"a\": \"größer als 😀\", \"b\": true, \"c\": null, \"d\": 0 }\n";
    assertThat(reader.read(json.getBytes(UTF_8))).containsExactly("größer als 😀");
  }

  private static Object outcome(Function<byte[], Object[]> decoder, byte[] json) {
    try {
      return Arrays.asList(decoder.apply(json));
    } catch (CodecException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private List<Kind> columns() {
    return IntStream.rangeClosed(0, random.nextInt(NAMES.size()))
        .mapToObj(i -> any(kinds))
        .toList();
  }

  private static RelDataType typeOf(List<Kind> columns) {
    return ColumnList.parse(
            IntStream.range(0, columns.size())
                .mapToObj(i -> '"' + NAMES.get(i) + "\" " + columns.get(i).type())
                .collect(Collectors.joining(", ")))
        .rowType();
  }

  private Object[] row(List<Kind> columns) {
    return columns.stream().map(kind -> rarely() ? null : kind.held().get()).toArray();
  }

  private String object(List<Kind> columns) {
    List<String> fields = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Object held = columns.get(i).held().get();
      RelDataType type = typeOf(columns).getFieldList().get(i).getType();
      String value = JsonRows.MAPPER.writeValueAsString(JavaValues.toJava(type).apply(held));
      for (int copies = rarely() ? random.nextInt(3) : 1; copies > 0; copies--) {
        String name = rarely() ? any(ODD_NAMES) : NAMES.get(i);
        fields.add(spaced('"' + name + '"') + ":" + spaced(rarely() ? any(ODD_VALUES) : value));
      }
    }
    if (rarely()) {
      Collections.shuffle(fields, random);
    }
    return spaced("{" + String.join(",", fields) + "}");
  }

  private byte[] damaged(byte[] json) {
    if (rarely()) {
      byte[] marks = "{}[]\",:\\0-. \n\0".getBytes(UTF_8);
      json[random.nextInt(json.length)] =
          random.nextBoolean() ? marks[random.nextInt(marks.length)] : (byte) random.nextInt();
    }
    return rarely() ? Arrays.copyOf(json, random.nextInt(json.length + 2)) : json;
  }

  private String spaced(String text) {
    return rarely() ? any(List.of(" ", "\n", "\r\t")) + text + " " : text;
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    random.ints(random.nextInt(rarely() ? 700 : 30), '#', '[').forEach(text::appendCodePoint);
    if (random.nextInt(4) == 0) {
      text.insert(
          random.nextInt(text.length() + 1),
          any(List.of("\"", "\\", "/", " ", "!", "]", "\n", "\u001f", "\u007f", "é", "€", "😀")));
    }
    return text.toString();
  }

  private long number() {
    return random.nextLong() >> random.nextInt(64);
  }

  private double real() {
    return rarely()
        ? any(
            List.of(
                Double.NaN,
                Double.NEGATIVE_INFINITY,
                -0.0,
                2e-3,
                Double.parseDouble("2e23"),
                Double.MIN_VALUE))
        : number() / Math.pow(10, random.nextInt(20));
  }

  private long time() {
    long unit = any(List.of(1L, 10L, 100L, 1000L, 60_000L));
    return random.nextLong(-20_000_000_000_000L, 270_000_000_000_000L) / unit * unit;
  }

  private boolean rarely() {
    return random.nextInt(10) == 0;
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
