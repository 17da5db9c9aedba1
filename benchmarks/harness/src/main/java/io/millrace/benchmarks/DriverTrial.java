package io.millrace.benchmarks;

import io.millrace.benchmarks.job.DriverJob;
import io.millrace.benchmarks.workload.Testkit;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** Waits for what a {@link DriverJob} measures and checks by itself. */
record DriverTrial(Testkit workload) implements Trial {
  private static final long POLL_MILLIS = 100;
  private static final long STALL_MILLIS = 3_600_000;

  @Override
  public List<String> prepare() {
    return List.of();
  }

  @Override
  public List<String> jvmOptions() {
    return List.of(
        "-D" + DriverJob.REQUEST + "=" + JsonMapper.shared().writeValueAsString(workload));
  }

  @Override
  public Figures measure(EngineJvm engine) throws IOException, InterruptedException {
    Path file = DriverJob.resultFile(engine.job());
    long deadline = engine.now().epochMillis() + STALL_MILLIS;
    while (!Files.exists(file)) {
      if (engine.now().epochMillis() > deadline) {
        throw new WrongRun("it did not finish in an hour");
      }
      Thread.sleep(POLL_MILLIS);
    }
    DriverJob.Result result = JsonMapper.shared().readValue(file, DriverJob.Result.class);
    if (!result.right()) {
      throw new WrongRun("its output differs from the plain computation");
    }
    return new Figures(
        result.records() * 1e9 / result.nanos(),
        result.cpuNanos() / 1e3 / result.records(),
        (double) engine.peakRssBytes(),
        result.p50Millis(),
        result.p99Millis());
  }
}
