package io.millrace.benchmarks.workload;

import io.millrace.benchmarks.job.Burst;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The sum of each burst of a key's records, once the key has gone quiet. */
record Bursts(Series input, double target) implements Backlog {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    long[] sums = new long[input.keyCount()];
    long[] lastMillis = new long[input.keyCount()];
    input.forEach(
        (key, value, time) -> {
          if (lastMillis[key] != 0 && time - lastMillis[key] > Burst.GAP_MILLIS) {
            rows.append(Bytes.key(key), Bytes.of(sums[key]));
            sums[key] = 0;
          }
          sums[key] += value;
          lastMillis[key] = time;
        });
    for (int key = 0; key < sums.length; key++) {
      if (lastMillis[key] != 0) {
        rows.append(Bytes.key(key), Bytes.of(sums[key]));
      }
    }
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(key, value);
  }
}
