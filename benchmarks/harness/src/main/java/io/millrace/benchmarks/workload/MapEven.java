package io.millrace.benchmarks.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps the even values, and adds one to each. */
record MapEven(Series input, double target) implements Backlog {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    input.forEach(
        (key, value, time) -> {
          if (value % 2 == 0) {
            rows.append(Bytes.key(key), Bytes.of(value + 1));
          }
        });
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(key, value);
  }
}
