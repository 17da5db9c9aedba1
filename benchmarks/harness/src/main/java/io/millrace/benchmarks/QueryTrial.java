package io.millrace.benchmarks;

import io.millrace.benchmarks.job.QueryJob;
import io.millrace.benchmarks.job.QueryJob.Signal;
import io.millrace.benchmarks.workload.Query;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** Keeps an engine under load while a {@link QueryJob} reads it, and checks its last answers. */
record QueryTrial(Cluster cluster, Query workload) implements Trial {
  @Override
  public List<String> prepare() {
    cluster.holdOnly(List.of());
    cluster.createStamped(List.of("input", "output"));
    return List.of("input");
  }

  @Override
  public List<String> jvmOptions() {
    return List.of(
        "-D" + QueryJob.REQUEST + "=" + JsonMapper.shared().writeValueAsString(workload));
  }

  @Override
  public Figures measure(EngineJvm engine) throws IOException {
    Path measured = Signal.MEASURED.of(engine.job());
    Path sums = Signal.SUMS.of(engine.job());
    try (var traffic =
        new Traffic(
            cluster.bootstrap(),
            workload.seed(),
            workload.keys(),
            workload.recordsPerSecond(),
            engine::check)) {
      traffic.load();
      traffic.flow();
      Files.createFile(Signal.FLOWING.of(engine.job()));
      traffic.runUntil("its reads were measured", () -> Files.exists(measured));
      traffic.finish();
      Files.createFile(Signal.COUNTED.of(engine.job()));
      traffic.runUntil("it had read every key", () -> Files.exists(sums));
      if (!Arrays.equals(JsonMapper.shared().readValue(sums, int[].class), traffic.sent())) {
        throw new WrongRun("its answers differ from the sums of what was sent");
      }
    }
    QueryJob.Result result = JsonMapper.shared().readValue(measured, QueryJob.Result.class);
    return new Figures(
        result.reads() * 1e9 / result.nanos(),
        result.cpuNanos() / 1e3 / result.reads(),
        (double) engine.peakRssBytes(),
        Double.NaN,
        Double.NaN);
  }
}
