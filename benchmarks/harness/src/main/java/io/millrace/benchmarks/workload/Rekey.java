package io.millrace.benchmarks.workload;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A running sum by the new key {@code "k" + value % 1000}. */
record Rekey(Series input, double target) implements Backlog {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    // The closing records' zeros land on the first key.
    var sums = new HashMap<>(Map.of(0, 0L));
    input.forEach((key, value, time) -> sums.merge((int) (value % 1000), value, Long::sum));
    sums.forEach((key, sum) -> rows.update(Bytes.key(key), Bytes.of(sum)));
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.update(key, value);
  }
}
