package io.millrace.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.timestamp_seconds;
import static org.apache.spark.sql.functions.window;

import io.millrace.benchmarks.job.BatchScript;
import io.millrace.benchmarks.job.BatchScript.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;

/** A windowed sum in Structured Streaming, fed with one file for each batch. */
final class OutputModes {
  private OutputModes() {}

  static void run(SparkSession spark, BatchScript script, String mode, Path folder, Results results)
      throws IOException, TimeoutException {
    Path input = Files.createDirectory(folder.resolve("input"));
    String delay = BatchScript.DELAY_SECONDS + " seconds";
    AtomicInteger batch = new AtomicInteger();
    VoidFunction2<Dataset<Row>, Long> collect =
        (rows, id) -> {
          for (Row row : rows.collectAsList()) {
            results.add("mode-" + mode, batch.get(), row.get(0), row.get(1) + "," + row.get(2));
          }
        };
    StreamingQuery query =
        spark
            .readStream()
            .schema("key STRING, value LONG, second LONG")
            .csv(input.toString())
            .withColumn("time", timestamp_seconds(col("second")))
            .withWatermark("time", delay)
            .groupBy(col("key"), window(col("time"), delay))
            .agg(sum("value").as("total"))
            .select(col("key"), col("window.start").cast("long"), col("total"))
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
