package io.millrace.benchmarks.workload;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.job.WindowSum;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * A sum for each key and window, written as a {@link WindowSum}. A window's last value counts, so
 * an engine may emit updates where that is its faster way. The size is a multiple of the slide.
 */
record WindowedSum(Series input, long sizeMillis, long slideMillis, double target)
    implements Backlog {
  @Override
  public List<Input> inputs() {
    return List.of(input);
  }

  @Override
  public void expect(Rows rows) {
    var window = new Window(rows);
    input.forEach(window::add);
    window.moveTo(window.endMillis + sizeMillis);
  }

  @Override
  public void observe(String topic, byte[] key, byte @Nullable [] value, Rows rows) {
    rows.update(key, ByteBuffer.wrap(requireNonNull(value)).getLong(), value);
  }

  /** One window that moves over the input, which is in time order. It holds only its own slides. */
  private final class Window {
    private final Rows rows;
    private final long[] sums = new long[input.keyCount()];
    private final int[] counts = new int[input.keyCount()];

    /** Each slide's records, as a key in the high half and a value in the low half. */
    private final Deque<LongStream.Builder> slides =
        new ArrayDeque<>(List.of(LongStream.builder()));

    private long endMillis = input.startMillis() - input.startMillis() % slideMillis + slideMillis;

    Window(Rows rows) {
      this.rows = rows;
    }

    void add(int key, long value, long timeMillis) {
      moveTo(timeMillis + 1);
      sums[key] += value;
      counts[key]++;
      slides.getLast().add(((long) key << Integer.SIZE) | value);
    }

    void moveTo(long leastEndMillis) {
      for (; endMillis < leastEndMillis; endMillis += slideMillis) {
        long start = endMillis - sizeMillis;
        for (int key = 0; key < sums.length; key++) {
          if (counts[key] > 0) {
            rows.update(Bytes.key(key), start, WindowSum.encode(start, sums[key]));
          }
        }
        slides.addLast(LongStream.builder());
        if (slides.size() > sizeMillis / slideMillis) {
          slides.removeFirst().build().forEach(this::remove);
        }
      }
    }

    private void remove(long record) {
      int key = (int) (record >>> Integer.SIZE);
      sums[key] -= (int) record;
      counts[key]--;
    }
  }
}
