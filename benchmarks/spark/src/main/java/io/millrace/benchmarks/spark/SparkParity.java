package io.millrace.benchmarks.spark;

import io.millrace.benchmarks.job.BatchScript;
import io.millrace.benchmarks.job.BatchScript.Results;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Spark's side of {@code benchmarks/parity spark}: local mode, on loopback, without its UI. */
public final class SparkParity {
  private SparkParity() {}

  /** Prints the results for a range of seeds. Its files go in the JVM's temporary folder. */
  public static void main(String[] args) throws IOException {
    Path folder = Files.createTempDirectory("spark");
    try (SparkSession spark =
        LocalSpark.builder(2, folder)
            .config("spark.streaming.clock", "org.apache.spark.util.ManualClock")
            .getOrCreate()) {
      BatchScript.serve(args, script -> run(spark, script, folder));
    }
  }

  private static Results run(SparkSession spark, BatchScript script, Path folder) {
    try {
      Results results = new Results();
      DStreams.run(
          new JavaSparkContext(spark.sparkContext()),
          script,
          Files.createTempDirectory(folder, "dstreams"),
          results);
      for (String mode : List.of("APPEND", "UPDATE", "COMPLETE")) {
        OutputModes.run(spark, script, mode, Files.createTempDirectory(folder, mode), results);
      }
      return results;
    } catch (Exception e) {
      throw new IllegalStateException("Spark did not finish the script", e);
    }
  }
}
