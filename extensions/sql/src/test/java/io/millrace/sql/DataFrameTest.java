package io.millrace.sql;

import static io.millrace.sql.Functions.col;
import static io.millrace.sql.Functions.count;
import static io.millrace.sql.Functions.desc;
import static io.millrace.sql.Functions.explode;
import static io.millrace.sql.Functions.expr;
import static io.millrace.sql.Functions.lit;
import static io.millrace.sql.Functions.max;
import static io.millrace.sql.Functions.session_window;
import static io.millrace.sql.Functions.split;
import static io.millrace.sql.Functions.sum;
import static io.millrace.sql.Functions.timestamp_seconds;
import static io.millrace.sql.Functions.when;
import static io.millrace.sql.Functions.window;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.millrace.OutputMode;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** What is particular to data frames. The oracle's tests hold their steps against DuckDB. */
class DataFrameTest {
  record Sale(String shop, long cents, long second) {}

  record Total(String shop, long cents) {}

  private static final List<Sale> SALES =
      List.of(
          new Sale("a", 5, 1),
          new Sale("b", 7, 3),
          new Sale("a", 2, 12),
          new Sale("a", 4, 9),
          new Sale("b", 1, 31));

  private final Topology.Builder topology = Topology.builder();
  private final SqlSession sql = SqlSession.on(topology);
  private final Source<String, Sale> source =
      Source.kafka("sales", Codec.string(), Codec.json(Sale.class));

  @Test
  void aComputedColumnCanBeTheEventTime() {
    DataFrame sums =
        timed()
            .groupBy(window(col("time"), "10 seconds"), col("shop"))
            .agg(sum("cents"))
            .select(col("window.start").cast("long"), col("shop"), col("sum(cents)"));

    assertEquals(List.of("[0, a, 9]", "[0, b, 7]", "[10, a, 2]", "[30, b, 1]"), appended(sums));
  }

  @Test
  void windowsCanBeWindowedAgain() {
    DataFrame peaks =
        timed()
            .groupBy(window(col("time"), "5 seconds"))
            .count()
            .groupBy(window(col("window"), "20 seconds"))
            .agg(max("count"), count("*"));

    assertEquals(
        List.of(
            "[1970-01-01T00:00:00Z, 1970-01-01T00:00:20Z, 2, 3]",
            "[1970-01-01T00:00:20Z, 1970-01-01T00:00:40Z, 1, 1]"),
        appended(peaks));
  }

  @Test
  void sessionsAreThoseOfTheOtherKeys() {
    DataFrame visits =
        timed()
            .groupBy(col("shop"), session_window(col("time"), "5 seconds"))
            .count()
            .select(col("shop"), col("session_window.end").cast("long"), col("count"));

    assertEquals(List.of("[a, 17, 2]", "[a, 6, 1]", "[b, 36, 1]", "[b, 8, 1]"), appended(visits));
  }

  @Test
  void duplicatesAreDroppedInOrderOfEventTime() {
    assertEquals(
        List.of("[a, 5]", "[b, 7]"),
        appended(timed().dropDuplicates("shop").select("shop", "cents")));
  }

  @Test
  void valuesAndNamesAreNeverReadAsSql() {
    String text = "a' OR '1'='1 \" ? %s -- `\\\n東";
    DataFrame rows =
        sales()
            .filter("shop <> ? AND cents = ?", text, 7)
            .filter(col("shop").isin(text, "b"))
            .select(lit(text).as(text), col("shop").equalTo(text).as("a.b"))
            .select(col("*"), col("`a.b`").as("again"));

    assertEquals(
        List.of(text, "a.b", "again"),
        rows.schema().columns().stream().map(Schema.ColumnSpec::name).toList());
    assertEquals(List.of("[" + text + ", false, false]"), appended(rows));
  }

  @Test
  void valuesComeBackAsTheyWere() {
    List<Object> values =
        List.of(
            Integer.MIN_VALUE,
            Long.MIN_VALUE,
            5L,
            -0.1,
            1e300,
            1.5f,
            new BigDecimal("-12.50"),
            true,
            "",
            " x ",
            LocalDate.of(1969, 12, 31),
            LocalTime.of(1, 2, 3),
            LocalDateTime.parse("2024-02-29T23:59:59.123"),
            Instant.parse("2024-03-10T07:00:00.001Z"));
    DataFrame rows =
        sales()
            .filter("cents = 7")
            .select(values.stream().map(Functions::lit).toArray(Column[]::new));

    assertEquals(List.of(values.toString()), appended(rows));
  }

  @Test
  void operationsMeanWhatTheyDoInSpark() {
    DataFrame rows =
        timed()
            .filter(col("cents").equalTo(7))
            .select(
                col("cents").divide(2),
                col("cents").divide(-2).cast("int"),
                split(lit("x  y"), " +").getItem(0),
                Functions.concat(col("shop"), lit(null)),
                when(col("cents").lt(0), "debt").when(col("cents").lt(9), "some").otherwise("much"),
                col("time").plus(Duration.ofHours(2)).cast("long"),
                col("shop")
                    .rlike("^b")
                    .and(col("shop").contains("b"))
                    .and(col("shop").startsWith("b")));

    assertEquals(List.of("[3.5, -3, x, null, some, 7203, true]"), appended(rows));
  }

  @Test
  void explodeGivesARowForEachElement() {
    DataFrame words =
        sales().filter("cents > 6").select(col("shop"), explode(split(lit("x y"), " ")).as("word"));

    assertEquals(List.of("[b, x]", "[b, y]"), appended(words));
  }

  @Test
  void typedStreamsAndTablesGoInAndComeOut() {
    Table<String, Sale> latest =
        topology.stream(source).keyBy(Sale::shop, Codec.string()).toTable("latest");
    sql.readStream("latest", SqlTable.of(latest, Sale.class))
        .groupBy("shop")
        .agg(sum("cents").as("cents"))
        .toTable("totals", Total.class)
        .toStream()
        .to(Sink.kafka("out"));

    try (TestDriver driver = TestDriver.of(topology.build())) {
      SALES.forEach(sale -> driver.input("sales").send(sale.shop(), sale));
      assertEquals(
          Set.of(new Total("a", 4), new Total("b", 1)),
          Set.copyOf(driver.output("out").latest().values()));
    }
  }

  @Test
  void aProgramCanSortTheRowsItself() {
    Sorting sorting = sales().orderBy(desc("second")).select("cents").sorting().orElseThrow();
    List<Row> rows = run(sorting.rows());

    assertEquals(
        List.of(1L, 2L, 4L, 7L, 5L), sorting.apply(rows.stream()).map(row -> row.get(0)).toList());
  }

  @Test
  void aMistakeNamesItsStepAndLine() {
    DataFrame sales = sales();

    refused(
        "In select\\(...\\) at DataFrameTest.java:\\d+: There is no column 'shoe', only \\[shop, cents, second]",
        () -> sales.select("shoe"));
    refused("In filter.*must be a condition", () -> sales.filter(col("cents")));
    refused("In filter.*1 question marks for 2 values", () -> sales.filter("cents > ?", 1, 2));
    refused("more than one expression", () -> expr("1 FROM sales"));
    refused("In groupBy.*not being grouped", () -> sales.groupBy("shop").agg(col("cents")));
    refused(
        "A window needs a timestamp", () -> sales.groupBy(window(col("second"), "1 hour")).count());
    refused("no length of time", () -> window(col("second"), "1 fortnight"));
    refused(
        "only be a whole argument of groupBy", () -> sales.select(window(col("second"), "1 hour")));
    refused("Two columns are called 'shop'", () -> sales.join(sales, col("shop").equalTo("a")));
    refused(
        "before any join", () -> sales.groupBy("shop").count().withWatermark("count", "1 hour"));
    refused("is no SQL value", () -> lit(new Object()));
    refused(
        "In groupBy.*never final",
        () -> sales.groupBy("shop").count().toStream("q", OutputMode.APPEND));
    refused(
        "needs a queryName", () -> sales.writeStream().start(Config.of("unused", "localhost:1")));
    refused("never ends", () -> sql.read("again", SqlTable.of(source, Sale.class)));
  }

  private static void refused(String pattern, Executable step) {
    String message = String.valueOf(assertThrows(SqlException.class, step).getMessage());
    assertTrue(Pattern.compile(pattern).matcher(message).find(), message);
  }

  private DataFrame sales() {
    return sql.readStream("sales", SqlTable.of(source, Sale.class));
  }

  private DataFrame timed() {
    return sales()
        .withColumn("time", timestamp_seconds(col("second")))
        .withWatermark("time", "10 seconds");
  }

  private List<String> appended(DataFrame frame) {
    return run(frame).stream().map(Row::toString).sorted().toList();
  }

  private List<Row> run(DataFrame frame) {
    frame.writeTo("query", OutputMode.APPEND, Sink.kafka("out"));
    try (TestDriver driver = TestDriver.of(topology.build())) {
      SALES.forEach(sale -> driver.input("sales").send(sale.shop(), sale));
      driver.closeTime();
      assertEquals(List.of(), driver.deadLetters());
      return driver.<Row, Row>output("out").values();
    }
  }
}
