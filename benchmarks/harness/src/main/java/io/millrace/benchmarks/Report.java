package io.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.SlowService;
import io.millrace.benchmarks.workload.AsyncMap;
import io.millrace.benchmarks.workload.Backlog;
import io.millrace.benchmarks.workload.Disruption;
import io.millrace.benchmarks.workload.Footprint;
import io.millrace.benchmarks.workload.Latency;
import io.millrace.benchmarks.workload.Query;
import io.millrace.benchmarks.workload.Testkit;
import io.millrace.benchmarks.workload.Workload;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Results as text, with each ratio beside its target. */
final class Report {
  static final String BASELINE = "kafka-streams";

  private static final double MOST_TIMES_THE_LOOP = 1.2;

  private final Map<String, Workload> workloads;
  private final Standings standings;

  Report(Map<String, Workload> workloads, List<Result> results) {
    this.workloads = workloads;
    standings = new Standings(results);
  }

  /** One line for each result. A peer's line ends with how many times better Millrace did. */
  String table() {
    return standings.results().stream().map(this::line).collect(Collectors.joining()) + summary();
  }

  private String line(Result result) {
    Workload workload = requireNonNull(workloads.get(result.workload()));
    return String.format(
        "%-17s %-22s %s%n",
        result.workload(),
        result.engine(),
        result
            .figures()
            .map(
                figures ->
                    figures.describe()
                        + (Standings.isPeer(result)
                            ? comparison(result, workload, figures)
                            : verdict(workload, figures)))
            .orElse("WRONG: " + result.error()));
  }

  /** Throughput against Kafka Streams and against the best peer, once others have run too. */
  private String summary() {
    if (standings.results().stream().noneMatch(each -> each.isOf("flink") || each.isOf("spark"))) {
      return "";
    }
    var text =
        new StringBuilder(
            "\n" + row("Millrace is, in", "times Kafka Streams", "times the best peer"));
    for (String name : standings.workloads()) {
      if (workloads.get(name) instanceof Backlog backlog) {
        String baseline =
            standings
                .times(name, each -> each.engine().equals(BASELINE))
                .map(times -> ratio(times, backlog.target()))
                .orElse("");
        String best = against(name, Standings::isPeer, Standings.bestPeerTarget(name));
        text.append(best.isEmpty() ? "" : row(name, baseline, best));
        if (name.equals("sum-wide")) {
          text.append(
              row(
                  "  on RocksDB",
                  "",
                  against(
                      name, each -> each.engine().endsWith("-rocksdb"), Standings.ROCKSDB_TARGET)));
        }
      }
    }
    standings
        .nexmarkMean()
        .ifPresent(
            mean ->
                text.append(
                    String.format(
                        "Nexmark, geometric mean of %d queries against Flink's faster variant: %s%n",
                        standings.nexmarkTimes().size(), ratio(mean, Standings.NEXMARK_TARGET))));
    return text.toString();
  }

  private String against(String workload, Predicate<Result> among, double target) {
    return standings
        .times(workload, among)
        .map(
            times ->
                ratio(times, target)
                    + ", "
                    + standings.fastest(workload, among).orElseThrow().engine())
        .orElse("");
  }

  private static String row(String workload, String baseline, String best) {
    return String.format("%-17s %-30s %s%n", workload, baseline, best);
  }

  /** What can be said of Millrace's figures without a peer's. */
  private static String verdict(Workload workload, Figures ours) {
    if (workload instanceof AsyncMap) {
      return "  of concurrency / delay: "
          + ratio(ours.recordsPerSecond() / SlowService.CEILING, AsyncMap.TARGET_SHARE);
    }
    if (workload instanceof Footprint) {
      return String.format(
          Locale.ROOT,
          "  %.0f MiB beyond heap and budget",
          Footprint.overheadBytes(ours.peakRssBytes()) / (1 << 20));
    }
    if (workload instanceof Disruption disruption && disruption.kind().targetSeconds > 0) {
      double target = disruption.kind().targetSeconds;
      return " (target " + target + " s " + (ours.seconds() <= target ? "met)" : "MISSED)");
    }
    return "";
  }

  private String comparison(Result result, Workload workload, Figures peer) {
    Optional<Figures> millrace = standings.millrace(result.workload());
    if (millrace.isEmpty()) {
      return "";
    }
    Figures ours = millrace.get();
    boolean baseline = result.engine().equals(BASELINE);
    if (workload instanceof Disruption disruption) {
      return "  Millrace: "
          + ratio(peer.seconds() / ours.seconds(), baseline ? disruption.kind().targetTimes : 1);
    }
    if (workload instanceof Backlog backlog) {
      return "  Millrace: "
          + ratio(
              ours.recordsPerSecond() / peer.recordsPerSecond(), baseline ? backlog.target() : 0);
    }
    if (workload instanceof Query) {
      return "  Millrace: "
          + ratio(ours.recordsPerSecond() / peer.recordsPerSecond(), baseline ? Query.TARGET : 0);
    }
    if (workload instanceof Testkit) {
      return "  Millrace: "
          + ratio(ours.recordsPerSecond() / peer.recordsPerSecond(), baseline ? Testkit.TARGET : 0)
          + ", small test "
          + ratio(peer.p50Millis() / ours.p50Millis(), 0)
          + " (target "
          + Testkit.SMALL_TARGET_MILLIS
          + (ours.p50Millis() < Testkit.SMALL_TARGET_MILLIS ? " ms met)" : " ms MISSED)");
    }
    if (result.engine().equals("loop")) {
      double times = ours.p50Millis() / peer.p50Millis();
      return String.format(
          Locale.ROOT,
          "  Millrace: p50 %.2f times as long (target %s %s)",
          times,
          MOST_TIMES_THE_LOOP,
          times <= MOST_TIMES_THE_LOOP ? "met" : "MISSED");
    }
    boolean targets = ((Latency) workload).hasTargets();
    boolean tuned = result.engine().equals(BASELINE + "-tuned");
    return "  Millrace: p50 "
        + ratio(
            peer.p50Millis() / ours.p50Millis(), targets && baseline ? 5 : targets && tuned ? 2 : 0)
        + ", p99 "
        + ratio(peer.p99Millis() / ours.p99Millis(), targets && baseline ? 2 : 0);
  }

  /** A target of 0 means that there is none. */
  private static String ratio(double times, double target) {
    return String.format(Locale.ROOT, "%.2fx", times)
        + (target == 0 ? "" : " (target " + target + "x " + (times >= target ? "met)" : "MISSED)"));
  }
}
