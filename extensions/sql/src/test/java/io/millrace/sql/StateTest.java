package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.sql.internal.row.KeyCodec;
import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Unpacker;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StateTest {
  private static final String TOTALS = "SELECT k, SUM(n), MAX(m) FROM t WHERE n > 0 GROUP BY k";
  private static final String WINDOWS =
      "SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY window_end";
  private static final String JOIN = "SELECT t.n, u.n FROM t JOIN u ON t.k = u.k";
  private static final String TOP =
      "SELECT k, n FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n) AS r FROM t) WHERE r <= 3";
  private static final String CHAIN =
      "SELECT s, COUNT(*) FROM (SELECT COUNT(DISTINCT n) AS s FROM t GROUP BY k) WHERE s > 1 GROUP BY s";

  @Test
  void stateStaysPutWhenFiltersAndProjectionsAreEdited() {
    try (Fixture f = fixture(TOTALS)) {
      f.send("t", "{'k':'a','n':1,'m':9,'ts':0}").driver().run();
      f.driver()
          .restart(
              fixture(
                      "SELECT MAX(m) AS most, 10 * SUM(n), k FROM t WHERE k = 'a' AND m < 5 GROUP BY k HAVING SUM(n) > 1")
                  .topology
                  .build());
      f.send("t", "{'k':'a','n':2,'m':1,'ts':0}");

      assertThat(f.driver().output("out", Codec.string(), Codec.string()).latest().get("a"))
          .startsWith("{\"most\":9,")
          .contains(":30,");
    }
    assertThat(manifest("SELECT u.n + t.n AS total FROM t JOIN u ON t.k = u.k WHERE t.m > 3"))
        .isEqualTo(manifest(JOIN));
    assertThat(manifest(WINDOWS.replace("GROUP", "WHERE m = 1 GROUP")))
        .isEqualTo(manifest(WINDOWS));
  }

  @Test
  void anyOtherChangeMeetsTheManifest() {
    assertRefused(TOTALS, "SUM(n)", "SUM(m)");
    assertRefused(TOTALS, "MAX", "MIN");
    assertRefused(TOTALS, "SUM(n)", "SUM(n * 2)");
    assertRefused(TOTALS, "k", "UPPER(k)");
    assertRefused(WINDOWS, "HOUR", "MINUTE");
    assertRefused(JOIN, "JOIN", "LEFT JOIN");
    assertRefused(JOIN, "t.k = u.k", "t.k = LOWER(u.k)");
    assertRefused(TOP, "BY n", "BY n DESC");
    assertRefused(TOP, "3", "4");
    // Rows that the old filter kept out would be retracted without having been added.
    assertRefused(CHAIN, "s > 1", "s > 0");
  }

  @Test
  void whatDecidesTheRowsThatLaterStateGetsIsPartOfItsMeaning() {
    String counted =
        "SELECT COUNT(*) FROM (SELECT k, SUM(n) AS s, MAX(ts) AS ts FROM t GROUP BY k) AS a ";
    String joined = counted + "JOIN (VALUES (1), (2)) AS v(x) ON s > x";
    assertRefused(joined, "s > x", "s < x");
    assertRefused(joined, "JOIN", "LEFT JOIN");
    assertRefused(counted + ", UNNEST(SPLIT(k, 'x'))", "'x'", "'y'");
    assertRefused(
        "SELECT SUM(p) FROM (SELECT QUANTILE_CONT(n, 0.5) AS p FROM t GROUP BY k)", "0.5", "0.9");
    assertRefused(
        "SELECT MAX(l) FROM (SELECT STRING_AGG(k, '+') AS l FROM t GROUP BY n)", "+", "-");
  }

  @Test
  void aNewOperatorThatWouldMissStoredRowsIsRefused() {
    String groups = "SELECT k, COUNT(DISTINCT n) AS s FROM t GROUP BY k";
    for (String inner : List.of(groups, groups.replace("DISTINCT ", ""))) {
      Topology wrapped =
          fixture("SELECT s, COUNT(*) FROM (" + inner + ") GROUP BY s").topology.build();
      assertThatThrownBy(() -> wrapped.checkUpgradeFrom(manifest(inner)))
          .hasMessageContaining("would miss the rows");
    }

    Function<String, Topology> withQuery =
        query -> {
          Fixture f = fixture(TOTALS);
          f.sql.table("r", SqlTable.json("r", Schema.parse("k VARCHAR, n INT")).upsert("k"));
          f.sql.query("SELECT SUM(n) FROM r").toStream("first", OutputMode.UPDATE);
          f.sql.query(query).toStream("second", OutputMode.UPDATE);
          return f.topology.build();
        };
    String deployed = withQuery.apply("SELECT k FROM t").manifest();
    for (String query :
        List.of("SELECT MAX(n) FROM r", "SELECT t.n, r.n FROM t JOIN r ON t.k = r.k")) {
      assertThatThrownBy(() -> withQuery.apply(query).checkUpgradeFrom(deployed))
          .hasMessageContaining("would miss the rows that table 'table-r'");
    }
    assertThat(withQuery.apply("SELECT MAX(n) FROM t").checkUpgradeFrom(deployed))
        .allMatch(note -> note.contains("is new, and starts empty"));
  }

  @Test
  void soAreATablesKeyAndPaths() {
    BiFunction<String, String, Topology> version =
        (path, key) -> {
          Fixture f = new Fixture();
          f.sql.table(
              "t",
              SqlTable.json("t", Schema.parse("a INT, b INT, c INT PATH '$." + path + "'"))
                  .upsert(key));
          return f.write(OutputMode.UPDATE, "SELECT SUM(c) FROM t").topology.build();
        };
    String deployed = version.apply("x", "a").manifest();
    for (Topology changed : List.of(version.apply("y", "a"), version.apply("x", "b"))) {
      assertThatThrownBy(() -> changed.checkUpgradeFrom(deployed))
          .hasMessageContainingAll("cannot take over", "dropState")
          .hasMessageNotContaining("convertedFrom");
    }
  }

  @Test
  void theZoneOfADateIsPartOfItsMeaning() {
    Function<String, Topology> daily =
        zone ->
            new Fixture(ZoneId.of(zone))
                .json("t", "ts TIMESTAMP_LTZ")
                .write(OutputMode.UPDATE, "SELECT COUNT(*) FROM t GROUP BY CAST(ts AS DATE)")
                .topology
                .build();
    String deployed = daily.apply("UTC").manifest();

    assertThatThrownBy(() -> daily.apply("Asia/Tokyo").checkUpgradeFrom(deployed))
        .hasMessageContainingAll("cannot take over", "dropState")
        .hasMessageNotContaining("convertedFrom");
  }

  private static Topology inZone(String zone, String query) {
    return new Fixture(ZoneId.of(zone))
        .json("t", "k VARCHAR, n BIGINT, i TIMESTAMP_LTZ, l ARRAY<TIMESTAMP_LTZ>")
        .write(OutputMode.UPDATE, query)
        .topology
        .build();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT COUNT(*) FROM t GROUP BY DATE(TO_TIMESTAMP(n))",
        "SELECT k, MAX(HOUR(TIMESTAMP_MILLIS(n))) FROM t GROUP BY k",
        "SELECT COUNT(*) FROM t GROUP BY TO_DATE(k, 'yyyy-MM-dd HH:mmXXX')",
        "SELECT COUNT(*) FROM t GROUP BY i",
        "SELECT COUNT(*) FROM t GROUP BY DATE(l[1])",
        "SELECT a.k FROM t a JOIN t b ON a.k = b.k AND DATE(TO_TIMESTAMP(a.n)) < DATE(TO_TIMESTAMP(b.n))",
        "SELECT k FROM t ORDER BY HOUR(TO_TIMESTAMP(n)) LIMIT 3"
      })
  void stateThatDependsOnTheZoneIsNotTakenToAnother(String query) {
    String deployed = inZone("Europe/Oslo", query).manifest();

    assertThatCode(() -> inZone("Europe/Oslo", query).checkUpgradeFrom(deployed))
        .doesNotThrowAnyException();
    assertThatThrownBy(() -> inZone("Asia/Tokyo", query).checkUpgradeFrom(deployed))
        .hasMessageContainingAll("zone Europe/Oslo", "zone Asia/Tokyo", "dropState");
  }

  @Test
  void stateThatOnlyShowsItsResultInTheZoneIs() {
    String query = "SELECT k, DATE(TO_TIMESTAMP(MAX(n))) FROM t GROUP BY k";
    String deployed = inZone("Europe/Oslo", query).manifest();

    assertThatCode(() -> inZone("Asia/Tokyo", query).checkUpgradeFrom(deployed))
        .doesNotThrowAnyException();
  }

  @Test
  void rowsAndKeysKeepTheirBytes() {
    Schema schema =
        Schema.parse(
            "a BOOLEAN, b INT, c BIGINT, d DOUBLE, e DECIMAL(5, 2), f VARCHAR, g VARBINARY, h DATE, i ARRAY<INT>, j MAP<VARCHAR, INT>, k ROW(x INT), l INT");
    Row row =
        Row.of(
            schema,
            true,
            -2,
            256L,
            1.0,
            new BigDecimal("1.5"),
            "é",
            new byte[] {0, 7},
            LocalDate.ofEpochDay(3),
            List.of(1),
            Map.of("a", 0),
            Map.of("x", 5),
            null);
    ValueFormat format = ValueFormat.of(schema.rowType());
    Codec<Object[]> rows = Packed.immutable("", format::writeColumns, format::readColumns);
    String golden =
        "01 02 7efe 820100 883ff0000000000000 81020096 01c4aa00 010001070000 8103 0101810100 01010162008000 018105 00"
            .replace(" ", "");

    assertThat(HexFormat.of().formatHex(rows.encode(row.held()))).isEqualTo(golden);
    assertThat(new Row(schema, rows.decode(HexFormat.of().parseHex(golden)))).isEqualTo(row);
    assertThat(schema.json().decode(schema.json().encode(row))).isEqualTo(row);
    assertThat(key("a VARCHAR", "ab")).isEqualTo("6162");
    assertThat(key("a VARCHAR", (Object) null)).isEqualTo("ff");
    assertThat(key("a BIGINT", 1L)).isEqualTo("0000000000000001");
    assertThat(key("a VARCHAR, b INT", "a", null)).isEqualTo("010101620000");
  }

  @Test
  void bytesSortAsTheirValuesDo() {
    Random random = new Random(1);
    Map<String, Supplier<Object>> values =
        Map.of(
            "BIGINT", () -> random.nextLong() >> random.nextInt(64),
            "DOUBLE", () -> Double.longBitsToDouble(random.nextLong()),
            "DECIMAL(38, 2)", () -> BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), 2),
            "VARCHAR",
                () ->
                    Character.toString(new int[] {0, 'a', 0xFFFD, 0x1F600}[random.nextInt(4)])
                        .repeat(random.nextInt(3)));
    values.forEach(
        (type, next) -> {
          ValueFormat format =
              ValueFormat.of(Schema.parse("a " + type).rowType().getFieldList().get(0).getType());
          for (int i = 0; i < 2000; i++) {
            Object a = next.get();
            Object b = next.get();
            assertThat(format.read(new Unpacker(format.bytesOf(a)))).isEqualTo(a);
            assertThat(Integer.signum(Arrays.compareUnsigned(format.bytesOf(a), format.bytesOf(b))))
                .isEqualTo(Integer.signum(format.compare(a, b)));
          }
        });
  }

  @Test
  void accumulatorsAndJoinedRowsKeepTheirBytes() {
    try (Fixture totals = fixture(TOTALS);
        Fixture join = fixture(JOIN)) {
      totals.send("t", "{'k':'a','n':3,'m':9,'ts':0}").driver().run();
      join.send("t", "{'k':'a','n':3,'ts':0}").driver().run();

      assertThat(changelog(totals, "q-aggregate"))
          .anyMatch(
              value -> value.endsWith("01" + "8101" + "8101" + "81018103" + "80" + "010181090000"));
      assertThat(changelog(join, "q-join"))
          .anyMatch(value -> value.endsWith("01" + "016200" + "8103"));
    }
  }

  private static List<String> changelog(Fixture f, String operator) {
    return f
        .driver()
        .output("test-" + operator + "-changelog", Codec.bytes(), Codec.bytes())
        .values()
        .stream()
        .map(HexFormat.of()::formatHex)
        .toList();
  }

  private static String key(String columns, Object... values) {
    KeyCodec codec = new KeyCodec(RelOptUtil.getFieldTypeList(Schema.parse(columns).rowType()));
    return HexFormat.of()
        .formatHex(
            codec.encode(KeyCodec.keyOf(values, IntStream.range(0, values.length).toArray())));
  }

  private static void assertRefused(String query, String part, String edited) {
    Topology changed = fixture(query.replace(part, edited)).topology.build();
    String deployed = manifest(query);
    assertThatThrownBy(() -> changed.checkUpgradeFrom(deployed), edited)
        .hasMessageContainingAll("cannot take over", "dropState")
        .hasMessageNotContaining("convertedFrom");
  }

  private static String manifest(String query) {
    return fixture(query).topology.build().manifest();
  }

  private static Fixture fixture(String query) {
    return new Fixture()
        .json("t", "k VARCHAR, n INT, m INT, ts TIMESTAMP")
        .json("u", "k VARCHAR, n INT")
        .write(OutputMode.UPDATE, query);
  }
}
