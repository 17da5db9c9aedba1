package io.millrace.benchmarks.job;

import io.millrace.benchmarks.workload.Testkit;
import io.millrace.examples.demo.Shop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import tools.jackson.databind.json.JsonMapper;

/** Times a test driver inside its engine's JVM, where there is no broker to watch. */
public final class DriverJob {
  /** The workload's name. */
  public static final String WORKLOAD = "testkit";

  /** The system property that holds the {@link Testkit}, as JSON. */
  public static final String REQUEST = "benchmark.testkit";

  private static final int SMALL_RECORDS = 10;
  private static final int SMALL_WARM_UP_RUNS = 100;
  private static final int SMALL_RUNS = 100;

  /** What was measured. The percentiles are of the small tests, and all else of the large one. */
  public record Result(
      boolean right, int records, long nanos, long cpuNanos, double p50Millis, double p99Millis) {}

  private DriverJob() {}

  /** Where a job leaves its {@link Result}, as JSON. */
  public static Path resultFile(Job job) {
    return job.stateDir().resolveSibling(job.applicationId() + ".result");
  }

  /**
   * Measures the large test in the cold JVM, and then the small one.
   *
   * @param test builds the topology and a driver, sends the shop, closes time, decodes every output
   *     record, and closes the driver
   */
  public static void run(Job job, Function<Shop, List<Map.Entry<String, Record>>> test)
      throws IOException {
    Testkit workload = JsonMapper.shared().readValue(System.getProperty(REQUEST), Testkit.class);
    Shop large = workload.shop(workload.records());
    long cpuStart = cpuNanos();
    long start = System.nanoTime();
    List<Map.Entry<String, Record>> outputs = test.apply(large);
    long nanos = System.nanoTime() - start;
    long cpuNanos = cpuNanos() - cpuStart;
    boolean right = Testkit.isRight(large, outputs);

    Shop small = workload.shop(SMALL_RECORDS);
    double[] millis = new double[SMALL_RUNS];
    for (int run = -SMALL_WARM_UP_RUNS; run < SMALL_RUNS; run++) {
      start = System.nanoTime();
      outputs = test.apply(small);
      millis[Math.max(0, run)] = (System.nanoTime() - start) / 1e6;
      right &= Testkit.isRight(small, outputs);
    }
    Arrays.sort(millis);

    int records = large.orders().size() + large.payments().size();
    Result result =
        new Result(
            right, records, nanos, cpuNanos, millis[SMALL_RUNS / 2], millis[SMALL_RUNS * 99 / 100]);
    Path draft = Files.createTempFile("result", ".json");
    JsonMapper.shared().writeValue(draft, result);
    Files.move(draft, resultFile(job));
  }

  static long cpuNanos() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
  }
}
