package io.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An engine, or a variant of one, as the module {@code benchmarks/NAME} builds it.
 *
 * @param launch the JVM's arguments up to the main class
 */
record Engine(String name, List<String> launch) {
  /** The packages of the JDK that Spark and Flink look into. */
  static final List<String> OPENS =
      Stream.of(
              "java.lang",
              "java.lang.invoke",
              "java.lang.reflect",
              "java.io",
              "java.net",
              "java.nio",
              "java.time",
              "java.util",
              "java.util.concurrent",
              "java.util.concurrent.atomic",
              "sun.nio.ch",
              "sun.util.calendar")
          .map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED")
          .toList();

  private static final Map<String, String> MAIN_CLASSES =
      Map.of(
          "millrace", "io.millrace.benchmarks.millrace.MillraceJobs",
          "kafka-streams", "io.millrace.benchmarks.kafkastreams.KafkaStreamsJobs",
          "flink", "io.millrace.benchmarks.flink.FlinkJobs",
          "spark", "io.millrace.benchmarks.spark.SparkJobs");

  /**
   * Asks an engine what it can run, and returns the variants to measure for each workload. A name
   * with a suffix selects that variant for them all.
   */
  static Map<String, List<Engine>> byWorkload(String name, Scratch scratch) throws IOException {
    String module =
        MAIN_CLASSES.keySet().stream()
            .filter(known -> name.equals(known) || name.startsWith(known + "-"))
            .findFirst()
            .orElseThrow(() -> new UsageException("There is no peer " + name + "."));
    var launch =
        new ArrayList<>(module.equals("flink") || module.equals("spark") ? OPENS : List.of());
    if (module.equals("spark")) {
      // Spark brings a logger of its own.
      launch.add("-Dslf4j.provider=org.apache.logging.slf4j.SLF4JServiceProvider");
      launch.add("-Dslf4j.internal.verbosity=WARN");
    }
    launch.addAll(List.of("-cp", classpath(module), requireNonNull(MAIN_CLASSES.get(module))));

    Path log = scratch.resolve(module + ".log");
    Process listing = scratch.startJava(launch, log);
    var engines = new HashMap<String, List<Engine>>();
    for (String line : listing.inputReader().lines().toList()) {
      List<String> words = List.of(line.split(" ", -1));
      List<String> variants = name.equals(module) ? words.subList(1, words.size()) : List.of(name);
      engines.put(words.get(0), variants.stream().map(each -> new Engine(each, launch)).toList());
    }
    if (listing.onExit().join().exitValue() != 0) {
      throw new IOException(module + " does not start:\n" + Files.readString(log));
    }
    return engines;
  }

  /** The folder {@code benchmarks}. */
  static Path home() {
    return Path.of(System.getProperty("benchmarks.home"));
  }

  static String classpath(String module) throws IOException {
    Path target = home().resolve(module).resolve("target");
    return target.resolve("classes")
        + File.pathSeparator
        + Files.readString(target.resolve("classpath"));
  }
}
