package io.millrace.benchmarks;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** An engine's runs of one workload. The first wrong one is the last. Owned by the main thread. */
final class Runs {
  private static final int LOG_LINES_SHOWN = 40;

  final String workload;
  final Engine engine;

  private final Path log;
  private final List<Figures> right = new ArrayList<>();
  private String error = "";

  Runs(String workload, Engine engine) throws IOException {
    this.workload = workload;
    this.engine = engine;
    log = EngineJvm.logOf(workload, engine);
    Files.createDirectories(log.getParent());
    Files.write(log, new byte[0]);
  }

  boolean needsMore(int wanted) {
    return error.isEmpty() && right.size() < wanted;
  }

  boolean hasStarted() {
    return !needsMore(1);
  }

  void add(Figures figures) throws IOException {
    right.add(figures);
    System.err.printf("  %s, %s: %s%n", workload, engine.name(), figures.describe());
    if (!figures.usage().isEmpty()) {
      System.err.println("    " + figures.describeUsage());
    }
    if (Files.size(log) > 0) {
      System.err.println("    It logged warnings in " + log);
    }
  }

  void fail(Exception cause) throws IOException {
    error = cause instanceof WrongRun ? String.valueOf(cause.getMessage()) : cause.toString();
    System.err.printf("  %s, %s: WRONG: %s. Its log is %s%n", workload, engine.name(), error, log);
    if (!(cause instanceof WrongRun)) {
      cause.printStackTrace(System.err);
    }
    List<String> lines =
        new String(Files.readAllBytes(log), StandardCharsets.UTF_8)
            .lines()
            .filter(line -> !line.startsWith("\t"))
            .toList();
    lines.stream()
        .skip(Math.max(0, lines.size() - LOG_LINES_SHOWN))
        .forEach(line -> System.err.println("    | " + line));
  }

  Result result() {
    return new Result(
        workload,
        engine.name(),
        error.isEmpty() ? Optional.of(Figures.median(right)) : Optional.empty(),
        error);
  }
}
