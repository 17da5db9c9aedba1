package io.millrace.benchmarks.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.benchmarks.job.WindowSum;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.sql.Row;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;
import io.millrace.state.Codec;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.function.Consumer;

/** The variant {@code millrace-sql}: workloads of the typed API, written in SQL. */
final class SqlTopologies {
  static final String ENGINE = "millrace-sql";
  static final Map<String, Consumer<Topology.Builder>> BY_WORKLOAD =
      Map.of("sum", SqlTopologies::sum, "hop", SqlTopologies::hop, "join", SqlTopologies::join);

  private SqlTopologies() {}

  private static void sum(Topology.Builder topology) {
    SqlSession.on(topology)
        .table("input", table("input"))
        .query("SELECT k, SUM(value) FROM input GROUP BY k")
        .toStream("sum", OutputMode.UPDATE)
        .mapValues(row -> number(row, 1))
        .withValueCodec(Codec.longs())
        .to(Sink.kafka("output"));
  }

  private static void hop(Topology.Builder topology) {
    SqlSession.on(topology)
        .table("input", table("input").withWatermark("ts", Duration.ZERO))
        .query(
            """
            SELECT k, window_start, SUM(value)
            FROM TABLE(HOP(TABLE input, DESCRIPTOR(ts), INTERVAL '10' SECOND, INTERVAL '1' MINUTE))
            GROUP BY k, window_start, window_end""")
        .keyedBy("k")
        .toStream("hop", OutputMode.APPEND)
        .mapValues(
            row ->
                WindowSum.encode(
                    ((Instant) requireNonNull(row.get(1))).toEpochMilli(), number(row, 2)))
        .withValueCodec(Codec.bytes())
        .to(Sink.kafka("output"));
  }

  private static void join(Topology.Builder topology) {
    SqlSession.on(topology)
        .table("l", table("left").withWatermark("ts", Duration.ofSeconds(1)))
        .table("r", table("right").withWatermark("ts", Duration.ofSeconds(1)))
        .query(
            """
            SELECT l.k, l.value + r.value FROM l JOIN r ON l.k = r.k
            AND r.ts BETWEEN l.ts - INTERVAL '5' SECOND AND l.ts + INTERVAL '5' SECOND""")
        .keyedBy("k")
        .toStream("join", OutputMode.APPEND)
        .mapValues(row -> number(row, 1))
        .withValueCodec(Codec.longs())
        .to(Sink.kafka("output"));
  }

  private static SqlTable table(String topic) {
    return SqlTable.of(Source.kafka(topic, Codec.string(), Codec.longs()), Long.class)
        .withKey("k", String.class)
        .withTimestamp("ts");
  }

  private static long number(Row row, int column) {
    return (Long) requireNonNull(row.get(column));
  }
}
