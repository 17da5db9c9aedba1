package io.millrace.benchmarks.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Adds to each value of a stream its key's value in a table, and drops it if there is none. All of
 * the table's updates are older than the stream, so there is one right result.
 */
record TableJoin(Series stream, Series table, double target) implements Backlog {
  static TableJoin of(Shape shape, double target) {
    return new TableJoin(
        shape.series("left", 5_000_000, 100_000, Keys.SKEWED),
        shape.series("right", 300_000, 100_000, Keys.UNIFORM).beforehand(),
        target);
  }

  @Override
  public List<Input> inputs() {
    return List.of(stream, table);
  }

  @Override
  public void expect(Rows rows) {
    long[] latest = table.lastValues();
    stream.forEach(
        (key, value, time) -> {
          if (latest[key] >= 0) {
            rows.append(Bytes.key(key), Bytes.of(value + latest[key]));
          }
        });
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(key, value);
  }
}
