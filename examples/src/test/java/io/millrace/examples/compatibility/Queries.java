package io.millrace.examples.compatibility;

import static io.millrace.OutputMode.APPEND;
import static io.millrace.OutputMode.COMPLETE;
import static io.millrace.OutputMode.UPDATE;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;
import java.time.Duration;
import java.util.stream.Collectors;

/** A query for each operator that SQL has, with DuckDB's wording where that differs. */
final class Queries {
  private final SqlSession sql;
  private final Results out;

  private Queries(Topology.Builder topology, Results out) {
    this.sql = SqlSession.on(topology);
    this.out = out;
    Schema schema = Schema.parse("k VARCHAR, n BIGINT, ts TIMESTAMP_LTZ");
    Duration delay = Duration.ofSeconds(10);
    sql.table("a", SqlTable.json("sa", schema).withWatermark("ts", delay));
    sql.table("b", SqlTable.json("sb", schema).withWatermark("ts", delay));
    sql.table("r", SqlTable.json("sr", schema).upsert());
    sql.table("v", SqlTable.json("sv", schema).withWatermark("ts", delay).upsert("k"));
  }

  static void addTo(Topology.Builder topology, Results out) {
    Queries queries = new Queries(topology, out);
    queries.groups();
    queries.windows();
    queries.joins();
    queries.rankings();
  }

  private void groups() {
    String folds =
        """
        COUNT(*), SUM(n), AVG(n), MIN(n), MAX(k), BOOL_OR(n > 9), COUNT(DISTINCT n),
        SUM(CAST(n AS DECIMAL(10, 2))), SUM(CAST(n AS DOUBLE)), CAST(MEDIAN(n) * 2 AS INT),
        CAST(ROUND(VAR_POP(n) * COUNT(*) * COUNT(*)) AS INT), COUNT(*) FILTER (WHERE n > 3)""";
    same("groups", UPDATE, "SELECT k, " + folds + " FROM a GROUP BY k");
    same("regroups", UPDATE, "SELECT MOD(n, 2), " + folds + " FROM r GROUP BY MOD(n, 2)");
    same("total", COMPLETE, "SELECT COUNT(*), SUM(n) FROM a");
    same("rollup", UPDATE, "SELECT k, SUM(n) FROM a GROUP BY ROLLUP (k)");
    same("distinct", APPEND, "SELECT DISTINCT MOD(n, 5) FROM a");
    same("except", UPDATE, "SELECT n FROM a EXCEPT ALL SELECT n FROM b");
    same("union", UPDATE, "SELECT n FROM r UNION ALL SELECT n FROM b");
    same(
        "nested",
        UPDATE,
        "SELECT c, COUNT(*) FROM (SELECT COUNT(*) AS c FROM a GROUP BY k) GROUP BY c");
    add(
        "gathered",
        UPDATE,
        "SELECT k, ARG_MAX(n, ts), STRING_AGG(CAST(n AS VARCHAR), ',' ORDER BY ts) FROM a GROUP BY k",
        "SELECT k, arg_max(n, t), string_agg(n, ',' ORDER BY t) FROM a GROUP BY k");
  }

  private void windows() {
    String groups = " GROUP BY k, window_start, window_end";
    String tumble = " FROM TABLE(TUMBLE(TABLE a, DESCRIPTOR(ts), INTERVAL '40' SECOND))" + groups;
    String folds = "SELECT k, SUM(n), COUNT(DISTINCT n)";
    add("tumble", APPEND, folds + tumble, folds + " FROM ca GROUP BY k, t // 40");
    add("early", UPDATE, folds + tumble, folds + " FROM a GROUP BY k, t // 40");
    add(
        "closed-windows",
        UPDATE,
        "SELECT k, MAX(s) FROM (SELECT k, SUM(n) AS s"
            + tumble.replace("40", "10")
            + ") GROUP BY k",
        "SELECT k, max(s) FROM (SELECT k, sum(n) AS s FROM ca GROUP BY k, t // 10) GROUP BY k");
    add(
        "hop",
        APPEND,
        folds
            + " FROM TABLE(HOP(TABLE a, DESCRIPTOR(ts), INTERVAL '20' SECOND, INTERVAL '60' SECOND))"
            + groups,
        folds + " FROM hops GROUP BY k, s");
    add(
        "session",
        APPEND,
        folds
            + " FROM TABLE(SESSION(TABLE a PARTITION BY k, DESCRIPTOR(ts), INTERVAL '13' SECOND))"
            + groups,
        folds + " FROM sessions GROUP BY k, s");
  }

  private void joins() {
    same("join", APPEND, "SELECT a.k, a.n, b.n FROM a JOIN b ON a.k = b.k AND a.n < b.n");
    same("full", UPDATE, "SELECT r.k, r.n, b.n FROM r FULL JOIN b ON r.n = b.n");
    same("anti", UPDATE, "SELECT k, n FROM a WHERE n NOT IN (SELECT n FROM r)");
    same("scalar", UPDATE, "SELECT k, n FROM r WHERE n * 3 < (SELECT MAX(n) FROM a)");
    add(
        "foreign-key",
        UPDATE,
        "SELECT r.k, v.n FROM r LEFT JOIN v ON v.k = 'k' || CAST(r.n AS VARCHAR)",
        """
        SELECT r.k, v.n FROM r LEFT JOIN (SELECT k, arg_max(n, t) AS n FROM u GROUP BY k) v
        ON v.k = 'k' || r.n""");
    same(
        "with-groups",
        UPDATE,
        "SELECT r.k, s.c FROM r LEFT JOIN (SELECT n, COUNT(*) AS c FROM a GROUP BY n) s ON r.n = s.n");
    same(
        "static",
        UPDATE,
        "SELECT x, COUNT(n) FROM (VALUES (1), (99)) AS w(x) LEFT JOIN a ON n = x GROUP BY x");
    add(
        "interval",
        APPEND,
        """
        SELECT a.k, a.n, b.n FROM a LEFT JOIN b
        ON a.k = b.k AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '15' SECOND""",
        "SELECT ca.k, ca.n, b.n FROM ca LEFT JOIN b ON ca.k = b.k AND b.t - ca.t BETWEEN 0 AND 15");
    add(
        "as-of",
        APPEND,
        "SELECT a.k, a.n, v.n FROM a JOIN v FOR SYSTEM_TIME AS OF a.ts ON a.k = v.k",
        """
        SELECT ca.k, ca.n, v.n FROM ca ASOF JOIN (FROM u WHERE n IS NOT NULL) v
        ON ca.k = v.k AND ca.t >= v.t""");
  }

  private void rankings() {
    same(
        "top",
        UPDATE,
        "SELECT k, n FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY n) <= 2");
    same("ranks", UPDATE, "SELECT k, n FROM r QUALIFY RANK() OVER (ORDER BY n) <= 3");
    same("limit", UPDATE, "SELECT k, SUM(n) AS s FROM a GROUP BY k ORDER BY s DESC, k LIMIT 3");
    same("over", UPDATE, "SELECT k, LAG(n) OVER (ORDER BY k) FROM r");
    add(
        "first",
        APPEND,
        "SELECT k, n FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) = 1",
        "SELECT k, arg_min(n, t) FROM ca GROUP BY k");
    add(
        "last",
        UPDATE,
        "SELECT k, n FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1",
        "SELECT k, arg_max(n, t) FROM a GROUP BY k");
  }

  private void same(String name, OutputMode mode, String query) {
    add(name, mode, query, query);
  }

  private void add(String name, OutputMode mode, String query, String oracle) {
    out.lines(
        "sql-" + name,
        sql.query(query)
            .toStream("sql-" + name, mode)
            .mapValues(
                row -> row.values().stream().map(String::valueOf).collect(Collectors.joining(" "))),
        mode != APPEND,
        oracle);
  }
}
