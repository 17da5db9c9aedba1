package io.millrace.benchmarks;

import io.millrace.benchmarks.job.SlowService;
import io.millrace.benchmarks.workload.AsyncMap;
import io.millrace.benchmarks.workload.Backlog;
import io.millrace.benchmarks.workload.Disruption;
import io.millrace.benchmarks.workload.Footprint;
import io.millrace.benchmarks.workload.Latency;
import io.millrace.benchmarks.workload.Testkit;
import io.millrace.benchmarks.workload.Workload;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** The results so far, as a table and as JSON. Owned by the harness's main thread. */
final class Report {
  /** An engine's medians for a workload; none if any of its runs was wrong. */
  private record Result(String name, Workload workload, String engine, Optional<Figures> figures) {}

  private static final String MILLRACE = "millrace";
  private static final double MOST_TIMES_THE_LOOP = 1.2;
  private static final String BASELINE = "kafka-streams";

  private final List<Result> results = new ArrayList<>();

  void add(String name, Workload workload, String engine, List<Optional<Figures>> runs) {
    List<Figures> right = runs.stream().flatMap(Optional::stream).toList();
    Optional<Figures> medians =
        right.size() == runs.size() ? Optional.of(Figures.median(right)) : Optional.empty();
    results.add(new Result(name, workload, engine, medians));
  }

  boolean allCorrect() {
    return results.stream().allMatch(result -> result.figures().isPresent());
  }

  /** One line for each result. A peer's line ends with how many times better Millrace did. */
  String table() {
    return results.stream()
        .map(
            result ->
                String.format(
                    "%-17s %-22s %s%s%n",
                    result.name(),
                    result.engine(),
                    result.figures().map(Figures::describe).orElse("WRONG"),
                    result.engine().equals(MILLRACE)
                        ? result.figures().map(ours -> verdict(result.workload(), ours)).orElse("")
                        : result.figures().map(peer -> comparison(result, peer)).orElse("")))
        .collect(Collectors.joining());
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

  private String comparison(Result result, Figures peer) {
    Optional<Figures> millrace =
        results.stream()
            .filter(other -> other.name().equals(result.name()) && other.engine().equals(MILLRACE))
            .findFirst()
            .flatMap(Result::figures);
    if (millrace.isEmpty()) {
      return "";
    }
    Figures ours = millrace.get();
    boolean baseline = result.engine().equals(BASELINE);
    if (result.workload() instanceof Disruption disruption) {
      return "  Millrace: "
          + ratio(peer.seconds() / ours.seconds(), baseline ? disruption.kind().targetTimes : 1);
    }
    if (result.workload() instanceof Backlog backlog) {
      return "  Millrace: "
          + ratio(
              ours.recordsPerSecond() / peer.recordsPerSecond(), baseline ? backlog.target() : 0);
    }
    if (result.workload() instanceof Testkit) {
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
    boolean targets = ((Latency) result.workload()).hasTargets();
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

  void writeJson(Path file) {
    var list = JsonMapper.shared().createArrayNode();
    for (Result result : results) {
      Optional<Figures> figures = result.figures();
      var entry =
          list.addObject()
              .put("workload", result.name())
              .put("engine", result.engine())
              .put("recordsPerSecond", figures.map(Figures::recordsPerSecond).orElse(null))
              .put("cpuMicrosPerRecord", figures.map(Figures::cpuMicrosPerRecord).orElse(null))
              .put("peakRssBytes", figures.map(f -> Math.round(f.peakRssBytes())).orElse(null))
              .put("correct", figures.isPresent());
      figures
          .filter(Figures::hasLatency)
          .ifPresent(f -> entry.put("p50Millis", f.p50Millis()).put("p99Millis", f.p99Millis()));
      figures.filter(Figures::hasSeconds).ifPresent(f -> entry.put("seconds", f.seconds()));
    }
    JsonMapper.shared().writerWithDefaultPrettyPrinter().writeValue(file, list);
  }
}
