package io.millrace.testkit.time;

import static io.millrace.testkit.time.Ticks.counts;
import static io.millrace.testkit.time.Ticks.source;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.config.Config;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.testkit.internal.Fleet;
import io.millrace.testkit.internal.MemoryVenue;
import io.millrace.testkit.internal.VirtualClock;
import io.millrace.windowing.Windows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Closed windows leave the cache, the disk and the changelog. */
class ExpiryTest {
  private static final int ROUNDS = 20;
  private static final int KEYS_PER_ROUND = 40;

  /** What an operator keeps for good: its watermark and a few other numbers. */
  private static final int NUMBERS = 12;

  private static final Config CONFIG = Config.of("test", "memory.invalid:9092");

  private final VirtualClock clock = new VirtualClock(Instant.parse("2100-01-01T00:00:00Z"));
  private final MemoryVenue venue = new MemoryVenue(clock, null);
  private final Fleet fleet = new Fleet(venue, clock, CONFIG, new Random(0), false);

  private record Sizes(
      long cachedBytes, long diskEntries, long changelogBytes, int changelogKeys) {}

  static Stream<Arguments> windowsAndModes() {
    return Stream.of(
            Windows.tumbling(ofSeconds(10)),
            Windows.hopping(ofSeconds(25), ofSeconds(10)),
            Windows.hopping(ofSeconds(20), ofSeconds(1)),
            Windows.sliding(ofSeconds(10)),
            Windows.session(ofSeconds(10)),
            Windows.session(ofSeconds(10)).withMaxLength(ofSeconds(15)))
        .flatMap(
            windows ->
                Stream.of(OutputMode.APPEND, OutputMode.UPDATE)
                    .map(mode -> Arguments.of(windows, mode)));
  }

  @ParameterizedTest
  @MethodSource("windowsAndModes")
  void stateStaysFlatWhileKeysComeAndGoAndIsGoneAtTheEnd(Windows windows, OutputMode mode) {
    Stream.of("in", "out").forEach(name -> venue.createTopic(new TopicSpec(name, 1, Map.of())));
    fleet.start("only", TopologyPlan.of(counts(source(10_000), windows, mode)));
    List<Sizes> sizes = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (int key = 0; key < KEYS_PER_ROUND; key++) {
        byte[] time = Codec.longs().encode(round * 32_768L + 500L * key);
        venue.produce("in", 0, 0, Codec.string().encode(round + "/" + key), time, List.of());
      }
      fleet.settle();
      sizes.add(measure());
    }
    fleet.raiseWatermark(0, Watermarks.TIME_LIMIT);
    Sizes atEnd = measure();
    fleet.abortAll();

    for (ToLongFunction<Sizes> size :
        List.<ToLongFunction<Sizes>>of(
            Sizes::cachedBytes, Sizes::diskEntries, Sizes::changelogBytes)) {
      long early = sizes.subList(0, 5).stream().mapToLong(size).max().orElseThrow();
      assertThat(sizes).allMatch(later -> size.applyAsLong(later) <= early * 3 / 2);
    }
    assertThat(sizes.get(ROUNDS - 1).diskEntries()).isGreaterThan(NUMBERS);
    assertThat(atEnd.diskEntries()).isLessThanOrEqualTo(NUMBERS);
    assertThat(atEnd.changelogKeys()).isLessThanOrEqualTo(NUMBERS);
    assertThat(atEnd.cachedBytes()).isLessThanOrEqualTo(NUMBERS * 150);
  }

  /** The sizes after a checkpoint, and as if the changelog had been compacted. */
  private Sizes measure() {
    clock.advance(Tuning.DEFAULT.checkpointMillis());
    fleet.settle();
    Map<String, Integer> live = new HashMap<>();
    for (LogRecord record : venue.read(new Partition("test-counts-changelog", 0), 0).records()) {
      live.compute(
          HexFormat.of().formatHex(record.key()),
          (key, before) -> record.value() == null ? null : record.value().length);
    }
    return new Sizes(
        fleet.status().cachedBytes(),
        ((MemoryStorage) venue.storage("only", CONFIG)).size(),
        live.values().stream().mapToLong(bytes -> bytes).sum(),
        live.size());
  }
}
