package io.millrace.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Throughput as an SVG: a small bar chart for each workload that Flink or Spark ran, on a scale of
 * its own, with each engine's faster variant. It has no background, and suits a light or dark page.
 */
final class Chart {
  private static final int COLUMNS = 3;
  private static final int PANEL_WIDTH = 290;
  private static final int NAME_WIDTH = 92;
  private static final int BAR_WIDTH = 136;
  private static final int LINE = 18;
  private static final int MARGIN = 12;

  private final Standings standings;
  private final StringBuilder body = new StringBuilder();

  Chart(Standings standings) {
    this.standings = standings;
  }

  String svg() {
    List<String> shown =
        standings.workloads().stream()
            // Their input comes at a fixed rate.
            .filter(name -> standings.millrace(name).filter(Figures::hasLatency).isEmpty())
            .filter(
                name ->
                    standings
                        .times(name, each -> each.isOf("flink") || each.isOf("spark"))
                        .isPresent())
            .toList();
    text(
        MARGIN,
        2 * MARGIN,
        "Thousands of input records a second. Each workload has its own scale, and each peer its best variant measured.");
    int top = 3 * MARGIN + LINE;
    for (boolean nexmark : List.of(false, true)) {
      List<String> group =
          shown.stream().filter(name -> name.startsWith("nexmark") == nexmark).toList();
      for (int first = 0; first < group.size(); first += COLUMNS) {
        int bottom = top;
        for (int column = 0; column < COLUMNS && first + column < group.size(); column++) {
          bottom =
              Math.max(
                  bottom, panel(group.get(first + column), MARGIN + column * PANEL_WIDTH, top));
        }
        top = bottom + 2 * LINE;
      }
    }
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img">
        <title>Throughput of Millrace and its peers</title>
        <style>
        text { font: 12px system-ui, sans-serif; fill: #666f79 }
        .name { font-size: 13px; font-weight: 600 }
        @media (prefers-color-scheme: dark) { text { fill: #929ca7 } }
        </style>
        %3$s</svg>
        """,
        COLUMNS * PANEL_WIDTH + MARGIN,
        top - LINE,
        body);
  }

  /** Returns the baseline of its last line. */
  private int panel(String workload, int left, int top) {
    double most = Standings.throughput(standings.fastest(workload, any -> true).orElseThrow());
    double times = standings.times(workload, Standings::isPeer).orElseThrow();
    text(
        left,
        top,
        String.format(
            Locale.ROOT,
            "<tspan class=\"name\">%s</tspan><tspan dx=\"8\">%.1f× the best peer</tspan>",
            workload.replace("&", "&amp;").replace("<", "&lt;"),
            times));
    int baseline = top;
    for (Family family : Family.values()) {
      Optional<Result> best = standings.fastest(workload, each -> each.isOf(family.engine));
      if (best.isPresent()) {
        baseline += LINE;
        double rate = Standings.throughput(best.get());
        int width = (int) Math.max(1, Math.round(BAR_WIDTH * rate / most));
        text(left, baseline, family.title);
        body.append(
            String.format(
                Locale.ROOT,
                "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\" rx=\"2\" fill=\"%s\"/>\n",
                left + NAME_WIDTH,
                baseline - 10,
                width,
                family.color));
        text(
            left + NAME_WIDTH + width + 5,
            baseline,
            String.format(Locale.ROOT, "%,.0f", rate / 1e3));
      }
    }
    return baseline;
  }

  private void text(int x, int y, String markup) {
    body.append("<text x=\"" + x + "\" y=\"" + y + "\">" + markup + "</text>\n");
  }
}
