package io.millrace.benchmarks.workload;

/**
 * A running sum, fed with ones at a steady rate. An output of {@code n} therefore shows that its
 * key's first {@code n} records have arrived, however many updates the engine left out.
 *
 * @param records how many are measured, after the warm-up
 */
public record Latency(long seed, Keys keys, int recordsPerSecond, int records, boolean hasTargets)
    implements Workload {
  /** How many keys there are. */
  public static final int KEYS = 1_000;

  private static final int WARM_UP_SECONDS = 10;
  private static final int SECONDS = 6;

  /** How many records go unmeasured at the start. The JIT needs them at any scale. */
  public int warmUpRecords() {
    return WARM_UP_SECONDS * recordsPerSecond;
  }

  static Latency of(Shape shape, int recordsPerSecond, boolean hasTargets) {
    return new Latency(
        shape.seed(),
        shape.keys().orElse(Keys.UNIFORM),
        recordsPerSecond,
        shape.scaled(SECONDS * recordsPerSecond),
        hasTargets);
  }
}
