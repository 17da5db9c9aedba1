package io.millrace.benchmarks.workload;

import java.util.Optional;

/**
 * What the command line can vary about every workload's input.
 *
 * @param keys replaces the workload's own distribution of keys
 */
public record Shape(long seed, double scale, Optional<Keys> keys) {
  int scaled(int count) {
    return Math.toIntExact(Math.max(1, Math.round(count * scale)));
  }

  /** A series of {@code records}, before scaling, on keys that are usually distributed so. */
  Series series(String topic, int records, int keyCount, Keys usually) {
    return new Series(topic, seed, scaled(records), keyCount, keys.orElse(usually), Series.START);
  }

  /** The input that most workloads share. */
  Series standard() {
    return series("input", 10_000_000, 100_000, Keys.SKEWED);
  }
}
