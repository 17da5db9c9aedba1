package io.millrace.benchmarks.millrace;

import io.millrace.benchmarks.millrace.SweepRuns.Case;
import io.millrace.benchmarks.millrace.SweepRuns.Setup;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.Scratch;
import io.millrace.examples.cli.UsageException;
import io.millrace.testkit.EmbeddedKafka;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The command {@code benchmarks/sweep}, which looks for costs that grow faster than the job. */
public final class Sweep {
  private static final String USAGE =
      """
      Usage: benchmarks/sweep [options]
             benchmarks/sweep heap --help
             benchmarks/sweep quota --help

      Times each operator and connector on 20,000 JSON values of 100 bytes in 4 tasks, and then
      with one thing changed at a time. Lists the costs per record that grow by over 1.5 times.

        --operator NAME   may be repeated; the default is all, and then commit:
                          %s
        --scale X         times the usual number of records; the default is 1
        --value-bytes N   of the large values; the default is 2048
        --jdbc URL        of a PostgreSQL database, for from-jdbc and to-jdbc. Its tables
                          millrace_sweep and millrace_sweep_offsets are dropped and made anew

      Exits with 1 if a run failed, and with 2 for a mistake in the options.
      """
          .formatted(String.join(" ", cases(Optional.of("")).keySet()));

  private static final String COMMIT = "commit";
  private static final int RECORDS = 20_000;
  private static final int SMALL_BYTES = 100;
  private static final int WIDTH = 4;
  private static final double MOST_GROWTH = 1.5;

  private final SweepRuns runs;
  private final Setup usual;
  private final Map<String, Setup> changes = new LinkedHashMap<>();
  private final List<String> findings = new ArrayList<>();
  private double plainGrowthWithBytes = 1;
  private boolean failed;

  private Sweep(SweepRuns runs, int records, int valueBytes) {
    this.runs = runs;
    usual = new Setup(records, SMALL_BYTES, WIDTH, 1);
    changes.put("10x input", usual.lengthened());
    changes.put(valueBytes + " B", new Setup(records, valueBytes, WIDTH, 1));
    changes.put("width 1", new Setup(records, SMALL_BYTES, 1, 1));
    changes.put("width 64", new Setup(records, SMALL_BYTES, 64, 1));
    changes.put("2 workers", new Setup(records, SMALL_BYTES, WIDTH, 2));
  }

  /** Runs the command. */
  public static void main(String[] args) throws Exception {
    List<String> words = List.of(args);
    String command = words.isEmpty() ? "" : words.get(0);
    String usage =
        switch (command) {
          case "heap" -> HeapSweep.USAGE;
          case "quota" -> QuotaSweep.USAGE;
          default -> USAGE;
        };
    if (words.contains("--help")) {
      System.out.print(usage);
      return;
    }
    int exitCode;
    try {
      boolean passed =
          switch (command) {
            case "heap" -> HeapSweep.run(words.subList(1, words.size()));
            case "quota" -> QuotaSweep.run(words.subList(1, words.size()));
            default ->
                run(
                    new Arguments(
                        words,
                        List.of(),
                        Set.of("--operator", "--scale", "--value-bytes", "--jdbc")));
          };
      exitCode = passed ? 0 : 1;
    } catch (UsageException e) {
      System.err.print(e.getMessage() + "\n\n" + usage);
      exitCode = 2;
    }
    System.exit(exitCode);
  }

  private static boolean run(Arguments arguments) throws Exception {
    double scale = arguments.optional("--scale", Double::parseDouble, "a number").orElse(1.0);
    if (!(scale >= 0.1 && scale <= 100)) {
      throw new UsageException("--scale must be from 0.1 to 100.");
    }
    int valueBytes =
        arguments.optional("--value-bytes", Integer::parseInt, "a whole number").orElse(2048);
    if (valueBytes <= SMALL_BYTES || valueBytes > 100_000) {
      throw new UsageException("--value-bytes must be above 100 and at most 100000.");
    }
    List<String> chosen = arguments.all("--operator");
    var operators = cases(arguments.optional("--jdbc"));
    for (String name : chosen) {
      if (!operators.containsKey(name) && !name.equals(COMMIT)) {
        throw new UsageException("There is no operator " + name + ".");
      }
    }
    operators
        .keySet()
        .removeIf(
            name -> !chosen.isEmpty() && !chosen.contains(name) && !name.equals(Operators.PLAIN));
    try (var scratch = new Scratch();
        var broker = EmbeddedKafka.builder().heap("1g").start();
        var runs = new SweepRuns(broker.bootstrapServers(), scratch)) {
      var sweep = new Sweep(runs, (int) (RECORDS * scale), valueBytes);
      sweep.timeAll(operators);
      if (chosen.isEmpty() || chosen.contains(COMMIT)) {
        sweep.timeCommits();
      }
      return !sweep.failed;
    }
  }

  private static Map<String, Case> cases(Optional<String> jdbcUrl) {
    var all = new LinkedHashMap<String, Case>();
    Operators.byName().forEach((name, operator) -> all.put(name, Case.of(operator)));
    all.putAll(SweptConnectors.byName(jdbcUrl));
    return all;
  }

  private void timeAll(Map<String, Case> operators) {
    print("%-29s %10s", "CPU per record", "usual, us");
    changes.keySet().forEach(change -> print(" %10s", change));
    print("%n");
    operators.forEach(
        (name, operator) -> {
          print("%-29s", name);
          try {
            time(name, operator);
          } catch (Exception e) {
            failed = true;
            print(" FAILED: %s", e);
          }
          print("%n");
        });
    print(
        "%nGrown by more than %s times (large values: than that many times %s's growth):%n",
        MOST_GROWTH, Operators.PLAIN);
    print(
        "  %s%n",
        findings.isEmpty() ? "nothing" : String.join(System.lineSeparator() + "  ", findings));
  }

  private void time(String name, Case operator) throws Exception {
    // The long input goes first, to have the operator's code compiled.
    double longCost = runs.cost(operator, usual.lengthened());
    double usualCost = runs.cost(operator, usual);
    print(" %10.2f", usualCost);
    for (var change : changes.entrySet()) {
      Setup setup = change.getValue();
      boolean isLong = setup.records() > usual.records();
      boolean isLarge = setup.valueBytes() > usual.valueBytes();
      double growth = (isLong ? longCost : runs.cost(operator, setup)) / usualCost;
      if (isLarge && name.equals(Operators.PLAIN)) {
        plainGrowthWithBytes = growth;
      }
      double limit = MOST_GROWTH * (isLarge ? plainGrowthWithBytes : 1);
      if (growth > limit) {
        // It may be noise, or a cost of each task, which a short input spreads over few records.
        growth =
            isLong || isLarge
                ? runs.cost(operator, setup) / usualCost
                : runs.cost(operator, setup.lengthened()) / longCost;
      }
      print(" %9.2fx", growth);
      if (growth > limit) {
        findings.add(String.format(Locale.ROOT, "%s, %s: %.1fx", name, change.getKey(), growth));
      }
    }
  }

  private void timeCommits() throws Exception {
    print("%nA commit of 1,000 sums %16s %10s%n", "median ms", "CPU ms");
    for (int width : List.of(1, 4, 16, 64, 256)) {
      SweepRuns.CommitCost cost = runs.commitCost(width);
      print("width %-22d %10.1f %10.1f%n", width, cost.medianMillis(), cost.cpuMillis());
    }
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on this module's classpath.
  static void print(String format, Object... values) {
    System.out.printf(Locale.ROOT, format, values);
  }
}
