package io.millrace.benchmarks;

import io.millrace.benchmarks.workload.Backlog;
import io.millrace.benchmarks.workload.Shape;
import io.millrace.benchmarks.workload.Testkit;
import io.millrace.benchmarks.workload.Workload;
import io.millrace.examples.cli.Arguments;
import io.millrace.examples.cli.UsageException;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;

/** The command {@code benchmarks/chart}, which makes the tables and the chart of the manual. */
public final class Page {
  private static final String USAGE =
      """
      Usage: benchmarks/chart --json FILE... [--svg FILE]

      Prints results as Markdown tables.

        --json FILE  written by benchmarks/run; may be repeated, and a later result replaces an earlier
        --svg FILE   also draw the throughput of the workloads that Flink or Spark ran
      """;

  private final Map<String, Workload> workloads = Workload.all(new Shape(1, 1, Optional.empty()));
  private final Standings standings;

  Page(Standings standings) {
    this.standings = standings;
  }

  /** Runs the command. */
  public static void main(String[] args) throws IOException {
    if (List.of(args).contains("--help")) {
      System.out.print(USAGE);
      return;
    }
    try {
      var arguments = new Arguments(List.of(args), List.of(), Set.of("--json", "--svg"));
      var standings = new Standings(read(arguments.all("--json")));
      System.out.print(new Page(standings).markdown());
      Optional<String> svg = arguments.optional("--svg");
      if (svg.isPresent()) {
        Files.writeString(Path.of(svg.get()), new Chart(standings).svg());
      }
    } catch (UsageException e) {
      System.err.print(e.getMessage() + "\n\n" + USAGE);
      System.exit(2);
    }
  }

  private static List<Result> read(List<String> files) {
    if (files.isEmpty()) {
      throw new UsageException("--json is missing.");
    }
    var latest = new LinkedHashMap<List<String>, Result>();
    for (String file : files) {
      try {
        Result.read(Arguments.readableFile(file))
            .forEach(result -> latest.put(List.of(result.workload(), result.engine()), result));
      } catch (JacksonException e) {
        throw new UsageException(file + " is not from benchmarks/run: " + e.getOriginalMessage());
      }
    }
    return List.copyOf(latest.values());
  }

  String markdown() {
    Predicate<String> nexmark = name -> name.startsWith("nexmark");
    Predicate<String> throughput =
        name -> workloads.get(name) instanceof Backlog || workloads.get(name) instanceof Testkit;
    return throughput("Thousands of records a second", throughput.and(nexmark.negate()))
        + throughput("Nexmark, thousands of records a second", nexmark)
        + standings.nexmarkMean().stream()
            .mapToObj(
                mean ->
                    String.format(
                        "Geometric mean of %d queries, against Flink's faster variant: %s.%n%n",
                        standings.nexmarkTimes().size(), times(mean, Standings.NEXMARK_TARGET)))
            .collect(Collectors.joining())
        + others(
            "Milliseconds, median and p99",
            Figures::hasLatency,
            f -> String.format(Locale.ROOT, "%.1f, %.0f", f.p50Millis(), f.p99Millis()))
        + others(
            "Seconds", Figures::hasSeconds, f -> String.format(Locale.ROOT, "%.1f", f.seconds()));
  }

  private String throughput(String title, Predicate<String> shown) {
    Function<Figures, String> thousands =
        f ->
            String.format(
                Locale.ROOT,
                f.recordsPerSecond() < 1e4 ? "%,.1f" : "%,.0f",
                f.recordsPerSecond() / 1e3);
    var rows = new ArrayList<List<String>>();
    for (String name : standings.workloads().stream().filter(shown).toList()) {
      Workload workload = workloads.get(name);
      double target =
          workload instanceof Backlog backlog
              ? backlog.target()
              : workload instanceof Testkit ? Testkit.TARGET : 0;
      boolean severalPeers =
          standings
              .fastest(name, each -> Standings.isPeer(each) && !each.isOf(Report.BASELINE))
              .isPresent();
      List<String> row = cells(name, thousands);
      row.add(
          standings
              .times(name, each -> each.isOf(Report.BASELINE))
              .map(x -> times(x, target))
              .orElse(""));
      row.add(
          standings
              .times(name, Standings::isPeer)
              .filter(x -> severalPeers)
              .map(x -> times(x, Standings.bestPeerTarget(name)))
              .orElse(""));
      rows.add(row);
    }
    return table(title, List.of("× Kafka Streams", "× best peer"), rows);
  }

  private String others(String title, Predicate<Figures> has, Function<Figures, String> text) {
    return table(
        title,
        List.of(),
        standings.results().stream()
            .filter(result -> result.figures().filter(has).isPresent())
            .map(Result::workload)
            .distinct()
            .map(name -> cells(name, text))
            .toList());
  }

  /** The workload's name, and a cell for each engine, in which its variants stand in turn. */
  private List<String> cells(String name, Function<Figures, String> text) {
    var cells = new ArrayList<>(List.of("`" + name + "`"));
    for (Family family : Family.values()) {
      cells.add(
          standings.results().stream()
              .filter(result -> result.workload().equals(name) && result.isOf(family.engine))
              .map(result -> result.figures().map(text).orElse("failed") + family.variantOf(result))
              .collect(Collectors.joining(" / ")));
    }
    return cells;
  }

  /** Leaves out the columns that are empty. */
  private static String table(String title, List<String> lastHeadings, List<List<String>> rows) {
    if (rows.isEmpty()) {
      return "";
    }
    var headings = new ArrayList<>(List.of(title));
    Arrays.stream(Family.values()).forEach(family -> headings.add(family.title));
    headings.addAll(lastHeadings);
    List<Integer> used =
        IntStream.range(0, headings.size())
            .filter(column -> rows.stream().anyMatch(row -> !row.get(column).isEmpty()))
            .boxed()
            .toList();
    Function<List<String>, String> line =
        row -> used.stream().map(row::get).collect(Collectors.joining(" | ", "| ", " |\n"));
    return line.apply(headings)
        + "|---|"
        + "--:|".repeat(used.size() - 1)
        + "\n"
        + rows.stream().map(line).collect(Collectors.joining())
        + "\n";
  }

  /** A target of 0 means that there is none. */
  private static String times(double times, double target) {
    String goal = BigDecimal.valueOf(target).stripTrailingZeros().toPlainString();
    return String.format(Locale.ROOT, times < 10 ? "%.2f" : "%.1f", times)
        + (target == 0
            ? ""
            : times >= target ? " (target " + goal + ")" : " (target " + goal + ", **missed**)");
  }
}
