package io.millrace.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.WindowSum;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sum for each key and window, written as a {@link WindowSum}. A window's last value counts, so
 * an engine may emit updates where that is its faster way.
 */
record WindowedSum(Series input, long sizeMillis, long slideMillis, double target)
    implements Backlog {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    record Window(long[] sums, BitSet keys) {}
    var windows = new HashMap<Long, Window>();
    input.forEach(
        (key, value, time) -> {
          long last = time - time % slideMillis;
          for (long start = last; start > time - sizeMillis; start -= slideMillis) {
            Window window =
                windows.computeIfAbsent(
                    start, same -> new Window(new long[input.keyCount()], new BitSet()));
            window.sums()[key] += value;
            window.keys().set(key);
          }
        });
    windows.forEach(
        (start, window) ->
            window.keys().stream()
                .forEach(
                    key ->
                        rows.update(
                            Bytes.key(key), start, WindowSum.encode(start, window.sums()[key]))));
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.update(key, ByteBuffer.wrap(requireNonNull(value)).getLong(), value);
  }
}
