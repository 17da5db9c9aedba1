package io.millrace.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.OutputMode;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RefusalsTest {
  private final Fixture f =
      new Fixture()
          .json("t", "k VARCHAR, n INT, ts TIMESTAMP")
          .json("u", "k VARCHAR, at TIMESTAMP");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      APPEND   | SELECT nope FROM t | Line 1, column 8 | 'nope' not found
      APPEND   | SELECT k, from FROM t | Line 1, column | quote it
      APPEND   | SELECT * FROM (SELECT k, SUM(n) FROM t GROUP BY k) | Line 1, column 16 | group by a window
      APPEND   | SELECT * FROM t LEFT JOIN u ON t.k = u.k | Line 1, column | bound both sides' times
      APPEND   | SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE u, DESCRIPTOR(at), INTERVAL '1' HOUR)) GROUP BY window_end | Line 1 | watermark
      UPDATE   | SELECT k FROM t ORDER BY n | Line 1 | Add a LIMIT
      COMPLETE | SELECT k FROM t | Line 1 | OutputMode.APPEND
      UPDATE   | SELECT * FROM TABLE(SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '1' HOUR)) | Line 1 | only be aggregated
      UPDATE   | SELECT * FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '2' HOUR, INTERVAL '1' HOUR)) | Line 1 | slide and then the size
      UPDATE   | SELECT * FROM t JOIN u FOR SYSTEM_TIME AS OF t.ts ON t.k = u.k | Line 1 | upsert(...)
      UPDATE   | SELECT k, COUNT(*) * RAND() FROM t GROUP BY k | Line 1 | could not be retracted
      UPDATE   | DELETE FROM t | Only a query | writeTo
      """)
  void saysWhereAndWhatToDo(OutputMode mode, String query, String where, String fix) {
    assertThatThrownBy(() -> f.write(mode, query))
        .isInstanceOf(SqlException.class)
        .hasMessageStartingWith(where)
        .hasMessageContaining(fix);
  }

  @Test
  void aRefusedQueryLeavesTheTopologyAsItWas() {
    assertThatThrownBy(() -> f.write(OutputMode.APPEND, "SELECT k, SUM(n) FROM t GROUP BY k"))
        .isInstanceOf(SqlException.class);
    f.write(OutputMode.APPEND, "SELECT k FROM u");
    assertThatThrownBy(() -> f.write(OutputMode.APPEND, "SELECT k FROM t"))
        .hasMessageContaining("called 'q' already");

    assertThat(f.topology.build().describe().text()).doesNotContain("source t", "aggregate");
  }

  @Test
  void lengthAndNestingAreLimitedAboveWhatQueriesNeed() {
    assertThatThrownBy(() -> f.sql.query("SELECT 1" + " ".repeat(200_000)))
        .hasMessageContaining("200,000");
    assertThatThrownBy(() -> f.sql.query("SELECT " + "(".repeat(5000) + 1 + ")".repeat(5000)))
        .hasMessageContaining("nest");
    assertThatThrownBy(() -> f.sql.query("SELECT n" + " + n".repeat(1000) + " FROM t"))
        .hasMessageContaining("nest");

    String many =
        IntStream.range(0, 2000).mapToObj(i -> "'v" + i + "'").collect(Collectors.joining(", "));
    try (f) {
      f.write(
          OutputMode.APPEND, "SELECT n" + " + n".repeat(99) + " FROM t WHERE k IN (" + many + ")");
      assertThat(f.send("t", "{'k':'v77','n':1,'ts':0}", "{'k':'w','n':2,'ts':0}").written())
          .containsExactly("[100]");
    }
  }

  private static String many(int count, String separator, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
  }

  @Test
  @Timeout(60)
  void longListsOfAnyKindAreCompiledOrRefused() {
    assertThatThrownBy(
            () ->
                f.write(
                    OutputMode.APPEND,
                    "SELECT k FROM t WHERE n / 2 IN (" + many(5001, ",", i -> i + ".5") + ")"))
        .hasMessageContaining("5,000 parts");
    try (f) {
      f.write(
          OutputMode.APPEND,
          "SELECT n NOT IN (%s) AS a, n * 0.5 IN (%s, NULL) AS b, (n, k) NOT IN (%s) AS c, CASE n %s ELSE -1 END AS d FROM t"
              .formatted(
                  many(6000, ",", i -> "" + 3 * i),
                  many(101, ",", i -> i + ".5"),
                  many(60, ",", i -> "(" + i + ", 'a')"),
                  many(75, " ", i -> "WHEN " + i + " THEN " + (i == 3 ? "NULL" : i * i))));
      f.send(
          "t",
          "{'k':'a','n':3,'ts':0}",
          "{'n':59,'ts':0}",
          "{'k':'a','n':200,'ts':0}",
          "{'k':'a','n':201,'ts':0}",
          "{'k':'b','ts':0}");

      assertThat(f.written())
          .containsExactlyInAnyOrder(
              "[false, true, false, null]",
              "[true, true, null, 3481]",
              "[true, null, true, -1]",
              "[false, true, true, -1]",
              "[null, null, true, -1]");
    }
  }

  @Test
  @Timeout(60)
  void whatPlanningWouldMultiplyIsLimited() {
    String keys =
        IntStream.range(0, 24).mapToObj(i -> "n + " + i).collect(Collectors.joining(", "));
    assertThatThrownBy(() -> f.sql.query("SELECT 1 FROM t GROUP BY CUBE(" + keys + ")"))
        .hasMessageContaining("500 grouping sets");
    assertThatThrownBy(
            () ->
                f.sql.query(
                    "SELECT " + "COALESCE(".repeat(25) + "n" + ", n + 1)".repeat(25) + " FROM t"))
        .hasMessageContaining("1,024 times");
    assertThatThrownBy(
            () ->
                f.sql.query(
                    "SELECT "
                        + "CASE ".repeat(25)
                        + "n"
                        + " WHEN 1 THEN 2 WHEN 2 THEN 1 END".repeat(25)
                        + " FROM t"))
        .hasMessageContaining("200,000 parts");

    try (f) {
      f.write(
          OutputMode.APPEND,
          "SELECT " + "COALESCE(n + 1, ".repeat(25) + "5" + ")".repeat(25) + " FROM t");
      assertThat(f.send("t", "{'ts':0}").written()).containsExactly("[5]");
    }
  }

  @Test
  void explainsAPlanAndItsState() {
    DataFrame totals = f.sql.query("SELECT k, SUM(n) AS total FROM t GROUP BY k");

    assertThat(totals.schema()).hasToString("k VARCHAR, total BIGINT");
    assertThat(totals.explain()).contains("Aggregate", "State: query-aggregate", "Rows: updated");
  }
}
