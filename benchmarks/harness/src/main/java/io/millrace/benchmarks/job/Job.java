package io.millrace.benchmarks.job;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/**
 * One run of a workload, as an engine's JVM is told of it.
 *
 * @param engine the engine's name, with its variant's suffix
 */
public record Job(
    String workload, String engine, String bootstrap, String applicationId, Path stateDir) {

  /** The settings of Millrace that the command line can change. */
  public static final List<String> SETTINGS = List.of("width", "workers");

  /** What comes before a setting's key in the name of the system property that holds it. */
  public static final String SETTING_PREFIX = "benchmarks.setting.";

  /** Starts a job, and returns while it runs. */
  public interface Starter {
    void start(Job job) throws Exception;
  }

  /**
   * The whole {@code main} method of an engine. With no arguments it prints each workload that it
   * has a job for, followed by the variants to run. Otherwise it runs a job until standard input
   * ends, so that it never outlives the harness.
   */
  public static void serve(String[] args, Map<String, List<String>> variants, Starter starter)
      throws Exception {
    if (args.length == 0) {
      variants.forEach(
          (workload, engines) -> System.out.println(workload + " " + String.join(" ", engines)));
      return;
    }
    starter.start(new Job(args[0], args[1], args[2], args[3], Path.of(args[4])));
    System.in.readAllBytes();
    System.exit(0);
  }

  /** The {@link #SETTINGS} that the command line gave. */
  public static Map<String, String> settings() {
    return SETTINGS.stream()
        .filter(key -> System.getProperty(SETTING_PREFIX + key) != null)
        .collect(Collectors.toMap(key -> key, key -> System.getProperty(SETTING_PREFIX + key)));
  }

  /** Whether the variant of {@code family} keeps state in RocksDB, and not on the heap. */
  public boolean isOnRocksDb(String family) {
    if (!List.of(family, family + "-heap", family + "-rocksdb").contains(engine)) {
      throw new IllegalArgumentException("There is no variant " + engine);
    }
    return engine.endsWith("-rocksdb");
  }

  /** Whether input arrives while the job runs, and the time to its output is what counts. */
  public boolean isLatency() {
    return workload.startsWith("latency");
  }

  /** Ends the JVM because the job has failed. */
  public static void fail(Throwable cause) {
    LoggerFactory.getLogger(Job.class).error("The job failed", cause);
    Runtime.getRuntime().halt(1);
  }

  /** The arguments that {@link #serve} turns back into this job. */
  public List<String> arguments() {
    return List.of(workload, engine, bootstrap, applicationId, stateDir.toString());
  }
}
