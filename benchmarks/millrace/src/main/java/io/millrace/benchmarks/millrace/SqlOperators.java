package io.millrace.benchmarks.millrace;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.benchmarks.millrace.Operators.Inputs;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** A query for each kind of plan, for the {@link Sweep}. Each result starts with the key. */
final class SqlOperators {
  private SqlOperators() {}

  static Map<String, Function<Inputs, EventStream<String, ?>>> byName() {
    var all = new LinkedHashMap<String, Function<Inputs, EventStream<String, ?>>>();
    all.put("sql-select", in -> run(in, "SELECT k, amount * 2, note FROM l WHERE amount > 10"));
    all.put("sql-group", in -> run(in, "SELECT k, SUM(amount), MAX(note) FROM l GROUP BY k"));
    all.put(
        "sql-tumble",
        in ->
            run(
                in,
                """
        SELECT k, SUM(amount), MAX(note)
        FROM TABLE(TUMBLE(TABLE l, DESCRIPTOR(ts), INTERVAL '1' SECOND))
        GROUP BY k, window_start, window_end
        """));
    all.put(
        "sql-join",
        in ->
            run(
                in,
                "SELECT l.k, l.amount, r.note FROM l JOIN r ON l.k = r.k AND MOD(l.amount, 10) = MOD(r.amount, 10)"));
    all.put(
        "sql-top",
        in ->
            run(
                in,
                """
        SELECT k, amount, note
        FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY amount DESC) AS place FROM l) t
        WHERE place <= 3
        """));
    return all;
  }

  static SqlSession session(Inputs in) {
    return SqlSession.on(in.topology())
        .table("l", table(in.prefix() + "left"))
        .table("r", table(in.prefix() + "right"));
  }

  private static EventStream<String, ?> run(Inputs in, String query) {
    return session(in)
        .query(query)
        .toStream("it", OutputMode.UPDATE)
        .map((key, row) -> new KeyValue<>(String.valueOf(row.get(0)), row.values()));
  }

  private static SqlTable table(String topic) {
    return SqlTable.json(
            Schema.parse("amount BIGINT, note STRING"),
            values -> Source.kafka(topic, Codec.string(), values))
        .withKey("k", String.class)
        .withTimestamp("ts")
        .withWatermark("ts", Duration.ofMillis(100));
  }
}
