package io.millrace.benchmarks;

import io.millrace.benchmarks.job.FileJob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;

/** Millrace's throughput against its peers', among some results. */
record Standings(List<Result> results) {
  /** How many times Flink's faster variant Millrace aims for, as a geometric mean over Nexmark. */
  static final double NEXMARK_TARGET = 2;

  /** What Millrace aims for in {@code sum-wide}, against peers that keep their state in RocksDB. */
  static final double ROCKSDB_TARGET = 2;

  private static final Map<String, Double> BEST_PEER_TARGETS =
      Map.of(
          "map",
          1.1,
          "sum",
          2.0,
          "sum-wide",
          1.1,
          "rekey",
          2.0,
          "tumble",
          2.0,
          "hop",
          4.0,
          "join",
          3.0,
          FileJob.FROM_CSV,
          2.0,
          FileJob.TO_PARQUET,
          2.0);

  /** How many times the best peer's throughput Millrace aims for; 0 if there is no target. */
  static double bestPeerTarget(String workload) {
    return BEST_PEER_TARGETS.getOrDefault(workload, 0.0);
  }

  static boolean isPeer(Result result) {
    return !result.isOf(Result.MILLRACE);
  }

  List<String> workloads() {
    return results.stream().map(Result::workload).distinct().toList();
  }

  Optional<Figures> millrace(String workload) {
    return fastest(workload, result -> result.engine().equals(Result.MILLRACE))
        .flatMap(Result::figures);
  }

  /** The right result with the highest throughput. */
  Optional<Result> fastest(String workload, Predicate<Result> among) {
    return results.stream()
        .filter(result -> result.workload().equals(workload) && result.figures().isPresent())
        .filter(among)
        .max(Comparator.comparingDouble(Standings::throughput));
  }

  /** Millrace's throughput over that of the fastest of these, if both ran right. */
  Optional<Double> times(String workload, Predicate<Result> among) {
    return millrace(workload)
        .flatMap(
            ours ->
                fastest(workload, among).map(peer -> ours.recordsPerSecond() / throughput(peer)));
  }

  /** For each Nexmark query that both ran right in SQL, Millrace over Flink's faster variant. */
  List<Double> nexmarkTimes() {
    var times = new ArrayList<Double>();
    for (String workload : workloads()) {
      if (workload.matches("nexmark-q\\d+")) {
        times(workload, result -> result.isOf("flink")).ifPresent(times::add);
      }
    }
    return times;
  }

  OptionalDouble nexmarkMean() {
    return nexmarkTimes().stream().mapToDouble(Math::log).average().stream()
        .map(Math::exp)
        .findFirst();
  }

  static double throughput(Result result) {
    return result.figures().orElseThrow().recordsPerSecond();
  }
}
