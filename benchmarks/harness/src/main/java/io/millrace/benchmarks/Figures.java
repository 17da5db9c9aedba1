package io.millrace.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * What a right run measured. The percentiles and the seconds are NaN unless the workload has them.
 */
record Figures(
    double recordsPerSecond,
    double cpuMicrosPerRecord,
    double peakRssBytes,
    double p50Millis,
    double p99Millis,
    double seconds) {
  Figures(
      double recordsPerSecond,
      double cpuMicrosPerRecord,
      double peakRssBytes,
      double p50Millis,
      double p99Millis) {
    this(recordsPerSecond, cpuMicrosPerRecord, peakRssBytes, p50Millis, p99Millis, Double.NaN);
  }

  /** The median of each figure. */
  static Figures median(List<Figures> runs) {
    return new Figures(
        median(runs, Figures::recordsPerSecond),
        median(runs, Figures::cpuMicrosPerRecord),
        median(runs, Figures::peakRssBytes),
        median(runs, Figures::p50Millis),
        median(runs, Figures::p99Millis),
        median(runs, Figures::seconds));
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

  String describe() {
    return String.format(
            Locale.ROOT,
            "%,11.0f records/s %8.2f us CPU/record %,6.0f MiB",
            recordsPerSecond,
            cpuMicrosPerRecord,
            peakRssBytes / (1 << 20))
        + (hasLatency()
            ? String.format(Locale.ROOT, "  p50 %6.1f ms  p99 %6.1f ms", p50Millis, p99Millis)
            : "")
        + (hasSeconds() ? String.format(Locale.ROOT, "  %6.2f s", seconds) : "");
  }
}
