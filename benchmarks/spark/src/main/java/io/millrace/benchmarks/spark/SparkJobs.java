package io.millrace.benchmarks.spark;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.FileJob;
import io.millrace.benchmarks.job.Job;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.StreamingQueryException;

/** Runs a workload on Structured Streaming, whose Kafka sink writes at least once. */
public final class SparkJobs {
  private static final String NAME = "spark";
  private static final String STREAMING = "spark.sql.streaming.";
  private static final String CLASSES = "org.apache.spark.sql.execution.streaming.";

  /** The workloads in which the kind of state store makes no difference. */
  private static final Set<String> ONE_VARIANT =
      Set.of("map", FileJob.FROM_CSV, FileJob.TO_PARQUET, "latency", "latency-50k");

  private SparkJobs() {}

  /** See {@link Job#serve}. */
  public static void main(String[] args) throws Exception {
    var variants = new HashMap<String, List<String>>();
    for (String workload : Queries.BY_WORKLOAD.keySet()) {
      variants.put(
          workload,
          ONE_VARIANT.contains(workload) ? List.of(NAME) : List.of(NAME, NAME + "-rocksdb"));
    }
    Job.serve(args, variants, SparkJobs::start);
  }

  private static void start(Job job) throws TimeoutException {
    SparkSession spark = session(job);
    spark.streams().addListener(new GroupOffsets(job));
    StreamingQuery query =
        requireNonNull(Queries.BY_WORKLOAD.get(job.workload()))
            .apply(new Topics(spark, job))
            .option("checkpointLocation", job.stateDir().resolve("checkpoints").toString())
            .start();
    new Thread(() -> reportFailure(query), "failure-watch").start();
  }

  private static SparkSession session(Job job) {
    SparkSession.Builder builder =
        LocalSpark.builder(1, job.stateDir())
            .config("spark.local.dir", job.stateDir().resolve("local").toString())
            .config("spark.sql.session.timeZone", "UTC")
            .config("spark.sql.ansi.enabled", false)
            .config(STREAMING + "minBatchesToRetain", 2)
            .config(STREAMING + "checkpoint.fileChecksum.enabled", false)
            // Without Hadoop's native library, the default starts processes for each file.
            .config(
                STREAMING + "checkpointFileManagerClass",
                CLASSES + "checkpointing.FileSystemBasedCheckpointFileManager");
    if (job.isOnRocksDb(NAME)) {
      builder
          .config(
              STREAMING + "stateStore.providerClass", CLASSES + "state.RocksDBStateStoreProvider")
          .config(STREAMING + "stateStore.rocksdb.changelogCheckpointing.enabled", true)
          .config(STREAMING + "stateStore.rocksdb.trackTotalNumberOfRows", false)
          .config(STREAMING + "stateStore.rocksdb.blockCacheSizeMB", 256);
    }
    return builder.getOrCreate();
  }

  private static void reportFailure(StreamingQuery query) {
    try {
      query.awaitTermination();
      FileJob.ended();
    } catch (StreamingQueryException | IOException e) {
      Job.fail(e);
    }
  }
}
