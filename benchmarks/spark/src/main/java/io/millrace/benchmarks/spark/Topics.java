package io.millrace.benchmarks.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import io.millrace.benchmarks.job.FirstInput;
import io.millrace.benchmarks.job.Job;
import io.millrace.benchmarks.job.PeerClients;
import java.nio.ByteBuffer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.types.DataTypes;

/** A job's way into and out of Kafka. */
record Topics(SparkSession spark, Job job) {
  /** Kafka's own columns, at most this many records to a batch. */
  Dataset<Row> read(String topic, int batchRecords) {
    DataStreamReader reader =
        spark
            .readStream()
            .format("kafka")
            .option("kafka.bootstrap.servers", job.bootstrap())
            .option("subscribe", topic)
            .option("startingOffsets", "earliest")
            .option("maxOffsetsPerTrigger", batchRecords);
    PeerClients.consumer().forEach((key, value) -> reader.option("kafka." + key, value));
    // A single partition needs no shuffle before a stateful operator.
    return reader.load().coalesce(1);
  }

  /** The columns {@code key}, a string, {@code value}, a long, and {@code timestamp}. */
  Dataset<Row> longs(String topic, int batchRecords) {
    return read(topic, batchRecords)
        .select(
            col("key").cast("string"),
            udf((UDF1<byte[], Long>) Topics::decode, DataTypes.LongType)
                .asNonNullable()
                .asNondeterministic()
                .apply(col("value"))
                .as("value"),
            col("timestamp"));
  }

  /** Writes the columns {@code key} and {@code value} to the topic {@code output}. */
  DataStreamWriter<Row> write(Dataset<Row> rows, String outputMode) {
    DataStreamWriter<Row> writer =
        rows.writeStream()
            .format("kafka")
            .outputMode(outputMode)
            .option("kafka.bootstrap.servers", job.bootstrap())
            .option("topic", "output");
    PeerClients.producer().forEach((key, value) -> writer.option("kafka." + key, value));
    return writer;
  }

  /** Spark refuses consumer interceptors, so the clock starts when it decodes its first record. */
  private static long decode(byte[] value) {
    FirstInput.mark();
    return ByteBuffer.wrap(value).getLong();
  }
}
