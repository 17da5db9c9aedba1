package io.millrace.benchmarks.workload;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds each pair of values from two streams that share a key and are at most 5 seconds apart. */
record IntervalJoin(Series left, Series right, double target) implements Backlog {
  private static final long WITHIN_MILLIS = 5_000;

  /** Keys are always uniform: on skewed ones the hottest key alone has a billion pairs. */
  static IntervalJoin of(Shape shape, double target) {
    var uniform = new Shape(shape.seed(), shape.scale(), Optional.empty());
    return new IntervalJoin(
        uniform.series("left", 2_000_000, 100_000, Keys.UNIFORM),
        uniform.series("right", 2_000_000, 100_000, Keys.UNIFORM),
        target);
  }

  @Override
  public List<Input> inputs() {
    return List.of(left, right);
  }

  @Override
  public void expect(Rows rows) {
    record Event(long value, long time) {}
    List<ArrayDeque<Event>> near =
        Stream.generate(() -> new ArrayDeque<Event>(1)).limit(right.keyCount()).toList();
    Series.Cursor rights = right.new Cursor();
    Series.Visitor keep = (key, value, time) -> near.get(key).addLast(new Event(value, time));
    left.forEach(
        (key, value, time) -> {
          rights.visitUpTo(time + WITHIN_MILLIS, keep);
          near.get(key).removeIf(other -> other.time() < time - WITHIN_MILLIS);
          for (Event other : near.get(key)) {
            rows.append(Bytes.key(key), Bytes.of(value + other.value()));
          }
        });
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(key, value);
  }
}
