package io.millrace.testkit.windows;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.query.WindowView;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the open windows that a query gives to a plain count of the records in each. */
class WindowQueriesTest {
  private static final long GAP = 40;

  private record Event(String key, long time) {}

  @ParameterizedTest
  @CsvSource({"100,100", "100,20", "100,30", "100,3", "0,0"})
  void openWindowsHoldTheirRecordsSoFar(long size, long slide) {
    for (OutputMode mode : OutputMode.values()) {
      check(size, slide, mode, true);
    }
    if (size > 0) {
      check(size, slide, OutputMode.APPEND, false);
    }
  }

  /** A size of zero stands for sessions. */
  private static void check(long size, long slide, OutputMode mode, boolean merges) {
    Aggregator<String, Long, Long> count =
        Aggregator.of(Codec.longs(), () -> 0L, (n, value) -> n + 1);
    var topology = Topology.builder();
    topology.stream(
            Source.kafka("in", Codec.string(), Codec.string()).eventTime(Duration.ofDays(1)))
        .window(
            size == 0
                ? Windows.session(Duration.ofMillis(GAP))
                : Windows.hopping(Duration.ofMillis(size), Duration.ofMillis(slide)))
        .aggregate("w", merges ? count.withMerge(Long::sum) : count)
        .toStream(mode);
    Random random = new Random(31 * slide + mode.name().hashCode());
    List<Event> events = new ArrayList<>();
    try (var driver = TestDriver.of(topology.allowQueries("w").build())) {
      WindowView<String, Long> windows = driver.windows("w");
      long watermark = 1000;
      int seen = 0;
      for (int round = 0; round < 15; round++) {
        for (int i = 0; i < 8; i++) {
          Event event = new Event("k" + random.nextInt(3), watermark + random.nextInt(400));
          events.add(event);
          driver.input("in").send(event.key(), "", Instant.ofEpochMilli(event.time()));
        }
        watermark += random.nextInt(120);
        driver.advanceWatermark(Instant.ofEpochMilli(watermark));
        if (round % 5 == 4) {
          driver.restart();
        }
        for (String key : List.of("k0", "k1", "k2")) {
          long[] times =
              events.stream()
                  .filter(event -> event.key().equals(key))
                  .mapToLong(Event::time)
                  .sorted()
                  .toArray();
          long from = watermark + random.nextInt(-200, 200);
          long to = from + 1 + random.nextInt(400);
          long endAfter = Math.max(from, watermark);
          List<WindowResult<Long>> expected =
              (size == 0 ? sessions(times) : hops(times, size, slide))
                  .stream()
                      .filter(
                          w -> w.end().toEpochMilli() > endAfter && w.start().toEpochMilli() < to)
                      .toList();
          assertThat(windows.get(key, Instant.ofEpochMilli(from), Instant.ofEpochMilli(to)))
              .as("%s in %s, round %d, from %d to %d", key, mode, round, from, to)
              .isEqualTo(expected);
          seen += expected.size();
        }
      }
      assertThat(seen).isGreaterThan(20);
      driver.closeTime();
      assertThat(windows.get("k0", Instant.MIN, Instant.MAX)).isEmpty();
    }
  }

  private static List<WindowResult<Long>> hops(long[] times, long size, long slide) {
    return LongStream.iterate(0, start -> start < 4000, start -> start + slide)
        .mapToObj(
            start ->
                result(
                    start,
                    start + size,
                    Arrays.stream(times)
                        .filter(time -> time >= start && time < start + size)
                        .count()))
        .filter(window -> window.value() > 0)
        .toList();
  }

  private static List<WindowResult<Long>> sessions(long[] times) {
    List<WindowResult<Long>> sessions = new ArrayList<>();
    int first = 0;
    for (int i = 0; i < times.length; i++) {
      if (i + 1 == times.length || times[i + 1] >= times[i] + GAP) {
        sessions.add(result(times[first], times[i] + GAP, i + 1 - first));
        first = i + 1;
      }
    }
    return sessions;
  }

  private static WindowResult<Long> result(long start, long end, long count) {
    return new WindowResult<>(Instant.ofEpochMilli(start), Instant.ofEpochMilli(end), count);
  }
}
