package io.millrace.benchmarks.workload;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A running hash of each key's values, which depends on their order and so cannot be merged. */
record RunningHash(Series input, double target) implements Backlog {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    long[] hashes = new long[input.keyCount()];
    var seen = new BitSet();
    input.forEach(
        (key, value, time) -> {
          hashes[key] = 31 * hashes[key] + value;
          seen.set(key);
        });
    seen.stream().forEach(key -> rows.update(Bytes.key(key), Bytes.of(hashes[key])));
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.update(key, value);
  }
}
