package io.millrace.benchmarks.flink;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.WindowSum;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/** The workloads in Flink SQL. */
public final class Statements {
  private static final String SUM = "SELECT k, SUM(v) FROM `input` GROUP BY k";
  private static final String WINDOWS =
      "SELECT k, window_sum(window_start, SUM(v)) FROM TABLE(%s) GROUP BY k, window_start, window_end";

  /** Each workload's tables, and last its {@code INSERT}. */
  static final Map<String, Function<Tables, List<String>>> BY_WORKLOAD = byWorkload();

  private Statements() {}

  private static Map<String, Function<Tables, List<String>>> byWorkload() {
    var all = new HashMap<String, Function<Tables, List<String>>>();
    all.put(
        "map",
        tables -> appended(tables, "BIGINT", "SELECT k, v + 1 FROM `input` WHERE MOD(v, 2) = 0"));
    all.put("sum", tables -> updated(tables, SUM));
    all.put("sum-wide", tables -> updated(tables, SUM));
    all.put(
        "rekey",
        tables ->
            updated(
                tables,
                "SELECT 'k' || CAST(MOD(v, 1000) AS STRING), SUM(v) FROM `input` GROUP BY MOD(v, 1000)"));
    all.put(
        "tumble",
        tables ->
            appended(
                tables,
                "BYTES",
                WINDOWS.formatted("TUMBLE(TABLE `input`, DESCRIPTOR(t), INTERVAL '10' SECOND)")));
    all.put(
        "hop",
        tables ->
            appended(
                tables,
                "BYTES",
                WINDOWS.formatted(
                    "HOP(TABLE `input`, DESCRIPTOR(t), INTERVAL '10' SECOND, INTERVAL '60' SECOND)")));
    all.put(
        "join",
        tables ->
            appended(
                tables,
                "BIGINT",
                """
        SELECT l.k, l.v + r.v FROM `left` l JOIN `right` r ON l.k = r.k
        AND r.t BETWEEN l.t - INTERVAL '5' SECOND AND l.t + INTERVAL '5' SECOND
        """));
    return Map.copyOf(all);
  }

  static JobClient start(Topics topics) {
    var sql = StreamTableEnvironment.create(topics.flink());
    sql.getConfig()
        .set("table.local-time-zone", "UTC")
        .set("table.exec.mini-batch.enabled", "true")
        .set("table.exec.mini-batch.allow-latency", "1s")
        .set("table.exec.mini-batch.size", "1000000")
        .set("table.exec.sink.upsert-materialize", "NONE");
    sql.createTemporarySystemFunction("window_sum", EncodeWindow.class);
    List<String> statements =
        requireNonNull(BY_WORKLOAD.get(topics.job().workload()), "It has no form in SQL")
            .apply(new Tables(topics));
    statements.subList(0, statements.size() - 1).forEach(sql::executeSql);
    return sql.executeSql(statements.get(statements.size() - 1)).getJobClient().orElseThrow();
  }

  private static List<String> appended(Tables tables, String valueType, String query) {
    return longs(tables, tables.sink("k STRING, v " + valueType, "k", false, "raw"), query);
  }

  private static List<String> updated(Tables tables, String query) {
    return longs(tables, tables.sink("k STRING, v BIGINT", "k", true, "raw"), query);
  }

  private static List<String> longs(Tables tables, String sink, String query) {
    return List.of(
        tables.longs("input"),
        tables.longs("left"),
        tables.longs("right"),
        sink,
        "INSERT INTO `output` " + query);
  }

  /** {@link WindowSum} as a function. */
  public static final class EncodeWindow extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    /** Called by Flink. */
    public byte[] eval(LocalDateTime start, Long sum) {
      return WindowSum.encode(start.toInstant(ZoneOffset.UTC).toEpochMilli(), sum);
    }
  }
}
