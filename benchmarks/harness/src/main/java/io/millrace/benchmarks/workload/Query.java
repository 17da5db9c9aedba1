package io.millrace.benchmarks.workload;

/**
 * A running sum, fed with ones at a steady rate, while another thread of the engine's JVM reads
 * random keys as fast as it can.
 */
public record Query(long seed, int keys, int recordsPerSecond) implements Workload {
  /** The reads a second that Millrace aims for, as a multiple of those of Kafka Streams. */
  public static final double TARGET = 2;
}
