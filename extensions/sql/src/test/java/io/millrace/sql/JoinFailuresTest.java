package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** A pair on which an ON condition fails is one dead letter, and no match. */
class JoinFailuresTest {
  private static final String ON = " ON t.k = u.k AND t.n / u.n > 1";
  private static final String SELECT = "SELECT t.n AS a, u.n AS b FROM t LEFT JOIN u";

  @Test
  void inARegularJoinEvenWhenThePairIsRetracted() {
    try (Fixture f = new Fixture().json("t", "k VARCHAR, n INT")) {
      upserts(f, "u", "k VARCHAR, n INT").write(OutputMode.UPDATE, SELECT + ON);
      f.send("t", "{'k':'a','n':6}").upsert("u", "x", "{'k':'a','n':0}");
      assertOneFailure(f, f.latest(), null);
      f.upsert("u", "x", "{'k':'a','n':2}");
      assertOneFailure(f, f.latest(), 2);
    }
  }

  @Test
  void withStaticRowsOfWhichTheOthersStillMatch() {
    String query = SELECT.replace("JOIN u", "JOIN (VALUES ('a', 0), ('a', 2)) AS u(k, n)") + ON;
    try (Fixture f = new Fixture().json("t", "k VARCHAR, n INT").write(OutputMode.APPEND, query)) {
      assertOneFailure(f, f.send("t", "{'k':'a','n':6}").written(), 2);
    }
    try (Fixture f =
        upserts(new Fixture(), "t", "k VARCHAR, n INT").write(OutputMode.UPDATE, query)) {
      assertOneFailure(f, f.upsert("t", "x", "{'k':'a','n':6}").latest(), 2);
      assertThat(f.upsert("t", "x", null).latest()).isEmpty();
      assertThat(f.driver().deadLetters()).hasSize(1);
    }
  }

  @Test
  void inAnIntervalJoin() {
    String columns = "k VARCHAR, n INT, ts TIMESTAMP";
    try (Fixture f = new Fixture().json("t", columns).json("u", columns)) {
      f.write(
          OutputMode.APPEND, SELECT + ON + " AND u.ts BETWEEN t.ts AND t.ts + INTERVAL '1' HOUR");
      f.send("t", "{'k':'a','n':6,'ts':0}").send("u", "{'k':'a','n':0,'ts':1}");
      assertOneFailure(f, f.writtenAtTheEnd(), null);
    }
  }

  @Test
  void inAJoinAsOf() {
    try (Fixture f = new Fixture().json("t", "k VARCHAR, n INT, ts TIMESTAMP")) {
      Schema schema = Schema.parse("k VARCHAR, n INT, ts TIMESTAMP");
      f.sql.table("u", SqlTable.json("u", schema).withWatermark("ts", Duration.ZERO).upsert("k"));
      f.write(OutputMode.APPEND, SELECT + " FOR SYSTEM_TIME AS OF t.ts" + ON);
      f.send("u", "{'k':'a','n':0,'ts':0}").send("t", "{'k':'a','n':6,'ts':1}");
      assertOneFailure(f, f.writtenAtTheEnd(), null);
    }
  }

  @Test
  void inAJoinByForeignKey() {
    try (Fixture f = upserts(new Fixture(), "t", "k VARCHAR, n INT")) {
      f.sql.table("u", SqlTable.json("u", Schema.parse("k VARCHAR, n INT")).upsert("k"));
      f.write(OutputMode.UPDATE, SELECT + ON);
      f.send("u", "{'k':'a','n':0}").upsert("t", "x", "{'k':'a','n':6}");
      assertOneFailure(f, f.latest(), null);
      assertOneFailure(f, f.send("u", "{'k':'a','n':2}").latest(), 2);
    }
  }

  private static Fixture upserts(Fixture f, String table, String columns) {
    f.sql.table(table, SqlTable.json(table, Schema.parse(columns)).upsert());
    return f;
  }

  private static void assertOneFailure(Fixture f, List<String> rows, @Nullable Integer partner) {
    assertThat(rows).containsExactly(Row.of(Schema.parse("a INT, b INT"), 6, partner).toString());
    assertThat(f.driver().deadLetters()).hasSize(1);
  }
}
