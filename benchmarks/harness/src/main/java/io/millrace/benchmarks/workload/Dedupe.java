package io.millrace.benchmarks.workload;

import io.millrace.benchmarks.job.Duplicates;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Leaves out the {@link Duplicates}. */
record Dedupe(Series input, double target) implements Backlog {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    // Zero is long before any record.
    long[][] lastPassed = new long[input.keyCount()][Duplicates.IDS];
    input.forEach(
        (key, value, time) -> {
          int id = Duplicates.idOf(value);
          if (time - lastPassed[key][id] > Duplicates.GAP.toMillis()) {
            lastPassed[key][id] = time;
            rows.append(Bytes.key(key), Bytes.of(value));
          }
        });
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(key, value);
  }
}
