package io.millrace.sql;

import static io.millrace.sql.Functions.abs;
import static io.millrace.sql.Functions.asc;
import static io.millrace.sql.Functions.ceil;
import static io.millrace.sql.Functions.col;
import static io.millrace.sql.Functions.date_format;
import static io.millrace.sql.Functions.date_trunc;
import static io.millrace.sql.Functions.dayofmonth;
import static io.millrace.sql.Functions.floor;
import static io.millrace.sql.Functions.hour;
import static io.millrace.sql.Functions.length;
import static io.millrace.sql.Functions.lit;
import static io.millrace.sql.Functions.lower;
import static io.millrace.sql.Functions.max_by;
import static io.millrace.sql.Functions.min_by;
import static io.millrace.sql.Functions.minute;
import static io.millrace.sql.Functions.month;
import static io.millrace.sql.Functions.not;
import static io.millrace.sql.Functions.round;
import static io.millrace.sql.Functions.sqrt;
import static io.millrace.sql.Functions.stddev;
import static io.millrace.sql.Functions.timestamp_millis;
import static io.millrace.sql.Functions.to_date;
import static io.millrace.sql.Functions.trim;
import static io.millrace.sql.Functions.year;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The short methods under Spark's names each lead to the right SQL. */
class FunctionsTest {
  record Sale(String shop, @Nullable String note, long cents, long millis) {}

  record Price(String shop, long cents) {}

  private static final Instant TIME = Instant.parse("2024-03-05T07:09:11.250Z");
  private static final List<Sale> SALES =
      List.of(
          new Sale("a", " Big ", 9, TIME.toEpochMilli()),
          new Sale("a", null, 1, TIME.toEpochMilli()),
          new Sale("a", "tiny", 5, TIME.toEpochMilli()));
  private static final Source<String, Sale> SOURCE =
      Source.kafka("sales", Codec.string(), Codec.json(Sale.class));

  private final Column note = col("note");
  private final Column cents = col("cents");

  @Test
  void text() {
    assertEquals(
        "[ big , 5, Big, Bi, true, false]",
        ofFirstSale(
            lower(note),
            length(note),
            trim(note),
            note.substr(2, 2),
            note.like("_B%"),
            note.endsWith("g")));
  }

  @Test
  void numbers() {
    assertEquals(
        "[9, 1, 3.0, 2, 3, 1.29]",
        ofFirstSale(
            abs(lit(0).minus(cents)),
            cents.mod(4),
            sqrt(cents),
            floor(cents.divide(4)).cast("long"),
            ceil(cents.divide(4)).cast("long"),
            round(cents.divide(7), 2)));
  }

  @Test
  void times() {
    Column time = timestamp_millis(col("millis"));
    assertEquals(
        "[" + TIME + ", 2024, 3, 5, 7, 9, 2024-03-05, 2024-03-05T07:00:00Z, 05.03.2024 07:09]",
        ofFirstSale(
            time,
            year(time),
            month(time),
            dayofmonth(time),
            hour(time),
            minute(time),
            to_date(time),
            date_trunc("hour", time),
            date_format(time, "dd.MM.yyyy HH:mm")));
  }

  @Test
  void comparisonsWithNull() {
    assertEquals(
        List.of("[1, null, true, true]", "[5, false, false, false]", "[9, true, false, false]"),
        result(
            sales ->
                sales.select(
                    cents, note.notEqual("tiny"), note.eqNullSafe(null), not(cents.gt(1)))));
  }

  @Test
  void aggregates() {
    assertEquals(
        List.of("[4.0, 9, 5]"),
        result(
            sales ->
                sales.agg(
                    stddev(cents), max_by(cents, length(note)), min_by(cents, length(note)))));
    assertEquals(List.of("[a, 5.0]"), result(sales -> sales.groupBy("shop").avg("cents")));
    assertEquals(List.of("[a, 1]"), result(sales -> sales.groupBy("shop").min("cents")));
    assertEquals(List.of("[a, 9]"), result(sales -> sales.groupBy("shop").max("cents")));
  }

  @Test
  void nullsAreTheLeastUnlessPlacedOtherwise() {
    assertEquals(List.of("[1]"), result(sales -> sales.orderBy("note").limit(1).select(cents)));
    assertEquals(List.of("[1]"), firstBy(asc("note")));
    assertEquals(List.of("[9]"), firstBy(note.asc_nulls_last()));
    assertEquals(List.of("[5]"), firstBy(note.desc()));
    assertEquals(List.of("[1]"), firstBy(note.desc_nulls_first()));
  }

  @Test
  void aChosenKeyReplacesTheGroups() {
    assertEquals(
        List.of("[a, 1]"),
        result(
            sales ->
                sales.groupBy("shop", "cents").count().select("shop", "count").keyedBy("shop")));
  }

  @Test
  void aTypedStreamComesInWithItsEventTimeAndGoesOutAsRecords() {
    Topology.Builder topology = Topology.builder();
    var sales =
        topology.stream(
            SOURCE.eventTime(sale -> Instant.ofEpochMilli(sale.millis()), Duration.ZERO));
    SqlSession.on(topology)
        .readStream("sales", SqlTable.of(sales, Sale.class).withEventTime("time"))
        .where("\"time\" = ? AND cents > ?", TIME, 5)
        .toStream("prices", Price.class)
        .to(Sink.kafka("out"));
    try (TestDriver driver = TestDriver.of(topology.build())) {
      SALES.forEach(sale -> driver.input("sales").send(sale.shop(), sale));
      assertEquals(List.of(new Price("a", 9)), driver.output("out").values());
    }
  }

  private List<String> firstBy(Column order) {
    return result(sales -> sales.orderBy(order).limit(1).select(cents));
  }

  private String ofFirstSale(Column... columns) {
    return String.join("", result(sales -> sales.filter(cents.equalTo(9)).select(columns)));
  }

  /** The rows that are left once every update has been applied. */
  private static List<String> result(UnaryOperator<DataFrame> query) {
    Topology.Builder topology = Topology.builder();
    query
        .apply(SqlSession.on(topology).readStream("sales", SqlTable.of(SOURCE, Sale.class)))
        .writeTo("query", OutputMode.UPDATE, Sink.kafka("out"));
    try (TestDriver driver = TestDriver.of(topology.build())) {
      SALES.forEach(sale -> driver.input("sales").send(sale.shop(), sale));
      assertEquals(List.of(), driver.deadLetters());
      var out = driver.<Row, Row>output("out");
      boolean keyed = out.records().stream().allMatch(record -> record.key() != null);
      return (keyed ? out.latest().values() : out.values())
          .stream().map(Objects::toString).sorted().toList();
    }
  }
}
