package io.millrace.benchmarks.flink;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.FirstInput;
import io.millrace.benchmarks.job.NexmarkEvents;
import io.millrace.benchmarks.job.NexmarkQuery;
import io.millrace.benchmarks.job.WindowSum;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.functions.ScalarFunction;

/** The workloads in Flink SQL. */
public final class Statements {
  private static final String SUM = "SELECT k, SUM(v) FROM `input` GROUP BY k";
  private static final String WINDOWS =
      "SELECT k, window_sum(window_start, SUM(v)) FROM TABLE(%s) GROUP BY k, window_start, window_end";

  /** Each declares its tables, and starts its query. */
  static final Map<String, Function<Tables, TableResult>> BY_WORKLOAD = byWorkload();

  private Statements() {}

  private static Map<String, Function<Tables, TableResult>> byWorkload() {
    var all = new HashMap<String, Function<Tables, TableResult>>();
    all.put("map", tables -> appended(tables, "SELECT k, v + 1 FROM `input` WHERE MOD(v, 2) = 0"));
    all.put("sum", tables -> updated(tables, SUM));
    all.put("sum-wide", tables -> updated(tables, SUM));
    all.put(
        "rekey",
        tables ->
            updated(
                tables,
                "SELECT 'k' || CAST(MOD(v, 1000) AS STRING) AS k, SUM(v) FROM `input` GROUP BY MOD(v, 1000)"));
    all.put(
        "tumble",
        tables ->
            appended(
                tables,
                WINDOWS.formatted("TUMBLE(TABLE `input`, DESCRIPTOR(t), INTERVAL '10' SECOND)")));
    all.put(
        "hop",
        tables ->
            appended(
                tables,
                WINDOWS.formatted(
                    "HOP(TABLE `input`, DESCRIPTOR(t), INTERVAL '10' SECOND, INTERVAL '60' SECOND)")));
    all.put(
        "join",
        tables ->
            appended(
                tables,
                """
        SELECT l.k, l.v + r.v FROM `left` l JOIN `right` r ON l.k = r.k
        AND r.t BETWEEN l.t - INTERVAL '5' SECOND AND l.t + INTERVAL '5' SECOND
        """));
    for (NexmarkQuery query : NexmarkQuery.values()) {
      all.put(query.workload(), tables -> nexmark(tables, query));
    }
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
    return requireNonNull(BY_WORKLOAD.get(topics.job().workload()), "It has no form in SQL")
        .apply(new Tables(topics, sql))
        .getJobClient()
        .orElseThrow();
  }

  private static TableResult nexmark(Tables tables, NexmarkQuery query) {
    query
        .topics()
        .forEach(
            topic ->
                tables.json(
                    topic,
                    requireNonNull(NexmarkEvents.COLUMNS.get(topic)),
                    NexmarkEvents.DELAY_SECONDS));
    return tables.writeJson(query.sql(), query.key());
  }

  private static TableResult appended(Tables tables, String query) {
    FirstInput.topics().forEach(tables::longs);
    return tables.writeRaw(query, false);
  }

  private static TableResult updated(Tables tables, String query) {
    FirstInput.topics().forEach(tables::longs);
    return tables.writeRaw(query, true);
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
