package io.millrace.benchmarks.workload;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An inner join of two changing tables. A left row refers to the right row with the key {@code "k"
 * + value % 100000}, and the result is the sum of their values.
 */
record ForeignKeyJoin(Series left, Series right, double target) implements Backlog {
  static ForeignKeyJoin of(Shape shape, double target) {
    return new ForeignKeyJoin(
        shape.series("left", 1_000_000, shape.scaled(500_000), Keys.UNIFORM),
        shape.series("right", 200_000, 100_000, Keys.UNIFORM),
        target);
  }

  @Override
  public List<Input> inputs() {
    return List.of(left, right);
  }

  @Override
  public void expect(Rows rows) {
    long[] lefts = left.lastValues();
    long[] rights = right.lastValues();
    for (int key = 0; key < lefts.length; key++) {
      long other = lefts[key] < 0 ? -1 : rights[(int) (lefts[key] % rights.length)];
      if (other >= 0) {
        rows.update(Bytes.key(key), Bytes.of(lefts[key] + other));
      }
    }
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.update(key, value);
  }
}
