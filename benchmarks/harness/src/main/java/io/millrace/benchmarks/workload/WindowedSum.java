package io.millrace.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.WindowSum;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A sum for each key and window, written as a {@link WindowSum}. A window's last value counts, so
 * an engine may emit updates where that is its faster way. The size is a multiple of the slide.
 */
record WindowedSum(Series input, long sizeMillis, long slideMillis, double target)
    implements Backlog {
  private record Sums(long[] sums, BitSet keys) {
    void add(int key, long value) {
      sums[key] += value;
      keys.set(key);
    }
  }

  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    // Summing each slide first spares a pass over 3,600 windows for every record.
    var slides = new HashMap<Long, Sums>();
    input.forEach((key, value, time) -> sumsAt(slides, time - time % slideMillis).add(key, value));
    var windows = new HashMap<Long, Sums>();
    slides.forEach(
        (last, slide) -> {
          for (long start = last; start > last - sizeMillis; start -= slideMillis) {
            Sums window = sumsAt(windows, start);
            slide.keys().stream().forEach(key -> window.add(key, slide.sums()[key]));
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

  private Sums sumsAt(Map<Long, Sums> byStart, long start) {
    return byStart.computeIfAbsent(
        start, same -> new Sums(new long[input.keyCount()], new BitSet()));
  }
}
