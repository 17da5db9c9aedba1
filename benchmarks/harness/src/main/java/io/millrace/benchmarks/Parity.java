package io.millrace.benchmarks;

import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** The command {@code benchmarks/parity}. Each engine runs in its own JVM, on its own classpath. */
public final class Parity {
  private static final String USAGE =
      """
      Usage: benchmarks/parity PEER [--seed N] [--seeds N]

      Runs the same random inputs through Millrace's test driver and the peer's, for each
      aggregate, window and join that both have, and compares the final results. With Spark,
      it compares every batch of each DStream operator, and of data frames in each output mode.

        PEER       kafka-streams or spark
        --seed N   the first seed; the default is 1
        --seeds N  how many; the default is 10, and 1 for spark

      Exits with 1 if results differ, and with 2 for a mistake in the options.
      """;

  /** The main classes of both sides, the default number of seeds, and the peer's JVM options. */
  private record Peer(String ourMain, String main, int seeds, List<String> options) {}

  /** By the name of the peer's module. */
  private static final Map<String, Peer> PEERS =
      Map.of(
          "kafka-streams",
          new Peer(
              "io.millrace.benchmarks.millrace.MillraceParity",
              "io.millrace.benchmarks.kafkastreams.KafkaStreamsParity",
              10,
              List.of()),
          "spark",
          new Peer(
              "io.millrace.benchmarks.millrace.MillraceBatches",
              "io.millrace.benchmarks.spark.SparkParity",
              1,
              Engine.OPENS));

  private static final int MAX_SHOWN = 5;

  /** The final results of each case, by seed. */
  record Results(Map<String, Map<String, List<String>>> byCase) {
    static Results parse(List<String> lines) {
      Map<String, Map<String, List<String>>> byCase = new LinkedHashMap<>();
      for (String line : lines) {
        List<String> words = List.of(line.split(" ", -1));
        byCase
            .computeIfAbsent(words.get(0), name -> new LinkedHashMap<>())
            .put(words.get(1), words.subList(2, words.size()));
      }
      return new Results(byCase);
    }
  }

  private Parity() {}

  /** Runs the command. */
  public static void main(String[] args) throws IOException {
    if (List.of(args).contains("--help")) {
      System.out.print(USAGE);
      return;
    }
    int exitCode;
    try (var scratch = new Scratch()) {
      var arguments = new Arguments(List.of(args), List.of("PEER"), Set.of("--seed", "--seeds"));
      exitCode = run(arguments, scratch) ? 0 : 1;
    } catch (UsageException e) {
      System.err.print(e.getMessage() + "\n\n" + USAGE);
      exitCode = 2;
    }
    System.exit(exitCode);
  }

  /** Reports on each case that the peer has. Two empty results prove nothing, and so fail. */
  static boolean compare(Results ours, Results theirs, Consumer<String> report) {
    boolean allAgree = !theirs.byCase().isEmpty();
    for (var job : theirs.byCase().entrySet()) {
      Map<String, List<String>> own = ours.byCase().getOrDefault(job.getKey(), Map.of());
      int count = job.getValue().values().stream().mapToInt(List::size).sum();
      Optional<String> problem =
          job.getValue().entrySet().stream()
              .flatMap(
                  run ->
                      difference(
                          run.getKey(), own.getOrDefault(run.getKey(), List.of()), run.getValue())
                          .stream())
              .findFirst()
              .or(() -> Optional.of("NO RESULTS").filter(unused -> count == 0));
      report.accept(
          "%-22s %s".formatted(job.getKey(), problem.orElse("agrees on " + count + " results")));
      allAgree &= problem.isEmpty();
    }
    return allAgree;
  }

  private static boolean run(Arguments arguments, Scratch scratch) throws IOException {
    String peer = arguments.operand(0);
    Peer sides = PEERS.get(peer);
    if (sides == null) {
      throw new UsageException("There is no peer " + peer + ".");
    }
    long first = arguments.optional("--seed", Integer::parseInt, "a whole number").orElse(1);
    int seeds =
        arguments.optional("--seeds", Integer::parseInt, "a whole number").orElse(sides.seeds());
    if (seeds < 1) {
      throw new UsageException("--seeds needs at least 1.");
    }
    Results ours =
        resultsOf("millrace", sides.ourMain(), List.of(), first, first + seeds - 1, scratch);
    Results theirs =
        resultsOf(peer, sides.main(), sides.options(), first, first + seeds - 1, scratch);
    return compare(ours, theirs, System.out::println);
  }

  private static Results resultsOf(
      String module, String main, List<String> options, long first, long last, Scratch scratch)
      throws IOException {
    Path log = scratch.resolve(module + ".log");
    List<String> command = new ArrayList<>(options);
    command.addAll(
        List.of(
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
            "-Djava.io.tmpdir=" + Files.createDirectory(scratch.resolve(module)),
            "-cp",
            Engine.classpath(module),
            main,
            "" + first,
            "" + last));
    Process engine = scratch.startJava(command, log);
    List<String> lines = engine.inputReader().lines().toList();
    if (engine.onExit().join().exitValue() != 0) {
      throw new IOException(module + " failed:\n" + Files.readString(log));
    }
    return Results.parse(lines);
  }

  private static Optional<String> difference(String seed, List<String> ours, List<String> theirs) {
    return ours.equals(theirs)
        ? Optional.empty()
        : Optional.of(
            "DIFFERS with seed %s. Only Millrace has %s; only the peer has %s"
                .formatted(seed, onlyIn(ours, theirs), onlyIn(theirs, ours)));
  }

  private static List<String> onlyIn(List<String> results, List<String> others) {
    List<String> rest = new ArrayList<>(results);
    others.forEach(rest::remove);
    return rest.subList(0, Math.min(MAX_SHOWN, rest.size()));
  }
}
