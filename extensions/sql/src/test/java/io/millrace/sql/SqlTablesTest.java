package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.connect.CollectionSource;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.testkit.DeadLetter;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlTablesTest {
  record Line(String item, BigDecimal price) {}

  record Order(String customer, int count, Instant placed, List<Line> lines) {}

  record Spent(String customer, BigDecimal totalPrice) {}

  record Country(String code, String name) {}

  @AutoClose private final Fixture f = new Fixture(ZoneId.of("Europe/Berlin"));

  @Test
  void readsNestedJsonByPathAndAsRows() {
    f.json(
        "t",
        "city VARCHAR PATH '$.address.city', address ROW(city VARCHAR, zip INT), tag VARCHAR PATH '$.tags[1]', tags ARRAY<VARCHAR>, more MAP<VARCHAR, INT>");
    f.write(OutputMode.APPEND, "SELECT city, t.address.zip, tag, tags[1], more['a'] FROM t");
    f.send(
        "t",
        "{'Address':{'city':'Oslo','zip':150},'tags':['x','y'],'more':{'a':4},'other':[{}]}",
        "{}");

    assertThat(f.written())
        .containsExactlyInAnyOrder("[Oslo, 150, y, x, 4]", "[null, null, null, null, null]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'n':1.5}",
        "{'n':'1'}",
        "{'n':3000000000}",
        "{}",
        "{'n':1,'d':1.005}",
        "{'n':1,'d':1e999999999}",
        "{'n':1,'at':'2024-02-30 00:00:00'}",
        "[1]",
        "{'n':1} x"
      })
  void aValueThatDoesNotFitIsADeadLetter(String bad) {
    f.json("t", "n INT NOT NULL, d DECIMAL(5, 2), at TIMESTAMP, unused INT");
    f.write(OutputMode.APPEND, "SELECT n, d, at FROM t")
        .send("t", bad, "{'n':1,'d':0.1,'unused':'never decoded'}");

    assertThat(f.written()).containsExactly("[1, 0.10, null]");
    assertThat(f.driver().deadLetters())
        .extracting(DeadLetter::reason)
        .containsExactly(BadRecord.UNDECODABLE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "n + 2147483646",
        "CAST(s AS INT)",
        "CAST(CASE n WHEN 2 THEN '1d' ELSE s END AS DOUBLE)",
        "CAST(REPLACE(s, 'secret', '2f') AS REAL)",
        "MOD(5, n - 2)",
        "CAST(n * 100 AS TINYINT)",
        "CAST(n * 5 AS DECIMAL(2, 1))"
      })
  void aRowOnWhichAnExpressionFailsIsADeadLetter(String expression) {
    f.json("t", "n INT, s VARCHAR").write(OutputMode.APPEND, "SELECT n, " + expression + " FROM t");
    f.send("t", "{'n':2,'s':'secret'}", "{'n':1,'s':'7'}");

    assertThat(f.written()).singleElement().asString().startsWith("[1, ");
    assertThat(f.driver().deadLetters())
        .singleElement()
        .satisfies(
            letter -> assertThat(letter.detail()).contains("query 'q'").doesNotContain("secret"));
  }

  @Test
  void aGuardKeepsAnExpressionFromFailing() {
    f.json("t", "n INT")
        .write(OutputMode.APPEND, "SELECT n = 0 OR MOD(6, n) = 0 FROM t")
        .send("t", "{'n':0}");

    assertThat(f.written()).containsExactly("[true]");
  }

  @Test
  void aSumThatIsTooLargeHasNoRowUntilItFitsAgain() {
    f.json("t", "k INT, n BIGINT").write(OutputMode.UPDATE, "SELECT k, SUM(n) FROM t GROUP BY k");
    f.send("t", "{'k':1,'n':" + Long.MAX_VALUE + "}", "{'k':1,'n':5}");
    assertThat(f.latest()).isEmpty();
    assertThat(f.driver().deadLetters()).hasSize(1);

    f.send("t", "{'k':1,'n':-6}");
    assertThat(f.latest()).containsExactly("[1, " + (Long.MAX_VALUE - 1) + "]");
  }

  @Test
  void decimalsAreExact() {
    f.json("t", "d DECIMAL(30, 2)")
        .write(OutputMode.UPDATE, "SELECT SUM(d), MAX(d * 0.908), AVG(d) FROM t");
    f.send("t", "{'d':12345678901234567890.01}", "{'d':0.02}");

    assertThat(f.latest())
        .containsExactly(
            "[12345678901234567890.03, 11209876442320987644.12908, 6172839450617283945.015000000000]");
  }

  @Test
  void daysAreThoseOfTheSessionsZone() {
    f.json("t", "ts TIMESTAMP_LTZ");
    f.write(
        OutputMode.APPEND,
        """
        SELECT window_start, window_end, MAX(EXTRACT(HOUR FROM ts)), MAX(CAST(ts AS DATE)), MAX(FLOOR(ts TO DAY))
        FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY))
        WHERE ts >= TIMESTAMP '2024-03-31 00:00:00' GROUP BY window_start, window_end""");
    f.send(
        "t",
        "{'ts':'2024-03-30T22:59:59Z'}",
        "{'ts':'2024-03-30T23:30:00Z'}",
        "{'ts':'2024-03-31 05:00:00'}");

    assertThat(f.writtenAtTheEnd())
        .containsExactly(
            "[2024-03-30T23:00:00Z, 2024-03-31T22:00:00Z, 5, 2024-03-31, 2024-03-30T23:00:00Z]");
  }

  @Test
  void kafkasOwnFieldsAreColumnsAndCommonWordsNeedNoQuotes() {
    SqlTable table =
        SqlTable.json(
                "t",
                Schema.parse(
                    "date INT, time INT, value INT, count INT, year INT, user INT, state INT"))
            .withKey("key", String.class)
            .withTopic("topic")
            .withPartition("part")
            .withOffset("pos")
            .withTimestamp("timestamp");
    f.sql.table("t", table);
    f.write(
        OutputMode.APPEND,
        "SELECT date, time, value, count, year, user, state, KEY, topic, part, pos, timestamp FROM t WHERE value > date AND user > 0");
    f.driver()
        .input("t")
        .partition(2)
        .send(
            "k",
            Row.of(table.schema(), 1, 2, 3, 4, 5, 6, 7, null, null, null, null, null),
            Instant.EPOCH);

    assertThat(f.written())
        .containsExactly("[1, 2, 3, 4, 5, 6, 7, k, t, 2, 0, 1970-01-01T00:00:00Z]");
  }

  @Test
  void recordsGoInAndComeOutThroughViewsFunctionsAndUnnest() {
    f.sql
        .table(
            "orders",
            SqlTable.of(
                Source.kafka("orders", Codec.string(), Codec.json(Order.class)), Order.class))
        .function("shout", String.class, String.class, text -> text + "!")
        .view(
            "lines",
            "SELECT shout(customer) AS customer, l.price FROM orders, UNNEST(orders.lines) AS l")
        .query(
            "WITH dear AS (SELECT * FROM lines WHERE price > 1) SELECT customer, SUM(price) AS total_price FROM dear GROUP BY customer")
        .toTable("spent", Spent.class)
        .to(Sink.kafka("out"));
    List<Line> lines =
        Stream.of("0.5", "1.25", "2").map(price -> new Line("x", new BigDecimal(price))).toList();
    f.driver().input("orders").send("o1", new Order("ann", 3, Instant.EPOCH, lines));

    assertThat(f.driver().output("out").latest().values())
        .containsExactly(new Spent("ann!", new BigDecimal("3.250000000")));
  }

  @Test
  void staticRowsAreLookedUpInMemoryOrJoinedWhereTheyMayStandAlone() {
    f.json("t", "country VARCHAR")
        .sql
        .table(
            "countries",
            SqlTable.of(
                List.of(new Country("SE", "Sweden"), new Country("NO", "Norway")), Country.class));
    f.write(OutputMode.APPEND, "SELECT country, name FROM t LEFT JOIN countries ON country = code");
    f.sql
        .query(
            "SELECT name, COUNT(country) FROM countries LEFT JOIN t ON country = code GROUP BY name")
        .writeTo("counts", OutputMode.UPDATE, Sink.kafka("counts"));
    f.send("t", "{'country':'SE'}", "{'country':'DK'}", "{}");

    assertThat(f.written()).containsExactlyInAnyOrder("[SE, Sweden]", "[DK, null]", "[null, null]");
    assertThat(f.driver().output("counts").latest().values())
        .map(String::valueOf)
        .containsExactlyInAnyOrder("[Sweden, 1]", "[Norway, 0]");
  }

  @Test
  void aStreamWaitsForABoundedTable() {

    Source<?, Object[]> codes =
        Source.from(
            "codes",
            CollectionSource.of(
                List.of(new Object[] {"SE"}, new Object[] {"SE"}), Codec.json(Object[].class)));
    f.json("t", "country VARCHAR")
        .sql
        .table("codes", SqlTable.of(codes, Schema.parse("code VARCHAR")));
    f.write(OutputMode.APPEND, "SELECT country, code FROM t LEFT JOIN codes ON country = code");
    f.send("t", "{'country':'SE'}", "{'country':'DK'}", "{}");

    assertThat(f.written())
        .containsExactlyInAnyOrder("[SE, SE]", "[SE, SE]", "[DK, null]", "[null, null]");
  }

  @Test
  void anAsOfJoinTakesTheRowOfTheEventsTime() {
    f.json("t", "currency VARCHAR, ts TIMESTAMP");
    f.sql.table(
        "rates",
        SqlTable.json("rates", Schema.parse("currency VARCHAR, rate INT, since TIMESTAMP"))
            .withWatermark("since", Duration.ZERO)
            .upsert("currency"));
    f.write(
        OutputMode.APPEND,
        "SELECT t.currency, r.rate FROM t LEFT JOIN rates FOR SYSTEM_TIME AS OF t.ts AS r ON t.currency = r.currency AND r.rate < 9");
    f.send(
        "rates",
        "{'currency':'a','rate':1,'since':20}",
        "{'currency':'a','rate':2,'since':30}",
        "{'currency':'a','rate':9,'since':40}");
    f.send(
        "t",
        "{'currency':'a','ts':10}",
        "{'currency':'a','ts':29}",
        "{'currency':'a','ts':30}",
        "{'currency':'a','ts':50}",
        "{'ts':50}");

    assertThat(f.writtenAtTheEnd())
        .containsExactlyInAnyOrder("[a, null]", "[a, 1]", "[a, 2]", "[a, null]", "[null, null]");
  }

  record Sale(String shop, int cents) {}

  @Test
  void typedStreamsAndTablesAreQueried() {
    try (Fixture f = new Fixture()) {
      Codec<Sale> sales = Codec.json(Sale.class);
      EventStream<String, Sale> stream =
          f.topology.stream(Source.kafka("sales", Codec.string(), sales));
      f.sql.table("sales", SqlTable.of(stream, Sale.class));
      f.sql.table(
          "last",
          SqlTable.of(
                  f.topology.table("last", Source.kafka("last", Codec.string(), sales)), Sale.class)
              .withKey("till", String.class));
      f.write(
          OutputMode.UPDATE,
          "SELECT till, SUM(s.cents) AS total, MAX(l.cents) AS latest FROM sales s JOIN \"last\" l ON s.shop = l.shop GROUP BY till");
      f.send("sales", "{'shop':'a','cents':5}", "{'shop':'a','cents':2}", "{'shop':'b','cents':1}");
      f.upsert("last", "1", "{'shop':'a','cents':5}")
          .upsert("last", "2", "{'shop':'b','cents':1}")
          .driver()
          .run();
      f.upsert("last", "1", "{'shop':'a','cents':2}").upsert("last", "2", null);
      assertThat(f.latest())
          .containsExactly(
              Row.of(Schema.parse("till VARCHAR, total BIGINT, latest INT"), "1", 7L, 2)
                  .toString());
    }
  }
}
