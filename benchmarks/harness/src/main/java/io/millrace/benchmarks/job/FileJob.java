package io.millrace.benchmarks.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;

/** What the harness and the jobs that read or write files agree on. Such a job ends by itself. */
public final class FileJob {
  public static final String FROM_CSV = "csv-to-kafka";
  public static final String TO_PARQUET = "kafka-to-parquet";

  /** The system property with the folder that holds the files. */
  public static final String FOLDER = "benchmarks.files";

  /** A row of the files, and as JSON a record of the topic. */
  public record Sale(long id, String customer, String region, long cents, Instant time) {}

  private FileJob() {}

  public static Path csv(Path folder) {
    return folder.resolve("csv");
  }

  public static Path parquet(Path folder) {
    return folder.resolve("run/parquet");
  }

  /** It appears when the job has ended. */
  public static Path done(Path folder) {
    return folder.resolve("run/done");
  }

  public static Path folder() {
    return Path.of(System.getProperty(FOLDER));
  }

  /** Tells the harness, if the job is one of these. */
  public static void ended() throws IOException {
    if (System.getProperty(FOLDER) != null) {
      Files.createFile(done(folder()));
    }
  }
}
