package io.millrace.benchmarks.workload;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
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
    var rights = new HashMap<Integer, List<Event>>();
    right.forEach(
        (key, value, time) ->
            rights.computeIfAbsent(key, same -> new ArrayList<>()).add(new Event(value, time)));
    left.forEach(
        (key, value, time) -> {
          for (Event other : rights.getOrDefault(key, List.of())) {
            if (Math.abs(other.time() - time) <= WITHIN_MILLIS) {
              rows.append(Bytes.key(key), Bytes.of(value + other.value()));
            }
          }
        });
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.append(key, value);
  }
}
