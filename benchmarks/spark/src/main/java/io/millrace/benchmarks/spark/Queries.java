package io.millrace.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.sum;
import static org.apache.spark.sql.functions.unix_millis;
import static org.apache.spark.sql.functions.window;

import io.millrace.benchmarks.job.FileJob;
import java.util.Map;
import java.util.function.Function;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;

/**
 * One query for each workload. Batches follow each other at once, and each query's are sized to
 * take a second or two, since that is when Spark commits.
 */
final class Queries {
  private static final int LARGE_BATCH = 1_500_000;
  private static final int MEDIUM_BATCH = 500_000;
  private static final int SMALL_BATCH = 150_000;

  static final Map<String, Function<Topics, DataStreamWriter<Row>>> BY_WORKLOAD =
      Map.ofEntries(
          Map.entry(FileJob.FROM_CSV, FileQueries::csvToKafka),
          Map.entry(FileJob.TO_PARQUET, FileQueries::kafkaToParquet),
          Map.entry("map", Queries::map),
          Map.entry("sum", topics -> runningSum(topics, col("key"), LARGE_BATCH)),
          Map.entry("sum-wide", topics -> runningSum(topics, col("key"), MEDIUM_BATCH)),
          Map.entry(
              "rekey",
              topics -> runningSum(topics, expr("concat('k', value % 1000)"), LARGE_BATCH)),
          Map.entry("tumble", topics -> windowedSum(topics, "10 seconds", LARGE_BATCH)),
          Map.entry("hop", topics -> windowedSum(topics, "60 seconds", MEDIUM_BATCH)),
          Map.entry("join", Queries::join),
          Map.entry("latency", topics -> runningSum(topics, col("key"), LARGE_BATCH)),
          Map.entry("latency-50k", topics -> runningSum(topics, col("key"), LARGE_BATCH)));

  private Queries() {}

  private static DataStreamWriter<Row> map(Topics topics) {
    return topics.write(
        topics
            .longs("input", LARGE_BATCH)
            .where("value % 2 = 0")
            .select(col("key"), bytes(expr("value + 1")).as("value")),
        "append");
  }

  private static DataStreamWriter<Row> runningSum(Topics topics, Column key, int batchRecords) {
    return topics.write(
        topics
            .longs("input", batchRecords)
            .groupBy(key.as("key"))
            .agg(bytes(sum("value")).as("value")),
        "update");
  }

  private static DataStreamWriter<Row> windowedSum(Topics topics, String size, int batchRecords) {
    return topics.write(
        topics
            .longs("input", batchRecords)
            .withWatermark("timestamp", "1 second")
            .groupBy(col("key"), window(col("timestamp"), size, "10 seconds"))
            .agg(sum("value").as("sum"))
            .select(
                col("key"),
                concat(bytes(unix_millis(col("window.start"))), bytes(col("sum"))).as("value")),
        "append");
  }

  private static DataStreamWriter<Row> join(Topics topics) {
    Dataset<Row> left = topics.longs("left", SMALL_BATCH).withWatermark("timestamp", "1 second");
    Dataset<Row> right = topics.longs("right", SMALL_BATCH).withWatermark("timestamp", "1 second");
    return topics.write(
        left.as("l")
            .join(
                right.as("r"),
                expr(
                    "l.key = r.key AND r.timestamp >= l.timestamp - INTERVAL 5 SECONDS AND r.timestamp <= l.timestamp + INTERVAL 5 SECONDS"))
            .select(col("l.key"), bytes(expr("l.value + r.value")).as("value")),
        "append");
  }

  /** Big-endian, as the topics hold longs. */
  private static Column bytes(Column number) {
    return number.cast("binary");
  }
}
