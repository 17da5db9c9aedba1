package io.millrace.benchmarks.spark;

import static org.apache.spark.sql.functions.coalesce;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.split;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.timestamp_seconds;
import static org.apache.spark.sql.functions.when;
import static org.apache.spark.sql.functions.window;

import io.millrace.benchmarks.job.BatchScript;
import io.millrace.benchmarks.job.BatchScript.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/** Queries in Structured Streaming, fed with one file for each batch. */
final class OutputModes {
  private OutputModes() {}

  static void run(SparkSession spark, BatchScript script, String mode, Path folder, Results results)
      throws IOException, TimeoutException {
    // Millrace gives the windows twice: from its typed API, and from data frames.
    run(
        spark,
        script,
        mode,
        OutputModes::windows,
        List.of("mode-", "frame-windows-"),
        folder,
        results);
    if (mode.equals("APPEND")) {
      run(
          spark,
          script,
          mode,
          in -> rows(in, spark.sql(BatchScript.NAMES)),
          List.of("frame-rows-"),
          folder,
          results);
    } else {
      run(spark, script, mode, OutputModes::totals, List.of("frame-totals-"), folder, results);
    }
  }

  private static Dataset<Row> windows(Dataset<Row> in) {
    String delay = BatchScript.DELAY_SECONDS + " seconds";
    return in.withColumn("time", timestamp_seconds(col("second")))
        .withWatermark("time", delay)
        .groupBy(col("key"), window(col("time"), delay))
        .agg(sum("value").as("total"))
        .select(col("key"), col("window.start").cast("long"), col("total"));
  }

  private static Dataset<Row> totals(Dataset<Row> in) {
    return in.withColumn("size", when(col("value").gt(2), "big").otherwise("small"))
        .groupBy("key", "size")
        .agg(count("*").as("n"), sum("value").divide(2), max("second"));
  }

  private static Dataset<Row> rows(Dataset<Row> in, Dataset<Row> names) {
    return in.filter("value > 1")
        .join(names, "key", "left")
        .select(
            col("key"),
            explode(split(coalesce(col("name"), lit("none")), " +")),
            col("value").divide(3).cast("int"));
  }

  private static void run(
      SparkSession spark,
      BatchScript script,
      String mode,
      UnaryOperator<Dataset<Row>> steps,
      List<String> cases,
      Path parent,
      Results results)
      throws IOException, TimeoutException {
    Path folder = Files.createTempDirectory(parent, "query");
    Path input = Files.createDirectory(folder.resolve("input"));
    AtomicInteger batch = new AtomicInteger();
    VoidFunction2<Dataset<Row>, Long> collect =
        (rows, id) -> {
          for (Row row : rows.collectAsList()) {
            String rest =
                IntStream.range(1, row.length())
                    .mapToObj(i -> String.valueOf(row.get(i)))
                    .collect(Collectors.joining(","));
            cases.forEach(name -> results.add(name + mode, batch.get(), row.get(0), rest));
          }
        };
    StreamingQuery query =
        steps
            .apply(
                spark
                    .readStream()
                    .schema("key STRING, value LONG, second LONG")
                    .csv(input.toString()))
            .writeStream()
            .outputMode(mode)
            .option("checkpointLocation", folder.resolve("checkpoint").toString())
            .foreachBatch(collect)
            .start();
    for (List<BatchScript.Row> rows : script.left()) {
      String name = batch.incrementAndGet() + ".csv";
      if (!rows.isEmpty()) {
        List<String> lines =
            rows.stream().map(row -> row.key() + "," + row.value() + "," + row.second()).toList();
        Files.move(Files.write(folder.resolve(name), lines), input.resolve(name));
        // The first call may be answered by a look at the folder from before the move.
        query.processAllAvailable();
        query.processAllAvailable();
      }
    }
    query.stop();
  }
}
