package io.millrace.benchmarks;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/**
 * What a right run measured. The percentiles and the seconds are NaN unless the workload has them.
 */
record Figures(
    double recordsPerSecond,
    double cpuMicrosPerRecord,
    double peakRssBytes,
    double p50Millis,
    double p99Millis,
    double seconds,
    List<Usage> usage) {
  private static final int PARTS = 5;

  Figures(
      double recordsPerSecond,
      double cpuMicrosPerRecord,
      double peakRssBytes,
      double p50Millis,
      double p99Millis,
      double seconds) {
    this(
        recordsPerSecond,
        cpuMicrosPerRecord,
        peakRssBytes,
        p50Millis,
        p99Millis,
        seconds,
        List.of());
  }

  Figures(
      double recordsPerSecond,
      double cpuMicrosPerRecord,
      double peakRssBytes,
      double p50Millis,
      double p99Millis) {
    this(recordsPerSecond, cpuMicrosPerRecord, peakRssBytes, p50Millis, p99Millis, Double.NaN);
  }

  /** The median of each figure, and the usage of the first run. */
  static Figures median(List<Figures> runs) {
    return new Figures(
        median(runs, Figures::recordsPerSecond),
        median(runs, Figures::cpuMicrosPerRecord),
        median(runs, Figures::peakRssBytes),
        median(runs, Figures::p50Millis),
        median(runs, Figures::p99Millis),
        median(runs, Figures::seconds),
        runs.get(0).usage());
  }

  private static double median(List<Figures> runs, ToDoubleFunction<Figures> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  boolean hasLatency() {
    return !Double.isNaN(p50Millis);
  }

  boolean hasSeconds() {
    return !Double.isNaN(seconds);
  }

  long peakStateBytes() {
    return usage.stream().mapToLong(Usage::stateBytes).max().orElse(0);
  }

  /** The peaks of memory and disk in each fifth of the input, which show whether they stay flat. */
  String describeUsage() {
    return "MiB by fifths of the input: resident "
        + peaks(Usage::rssBytes)
        + ", state "
        + peaks(Usage::stateBytes);
  }

  private String peaks(ToLongFunction<Usage> bytes) {
    String[] peaks = new String[PARTS];
    Arrays.setAll(
        peaks,
        part ->
            usage.stream()
                .filter(moment -> Math.min(PARTS - 1, (int) (moment.inputShare() * PARTS)) == part)
                .map(moment -> bytes.applyAsLong(moment) >> 20)
                .max(Long::compare)
                .map(Object::toString)
                .orElse("-"));
    return String.join(" ", peaks);
  }

  String describe() {
    return String.format(
            Locale.ROOT,
            "%,11.0f records/s %8.2f us CPU/record %,6.0f MiB",
            recordsPerSecond,
            cpuMicrosPerRecord,
            peakRssBytes / (1 << 20))
        + (usage.isEmpty()
            ? ""
            : String.format(Locale.ROOT, " %,6d MiB on disk", peakStateBytes() >> 20))
        + (hasLatency()
            ? String.format(Locale.ROOT, "  p50 %6.1f ms  p99 %6.1f ms", p50Millis, p99Millis)
            : "")
        + (hasSeconds() ? String.format(Locale.ROOT, "  %6.2f s", seconds) : "");
  }
}
