package io.millrace.benchmarks.spark;

import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/** Spark in this JVM, on loopback, without its UI. */
final class LocalSpark {
  private LocalSpark() {}

  static SparkSession.Builder builder(int threads, Path folder) {
    return SparkSession.builder()
        .master("local[" + threads + "]")
        .appName("benchmarks")
        .config("spark.ui.enabled", false)
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.default.parallelism", 1)
        .config("spark.sql.shuffle.partitions", 1)
        .config("spark.sql.warehouse.dir", folder.resolve("warehouse").toString());
  }
}
