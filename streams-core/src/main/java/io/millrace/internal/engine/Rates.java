package io.millrace.internal.engine;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Turns an instance's totals into rates over the last ten seconds. Thread-safe. */
final class Rates {
  private static final long SPAN_NANOS = Duration.ofSeconds(10).toNanos();
  private static final long SAMPLE_NANOS = SPAN_NANOS / 10;

  record PerSecond(double in, double out) {}

  private record Sample(long nanos, long in, long out) {}

  private final Deque<Sample> samples = new ArrayDeque<>();

  /** Takes the totals of this moment. Call it at least once a second while they move. */
  synchronized PerSecond at(long nanos, long in, long out) {
    while (!samples.isEmpty() && nanos - samples.getFirst().nanos() > SPAN_NANOS) {
      samples.removeFirst();
    }
    if (samples.isEmpty() || nanos - samples.getLast().nanos() >= SAMPLE_NANOS) {
      samples.add(new Sample(nanos, in, out));
    }
    Sample first = samples.getFirst();
    double seconds = Math.max(SAMPLE_NANOS, nanos - first.nanos()) / 1e9;
    return new PerSecond(
        Math.max(0, in - first.in()) / seconds, Math.max(0, out - first.out()) / seconds);
  }
}
