package io.millrace.benchmarks;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * An engine's medians for a workload.
 *
 * @param figures none if a run was wrong
 * @param error why it was wrong, or else empty
 */
record Result(String workload, String engine, Optional<Figures> figures, String error) {
  static final String MILLRACE = "millrace";

  /** Whether it is of this engine, or of one of its variants. */
  boolean isOf(String family) {
    return engine.equals(family) || engine.startsWith(family + "-");
  }

  /** Replaces the file in one step, so that it is whole even if the harness is killed. */
  static void write(List<Result> results, Path file) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".part");
    JsonMapper.shared()
        .writerWithDefaultPrettyPrinter()
        .writeValue(draft, results.stream().map(Result::toJson).toList());
    Files.move(draft, file, ATOMIC_MOVE);
  }

  /** Reads what {@link #write} wrote, but for the usage over time. */
  static List<Result> read(Path file) {
    return JsonMapper.shared().readTree(file).valueStream().map(Result::fromJson).toList();
  }

  private ObjectNode toJson() {
    ObjectNode entry =
        JsonMapper.shared()
            .createObjectNode()
            .put("workload", workload)
            .put("engine", engine)
            .put("recordsPerSecond", figures.map(Figures::recordsPerSecond).orElse(null))
            .put("cpuMicrosPerRecord", figures.map(Figures::cpuMicrosPerRecord).orElse(null))
            .put("peakRssBytes", figures.map(f -> Math.round(f.peakRssBytes())).orElse(null))
            .put("correct", figures.isPresent());
    if (figures.isEmpty()) {
      return entry.put("error", error);
    }
    Figures right = figures.get();
    if (right.hasLatency()) {
      entry.put("p50Millis", right.p50Millis()).put("p99Millis", right.p99Millis());
    }
    if (right.hasSeconds()) {
      entry.put("seconds", right.seconds());
    }
    if (!right.usage().isEmpty()) {
      entry.put("peakStateBytes", right.peakStateBytes()).putPOJO("usage", right.usage());
    }
    return entry;
  }

  private static Result fromJson(JsonNode entry) {
    return new Result(
        entry.required("workload").asString(),
        entry.required("engine").asString(),
        !entry.required("correct").asBoolean()
            ? Optional.empty()
            : Optional.of(
                new Figures(
                    entry.required("recordsPerSecond").asDouble(),
                    entry.required("cpuMicrosPerRecord").asDouble(),
                    entry.required("peakRssBytes").asDouble(),
                    entry.path("p50Millis").asDouble(Double.NaN),
                    entry.path("p99Millis").asDouble(Double.NaN),
                    entry.path("seconds").asDouble(Double.NaN))),
        entry.path("error").asString(""));
  }
}
