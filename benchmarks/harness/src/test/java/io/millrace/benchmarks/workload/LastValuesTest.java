package io.millrace.benchmarks.workload;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.HashMap;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LastValuesTest {
  @ParameterizedTest
  @ValueSource(ints = {1_000, Integer.MAX_VALUE})
  void agreesWithAMapWhetherOrNotItSpills(int mostRows) throws IOException {
    var random = new SplittableRandom(1);
    long[] rows = random.longs(3_000).toArray();
    var map = new HashMap<Long, Long>();
    try (var values = new LastValues(mostRows)) {
      for (int step = 1; step <= 10_000; step++) {
        long row = rows[random.nextInt(rows.length)];
        long value = random.nextInt(5) == 0 ? LastValues.DELETED : random.nextLong();
        values.put(row, value);
        map.compute(row, (same, before) -> value == LastValues.DELETED ? null : value);
        if (step % 5_000 == 0) {
          assertThat(values.digest())
              .isEqualTo(
                  new Rows.Digest(
                      map.size(), map.values().stream().mapToLong(Long::longValue).sum()));
        }
      }
    }
  }
}
