package io.millrace.benchmarks.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds one to each value, by a call to a slow service. */
public final class AsyncMap implements Backlog {
  /** The share of concurrency over delay that Millrace aims for. */
  public static final double TARGET_SHARE = 0.8;

  private final Series input;

  AsyncMap(Series input) {
    this.input = input;
  }

  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    input.forEach((key, value, time) -> rows.append(Bytes.key(key), Bytes.of(value + 1)));
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(key, value);
  }

  @Override
  public double target() {
    return 0;
  }
}
