package io.millrace.benchmarks.workload;

/**
 * A running sum that holds many keys and gets ones at a steady rate, while its instances come and
 * go.
 */
public record Disruption(Kind kind, long seed, int keys, int recordsPerSecond) implements Workload {
  /** What happens, and what Millrace aims for. A target of 0 means that there is none. */
  public enum Kind {
    /** One of two instances is killed. */
    FAILOVER(12, 0),
    /** The only instance is killed, and started again on its disk. */
    RESTART(5, 5),
    /** The only instance is started on an empty disk. */
    RESTORE(0, 3),
    /** Two instances join one, and leave again. */
    SCALE(2, 0);

    public final double targetSeconds;

    /** How many times sooner than Kafka Streams on its defaults. */
    public final double targetTimes;

    Kind(double targetSeconds, double targetTimes) {
      this.targetSeconds = targetSeconds;
      this.targetTimes = targetTimes;
    }
  }

  static Disruption of(Kind kind, Shape shape, int keys) {
    return new Disruption(kind, shape.seed(), shape.scaled(keys), 2_000);
  }
}
