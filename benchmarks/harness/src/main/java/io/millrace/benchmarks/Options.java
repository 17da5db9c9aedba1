package io.millrace.benchmarks;

import io.millrace.benchmarks.job.Job;
import io.millrace.benchmarks.workload.Keys;
import io.millrace.benchmarks.workload.Shape;
import io.millrace.benchmarks.workload.Workload;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.UsageException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The command line. */
record Options(
    Map<String, Workload> workloads,
    List<String> peers,
    int runs,
    List<String> jvmOptions,
    Optional<Path> json) {

  static final String USAGE =
      """
      Usage: benchmarks/run [options]

        --workload NAME      may be repeated; nexmark is every nexmark-*. The default is all:
                             %s
        --peer NAME          may be repeated; kafka-streams (the default), flink, spark, or none.
                             A suffix chooses one kind of state: kafka-streams-memory,
                             kafka-streams-rocksdb, flink-heap, flink-rocksdb, spark-heap
                             or spark-rocksdb
        --seed N             of the input; the default is 1
        --scale X            times the usual number of records; the default is 1
        --keys DISTRIBUTION  skewed or uniform, in place of each workload's own
        --width N            Millrace's number of tasks, in place of its default
        --workers N          Millrace's number of processing threads; peers keep one
        --runs N             of each engine, whose median is reported; the default is 3
        --jvm-option OPTION  for the engines' JVMs, such as a profiler; may be repeated
        --json FILE          also write the results there, after each run

      Exits with 1 if a run was wrong, and with 2 for a mistake in the options.
      """
          .formatted(String.join(" ", Workload.all(new Shape(1, 1, Optional.empty())).keySet()));

  private static final double MAX_SCALE = 100;

  static Options parse(List<String> words) {
    var arguments =
        new Arguments(
            words,
            List.of(),
            Set.of(
                "--workload",
                "--peer",
                "--seed",
                "--scale",
                "--keys",
                "--width",
                "--workers",
                "--runs",
                "--jvm-option",
                "--json"));
    var shape =
        new Shape(
            arguments.optional("--seed", Long::parseLong, "a whole number").orElse(1L),
            arguments.optional("--scale", Double::parseDouble, "a number").orElse(1.0),
            arguments.optional(
                "--keys",
                name -> Keys.valueOf(name.toUpperCase(Locale.ROOT)),
                "skewed or uniform"));
    if (!(shape.scale() > 0 && shape.scale() <= MAX_SCALE)) {
      throw new UsageException("--scale must be above 0 and at most 100.");
    }
    int runs = arguments.optional("--runs", Integer::parseInt, "a whole number").orElse(3);
    if (runs < 1) {
      throw new UsageException("--runs must be at least 1.");
    }
    Optional<Path> json = arguments.optional("--json").map(name -> Path.of(name).toAbsolutePath());
    if (json.filter(file -> Files.isDirectory(file) || !Files.isWritable(file.resolveSibling(".")))
        .isPresent()) {
      throw new UsageException("--json needs a file in a folder that can be written.");
    }
    var jvmOptions = new ArrayList<>(arguments.all("--jvm-option"));
    for (String setting : Job.SETTINGS) {
      arguments
          .optional("--" + setting, Integer::parseUnsignedInt, "a whole number")
          .ifPresent(value -> jvmOptions.add("-D" + Job.SETTING_PREFIX + setting + "=" + value));
    }
    List<String> peers = arguments.all("--peer");
    return new Options(
        choose(Workload.all(shape), arguments.all("--workload")),
        peers.isEmpty()
            ? List.of("kafka-streams")
            : peers.stream().filter(peer -> !peer.equals("none")).distinct().toList(),
        runs,
        jvmOptions,
        json);
  }

  private static Map<String, Workload> choose(Map<String, Workload> all, List<String> names) {
    for (String name : names) {
      if (all.keySet().stream().noneMatch(workload -> chooses(name, workload))) {
        throw new UsageException("There is no workload " + name + ".");
      }
    }
    if (!names.isEmpty()) {
      all.keySet().removeIf(workload -> names.stream().noneMatch(name -> chooses(name, workload)));
    }
    return all;
  }

  private static boolean chooses(String name, String workload) {
    return workload.equals(name) || (name.equals("nexmark") && workload.startsWith("nexmark-"));
  }
}
