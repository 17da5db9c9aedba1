package io.millrace.testkit.windows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import io.millrace.windowing.internal.Recipe;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Running applications hold these bytes, so a difference needs a new format version. */
class WindowFormatsTest {
  private final StringBuilder text = new StringBuilder();

  @Test
  void storedBytesAreAsRecorded() throws IOException {
    Aggregator<Long, Long, Long> sum = Aggregators.sum(value -> value);
    Aggregator<Long, Long, Long> noMerge = Aggregator.of(Codec.longs(), () -> 0L, Long::sum);
    changelog(Windows.hopping(ofMillis(25), ofMillis(10)), sum, false);
    changelog(Windows.hopping(ofMillis(200), ofMillis(10)), sum, false);
    changelog(Windows.hopping(ofHours(5), Duration.ofSeconds(1)), sum, true);
    changelog(Windows.sliding(ofMillis(50)), sum, false);
    changelog(Windows.sliding(ofMillis(50)), noMerge, true);
    changelog(Windows.session(ofMillis(50)), sum, false);
    changelog(Windows.session(ofMillis(50)), noMerge, false);
    changelog(Windows.count(3, 2), sum, false);
    accumulator(Aggregators.mean(value -> value / 10.0));
    accumulator(Aggregators.top(2, Long::compare, Codec.longs()));
    accumulator(Aggregators.combine(sum, Aggregator.count(), Long::sum));
    Instant start = Instant.ofEpochMilli(-20);
    for (Long value : Arrays.asList(7L, null)) {
      WindowResult<Long> result = new WindowResult<>(start, start.plusMillis(10), value);
      Codec<WindowResult<Long>> codec = WindowResult.codec(Codec.longs());
      line(codec.format(), codec.encode(result));
      assertThat(codec.decode(codec.encode(result))).isEqualTo(result);
    }
    try (InputStream recorded = getClass().getResourceAsStream("formats.txt")) {
      assertThat(text.toString()).isEqualTo(new String(recorded.readAllBytes(), UTF_8));
    }
  }

  private void changelog(Windows windows, Aggregator<Long, ?, Long> aggregator, boolean updates) {
    var rig = new WindowRig<>(Recipe.of(windows, aggregator, Codec.longs()), updates, 1L << 30);
    rig.add("a", 1L, -5);
    rig.add("a", 2L, 2);
    rig.add("a", 3L, 30);
    rig.add("b", 4L, 31);
    rig.advance(12);
    rig.commit(false);
    text.append("# ").append(windows).append(updates ? ", updates" : "");
    text.append(aggregator.canMerge() ? "\n" : ", no merge\n");
    rig.changelog.forEach(this::line);
  }

  private <A> void accumulator(Aggregator<Long, A, ?> aggregator) {
    A accumulator = aggregator.add(aggregator.add(null, 1L), 2L);
    line(aggregator.codec().format(), aggregator.codec().encode(accumulator));
  }

  private void line(String name, byte[] bytes) {
    text.append(name).append(": ").append(HexFormat.of().formatHex(bytes)).append('\n');
  }
}
