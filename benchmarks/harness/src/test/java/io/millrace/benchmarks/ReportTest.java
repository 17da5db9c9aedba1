package io.millrace.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.benchmarks.workload.Shape;
import io.millrace.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private static final List<Result> RESULTS =
      List.of(
          right("sum", "millrace", 800_000),
          right("sum", "kafka-streams", 100_000),
          right("sum", "flink", 200_000),
          right("sum", "flink-rocksdb", 500_000),
          new Result("sum", "spark", Optional.empty(), "it stalled"),
          right("nexmark-q0", "millrace", 800_000),
          right("nexmark-q0", "flink", 100_000),
          right("nexmark-q3", "millrace", 200_000),
          right("nexmark-q3", "flink", 50_000),
          right("nexmark-q3", "flink-rocksdb", 100_000));

  @Test
  void millraceIsHeldAgainstTheFastestVariantThatRanRight() {
    assertThat(new Report(Workload.all(new Shape(1, 1, Optional.empty())), RESULTS).table())
        .containsPattern(
            "sum +8.00x \\(target 7.0x met\\) +1.60x \\(target 2.0x MISSED\\), flink-rocksdb")
        .contains("WRONG: it stalled", "2 queries against Flink's faster variant: 4.00x");
  }

  @Test
  void theTablesAndTheChartComeFromTheJson(@TempDir Path folder) throws IOException {
    Result.write(RESULTS, folder.resolve("results.json"));
    var standings = new Standings(Result.read(folder.resolve("results.json")));

    assertThat(standings.results()).isEqualTo(RESULTS);
    assertThat(new Page(standings).markdown())
        .contains(
            "| `sum` | 800 | 100 | 200 / 500 RocksDB | failed | 8.00 (target 7) | 1.60 (target 2, **missed**) |");
    assertThat(new Chart(standings).svg()).contains("1.6× the best peer").doesNotContain("Spark");
  }

  private static Result right(String workload, String engine, double recordsPerSecond) {
    return new Result(
        workload,
        engine,
        Optional.of(new Figures(recordsPerSecond, 1, 1, Double.NaN, Double.NaN)),
        "");
  }
}
