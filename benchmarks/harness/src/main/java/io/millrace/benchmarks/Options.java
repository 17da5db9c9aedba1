package io.millrace.benchmarks;

import io.millrace.benchmarks.workload.Keys;
import io.millrace.benchmarks.workload.Shape;
import io.millrace.benchmarks.workload.Workload;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.UsageException;
import java.nio.file.Files;
import java.nio.file.Path;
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

        --workload NAME      may be repeated; the default is all of them:
                             %s
        --peer NAME          may be repeated; kafka-streams (the default), or none.
                             kafka-streams-memory and kafka-streams-rocksdb choose its stores
        --seed N             of the input; the default is 1
        --scale X            times the usual number of records; the default is 1
        --keys DISTRIBUTION  skewed or uniform, in place of each workload's own
        --runs N             of each engine, whose median is reported; the default is 3
        --jvm-option OPTION  for the engines' JVMs, such as a profiler; may be repeated
        --json FILE          also write the results there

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
    List<String> peers = arguments.all("--peer");
    return new Options(
        choose(Workload.all(shape), arguments.all("--workload")),
        peers.isEmpty()
            ? List.of("kafka-streams")
            : peers.stream().filter(peer -> !peer.equals("none")).distinct().toList(),
        runs,
        arguments.all("--jvm-option"),
        json);
  }

  private static Map<String, Workload> choose(Map<String, Workload> all, List<String> names) {
    for (String name : names) {
      if (!all.containsKey(name)) {
        throw new UsageException("There is no workload " + name + ".");
      }
    }
    if (!names.isEmpty()) {
      all.keySet().retainAll(names);
    }
    return all;
  }
}
