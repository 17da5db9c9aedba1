package io.millrace.benchmarks.workload;

import io.millrace.benchmarks.job.PaddedSum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A running sum in many tasks and a small heap, to see what else the process holds in memory. */
public record Footprint(Backlog sum) implements Backlog {
  public static final int TASKS = 64;

  private static final long HEAP_BYTES = 256 << 20;

  /** The whole heap is made resident, so that what it leaves unused cannot hide other memory. */
  @Override
  public List<String> jvmOptions() {
    return List.of("-Xms" + HEAP_BYTES, "-Xmx" + HEAP_BYTES, "-XX:+AlwaysPreTouch");
  }

  /** How far a peak of resident memory lies beyond the heap plus the budget. */
  public static double overheadBytes(double peakRssBytes) {
    return peakRssBytes - HEAP_BYTES - PaddedSum.BUDGET_BYTES;
  }

  @Override
  public List<Input> inputs() {
    return sum.inputs();
  }

  @Override
  public void expect(Rows rows) {
    sum.expect(rows);
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    sum.observe(topic, key, value, rows);
  }

  @Override
  public double target() {
    return 0;
  }
}
