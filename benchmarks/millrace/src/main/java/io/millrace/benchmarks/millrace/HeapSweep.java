package io.millrace.benchmarks.millrace;

import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import io.millrace.testkit.EmbeddedKafka;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** The command {@code benchmarks/sweep heap}, which looks for jobs that a small heap cannot run. */
final class HeapSweep {
  static final String USAGE =
      """
      Usage: benchmarks/sweep heap [options]

      Runs each shape in a JVM with a capped heap and the default settings, and checks its result.

        --shape REGEX      the shapes whose whole names match; may be repeated; the default is all
        --scale X          times each shape's usual size; may be repeated; the default is 1 and 10
        --heap SIZE        as for -Xmx; the default is 256m
        --patience N       seconds without progress after which a run fails; the default is 60
        --jvm-option TEXT  for the job's JVM; may be repeated
        --list             only names the shapes
      """;

  private HeapSweep() {}

  /** Says whether every run was right. */
  static boolean run(List<String> words) throws Exception {
    var arguments =
        new Arguments(
            words,
            List.of(),
            Set.of("--shape", "--scale", "--heap", "--patience", "--jvm-option"),
            Set.of("--list"));
    Map<String, HeapShape> shapes = HeapShape.byName();
    List<Double> scales;
    try {
      scales =
          arguments.has("--scale")
              ? arguments.all("--scale").stream().map(Double::valueOf).toList()
              : List.of(1.0, 10.0);
      if (arguments.has("--shape")) {
        shapes
            .keySet()
            .removeIf(
                Pattern.compile(String.join("|", arguments.all("--shape")))
                    .asMatchPredicate()
                    .negate());
      }
    } catch (IllegalArgumentException e) {
      throw new UsageException("--scale needs a number, and --shape a regular expression.");
    }
    if (shapes.isEmpty()) {
      throw new UsageException("No shape has such a name. See --list.");
    }
    if (arguments.has("--list")) {
      shapes.forEach((name, shape) -> Sweep.print("%-44s %,10d%n", name, shape.size()));
      return true;
    }
    List<String> jvmOptions = new ArrayList<>(arguments.all("--jvm-option"));
    jvmOptions.add("-Xmx" + arguments.optional("--heap").orElse("256m"));
    Duration patience =
        Duration.ofSeconds(
            arguments.optional("--patience", Integer::parseInt, "a whole number").orElse(60));

    boolean right = true;
    try (var scratch = new Scratch();
        var broker = EmbeddedKafka.builder().heap("1g").start();
        var topics = new SweepTopics(broker.bootstrapServers())) {
      var runs = new CappedRuns(topics, scratch, jvmOptions, patience);
      for (double scale : scales) {
        for (var shape : shapes.entrySet()) {
          right &= run(runs, shape.getKey(), shape.getValue(), scale);
        }
      }
    }
    return right;
  }

  private static boolean run(CappedRuns runs, String name, HeapShape shape, double scale)
      throws Exception {
    int size = (int) Math.max(1, shape.size() * scale);
    Sweep.print("%-44s %,10d  ", name, size);
    try {
      Duration taken = runs.run(name, shape, size);
      Sweep.print(
          "%s in %.1f s%n", shape.refusal() == null ? "right" : "refused", taken.toMillis() / 1e3);
      return true;
    } catch (CappedRuns.Failure e) {
      Sweep.print("FAILED: %s%n", String.valueOf(e.getMessage()));
      return false;
    }
  }
}
