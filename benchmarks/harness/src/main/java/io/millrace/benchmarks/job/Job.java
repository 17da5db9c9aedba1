package io.millrace.benchmarks.job;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * One run of a workload, as an engine's JVM is told of it.
 *
 * @param engine the engine's name, with its variant's suffix
 */
public record Job(
    String workload, String engine, String bootstrap, String applicationId, Path stateDir) {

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
