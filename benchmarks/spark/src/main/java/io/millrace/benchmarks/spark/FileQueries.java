package io.millrace.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.udf;

import io.millrace.benchmarks.job.FileJob;
import io.millrace.benchmarks.job.FirstInput;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.apache.spark.sql.types.DataTypes;

/** The workloads that read or write files. Each takes its whole input as one batch. */
final class FileQueries {
  private static final String SALE =
      "id LONG, customer STRING, region STRING, cents LONG, time TIMESTAMP";

  private FileQueries() {}

  static DataStreamWriter<Row> csvToKafka(Topics topics) {
    Dataset<Row> records =
        topics
            .spark()
            .readStream()
            .schema(SALE)
            .option("header", true)
            .csv(FileJob.csv(FileJob.folder()).toString())
            .where(startsClock())
            .select(col("customer").as("key"), expr("to_json(struct(*))").as("value"));
    return topics.write(records, "append").trigger(Trigger.AvailableNow());
  }

  static DataStreamWriter<Row> kafkaToParquet(Topics topics) {
    topics.spark().conf().set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    return topics
        .read("input", Integer.MAX_VALUE)
        .where(startsClock())
        .select(expr("from_json(CAST(value AS STRING), '" + SALE + "')").as("sale"))
        .select("sale.*")
        .writeStream()
        .format("parquet")
        .option("path", FileJob.parquet(FileJob.folder()).toString())
        .trigger(Trigger.AvailableNow());
  }

  private static Column startsClock() {
    UDF0<Boolean> mark =
        () -> {
          FirstInput.mark();
          return true;
        };
    return udf(mark, DataTypes.BooleanType).asNonNullable().asNondeterministic().apply();
  }
}
