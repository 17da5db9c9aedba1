package io.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.EngineJvm.Moment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Samples an engine's CPU time, memory and disk as it works, and shows its progress. Owned by the
 * harness's main thread.
 */
final class Watch {
  static final long POLL_MILLIS = 100;

  private static final long USAGE_MILLIS = 500;
  private static final long PROGRESS_MILLIS = 15_000;

  private final EngineJvm engine;
  private final long startMillis = System.currentTimeMillis();
  private final NavigableMap<Long, Long> cpuNanosAt = new TreeMap<>();
  private final List<Usage> usage = new ArrayList<>();
  private long usageMillis = startMillis;
  private long progressMillis = startMillis;

  Watch(EngineJvm engine) {
    this.engine = engine;
  }

  /** Waits a moment, and takes a sample. */
  Moment next(double inputShare) throws IOException, InterruptedException {
    Thread.sleep(POLL_MILLIS);
    Moment now = engine.now();
    long millis = now.epochMillis();
    cpuNanosAt.put(millis, now.cpuNanos());
    if (millis - usageMillis >= USAGE_MILLIS) {
      usageMillis = millis;
      var held =
          new Usage(
              (millis - startMillis) / 1e3, inputShare, engine.rssBytes(), engine.stateBytes());
      usage.add(held);
      if (millis - progressMillis >= PROGRESS_MILLIS) {
        progressMillis = millis;
        System.err.printf(
            Locale.ROOT,
            "    %s after %.0f s: %.0f%% of the input, %,d MiB resident, %,d MiB on disk%n",
            engine.job().engine(),
            held.seconds(),
            100 * inputShare,
            held.rssBytes() >> 20,
            held.stateBytes() >> 20);
      }
    }
    return now;
  }

  /** The CPU time at the first sample from this time on. */
  long cpuNanosAt(long epochMillis) {
    return requireNonNull(cpuNanosAt.ceilingEntry(epochMillis)).getValue();
  }

  List<Usage> usage() {
    return List.copyOf(usage);
  }
}
