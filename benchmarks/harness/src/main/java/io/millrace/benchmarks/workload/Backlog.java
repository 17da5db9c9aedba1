package io.millrace.benchmarks.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A workload whose input is loaded beforehand, and worked off as fast as the engine can. */
public non-sealed interface Backlog extends Workload {
  /** What to load. */
  List<Input> inputs();

  /** The topics that the job writes. */
  default List<String> outputs() {
    return List.of("output");
  }

  /** For the engine's JVM, in place of the usual ones. */
  default List<String> jvmOptions() {
    return List.of();
  }

  /** Computes the right result. */
  void expect(Rows rows);

  /** Adds a committed output record to an engine's result. */
  void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows);

  /** The throughput that Millrace aims for, as a multiple of that of Kafka Streams. */
  double target();
}
