package io.millrace.examples.docs;

import static io.millrace.sql.Functions.col;
import static io.millrace.sql.Functions.explode;
import static io.millrace.sql.Functions.split;
import static io.millrace.sql.Functions.timestamp_seconds;
import static io.millrace.sql.Functions.window;
import static java.time.Duration.ofSeconds;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.sql.Schema;
import io.millrace.sql.SqlSession;
import io.millrace.sql.SqlTable;

/** The samples of docs/sql.md, and the data frame of docs/from-spark.md. */
final class Sql {
  private Sql() {}

  static void revenue(Topology.Builder topology) {
    SqlSession sql = SqlSession.on(topology);
    Schema orders = Schema.parse("region VARCHAR, price DECIMAL(10, 2), placed TIMESTAMP");
    sql.table("orders", SqlTable.json("orders", orders).withWatermark("placed", ofSeconds(10)));
    sql.query("SELECT region, SUM(price) AS revenue FROM orders GROUP BY region")
        .writeTo("revenue", OutputMode.UPDATE, Sink.kafka("revenue"));
  }

  static void words(Topology.Builder topology, Config config) throws InterruptedException {
    SqlSession.on(topology)
        .readStream("lines", SqlTable.json("lines", Schema.parse("text VARCHAR, sent BIGINT")))
        .withColumn("time", timestamp_seconds(col("sent")))
        .withWatermark("time", "10 seconds")
        .select(col("time"), explode(split(col("text"), " ")).as("word"))
        .groupBy(window(col("time"), "10 minutes", "5 minutes"), col("word"))
        .count()
        .writeStream()
        .queryName("words")
        .outputMode("update")
        .trigger(Trigger.processingTime(ofSeconds(1)))
        .sink(Sink.kafka("word-counts"))
        .start(config)
        .awaitTermination();
  }
}
