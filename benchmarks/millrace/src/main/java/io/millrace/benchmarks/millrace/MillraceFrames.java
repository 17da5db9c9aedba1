package io.millrace.benchmarks.millrace;

import static io.millrace.sql.Functions.coalesce;
import static io.millrace.sql.Functions.col;
import static io.millrace.sql.Functions.count;
import static io.millrace.sql.Functions.explode;
import static io.millrace.sql.Functions.lit;
import static io.millrace.sql.Functions.max;
import static io.millrace.sql.Functions.split;
import static io.millrace.sql.Functions.sum;
import static io.millrace.sql.Functions.timestamp_seconds;
import static io.millrace.sql.Functions.when;
import static io.millrace.sql.Functions.window;
import static java.util.Objects.requireNonNull;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.benchmarks.job.BatchScript;
import io.millrace.benchmarks.job.BatchScript.Results;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.sql.DataFrame;
import io.millrace.sql.Row;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** The data frames of {@code benchmarks/parity spark}. Their steps are Spark's, word for word. */
final class MillraceFrames {
  private MillraceFrames() {}

  static void run(BatchScript script, OutputMode mode, Results results) {
    // After the cast, nothing shows that these two columns tell the rows apart.
    run(script, mode, "windows", (sql, in) -> windows(in).keyedBy("key", "start"), results);
    if (mode == OutputMode.APPEND) {
      run(script, mode, "rows", (sql, in) -> rows(in, sql.query(BatchScript.NAMES)), results);
    } else {
      run(script, mode, "totals", (sql, in) -> totals(in), results);
    }
  }

  private static DataFrame windows(DataFrame in) {
    String delay = BatchScript.DELAY_SECONDS + " seconds";
    return in.withColumn("time", timestamp_seconds(col("second")))
        .withWatermark("time", delay)
        .groupBy(col("key"), window(col("time"), delay))
        .agg(sum("value").as("total"))
        .select(col("key"), col("window.start").cast("long"), col("total"));
  }

  private static DataFrame totals(DataFrame in) {
    return in.withColumn("size", when(col("value").gt(2), "big").otherwise("small"))
        .groupBy("key", "size")
        .agg(count("*").as("n"), sum("value").divide(2), max("second"));
  }

  private static DataFrame rows(DataFrame in, DataFrame names) {
    return in.filter("value > 1")
        .join(names, "key", "left")
        .select(
            col("key"),
            explode(split(coalesce(col("name"), lit("none")), " +")),
            col("value").divide(3).cast("int"));
  }

  /** One task and one commit for each batch, since the modes speak of those. */
  private static void run(
      BatchScript script,
      OutputMode mode,
      String name,
      BiFunction<SqlSession, DataFrame, DataFrame> steps,
      Results results) {
    var topology = Topology.builder();
    SqlSession sql = SqlSession.on(topology);
    var source = Source.kafka("in", Codec.string(), Codec.json(BatchScript.Row.class));
    steps
        .apply(sql, sql.readStream("in", SqlTable.of(source, BatchScript.Row.class)))
        .writeTo(name, mode, Sink.kafka("out"));
    try (var driver = TestDriver.of(topology.build(), TestOptions.defaults().partitions(1))) {
      var out = driver.<Row, Row>output("out");
      for (int batch = 0; batch < BatchScript.BATCHES; batch++) {
        script.left().get(batch).forEach(row -> driver.input("in").send(row.key(), row));
        for (var record : out.newRecords()) {
          Row row = requireNonNull(record.value());
          String rest =
              row.values().stream().skip(1).map(String::valueOf).collect(Collectors.joining(","));
          results.add("frame-" + name + "-" + mode, batch + 1, String.valueOf(row.get(0)), rest);
        }
      }
    }
  }
}
