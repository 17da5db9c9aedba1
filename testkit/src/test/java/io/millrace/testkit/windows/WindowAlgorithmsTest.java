package io.millrace.testkit.windows;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import io.millrace.testkit.windows.BatchWindows.Event;
import io.millrace.testkit.windows.BatchWindows.Row;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import io.millrace.windowing.internal.Recipe;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The algorithms alone, where a test can make them yield, commit and crash between any two rows.
 */
class WindowAlgorithmsTest {
  private static final int SEEDS = Integer.getInteger("millrace.seeds", 40);
  private static final long END_OF_TIME = 1L << 51;
  private static final Windows HOUR_BY_SECOND = Windows.hopping(ofHours(1), ofSeconds(1));

  @ParameterizedTest
  @EnumSource
  void matchABatchComputationThroughYieldsEvictionAndCrashes(WindowKind kind) {
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        check(kind, new Random(31L * seed + kind.name().hashCode()), seed % 2 == 0, seed % 4 < 2);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError(kind + " failed with seed " + seed, e);
      }
    }
  }

  @Test
  void aRecordTakesOneAddAndAResultAboutOneMergeHoweverManyWindowsOverlap() {
    AtomicLong adds = new AtomicLong();
    AtomicLong merges = new AtomicLong();
    Aggregator<Long, Long, Long> counting =
        Aggregator.of(
            Codec.longs(),
            () -> 0L,
            (sum, value) -> counted(adds, sum + value),
            (sum, more) -> counted(merges, sum + more));
    var rig = new WindowRig<>(Recipe.of(HOUR_BY_SECOND, counting, Codec.longs()), false, 1L << 30);
    for (long second = 0; second < 8000; second++) {
      rig.add("steady", 1L, second * 1000);
      if (second % 1000 == 0) {
        rig.add("once-" + second, 1L, second * 1000);
      }
      rig.advance(second * 1000);
    }
    // The 30,000 empty years between would take for ever if their windows were looked at.
    rig.add("much later", 1L, 1_000_000_000_000_000L);
    rig.advance(END_OF_TIME);
    rig.commit(false);

    assertThat(adds).hasValue(8009);
    assertThat(rig.committed).hasSize(8000 + 3599 + 9 * 3600);
    assertThat(rig.committed.stream().mapToLong(row -> row.value()).sum()).isEqualTo(8009 * 3600);
    assertThat(merges).hasValueLessThan(rig.committed.size());
  }

  @Test
  void updatesTooManyForOneCommitAreFinishedAfterACrash() {
    var rig =
        new WindowRig<>(
            Recipe.<Long, Long>of(HOUR_BY_SECOND, Aggregator.count(), null), true, 1L << 30);
    IntStream.range(0, 12).forEach(key -> rig.add("k" + key, 1L, 0));
    rig.advance(END_OF_TIME);
    rig.commit(false);
    assertThat(rig.committed).hasSizeBetween(1, 6 * 3600);

    rig.shouldYield = () -> true;
    do {
      rig.commit(false);
      rig.crash();
    } while (!advanceAndCommit(rig));

    assertThat(rig.committed).hasSize(12 * 3600);
    assertThat(new HashSet<>(rig.committed).size()).isEqualTo(12 * 3600);
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "COUNT")
  void openWindowsOfOneKeyStayWithinTheCacheAndCloseInPieces(WindowKind kind) {
    int cacheBytes = 200_000;
    Windows windows = kind.pick(new Random(3));
    var recipe = Recipe.<Long, Long>of(windows, Aggregator.count(), Codec.longs());
    for (boolean updates : List.of(false, true)) {
      var tight = new WindowRig<>(recipe, updates, cacheBytes);
      var roomy = new WindowRig<>(recipe, updates, 1L << 30);
      for (var rig : List.of(tight, roomy)) {
        for (int record = 1; record <= 1500; record++) {
          rig.add("k", 1L, record * 20_000L * kind.tickMillis);
          if (record % 50 == 0) {
            rig.commit(true);
          }
        }
      }
      assertThat(roomy.cachedBytes()).isGreaterThan(2L * cacheBytes);
      assertThat(tight.cachedBytes()).isLessThanOrEqualTo(cacheBytes);

      tight.shouldYield = () -> tight.cachedBytes() > cacheBytes;
      while (!tight.advance(END_OF_TIME)) {
        tight.commit(true);
      }
      tight.commit(true);
      advanceAndCommit(roomy);
      assertThat(tight.peakCachedBytes).isLessThan(2L * cacheBytes);
      assertThat(tight.committed).isNotEmpty().isEqualTo(roomy.committed);
    }
  }

  @Test
  void updatesOfSlidingWindowsWithVeryManyRecordsComeInPieces() {
    int records = 50_000;
    int size = 35_000;
    Windows windows = Windows.sliding(ofMillis(size));
    var rig =
        new WindowRig<>(Recipe.<Long, Long>of(windows, Aggregator.count(), null), true, 1L << 30);
    IntStream.range(0, records).forEach(time -> rig.add("k", 1L, time));
    rig.commit(false);
    assertThat(rig.committed.size()).as("two sweeps at most").isLessThanOrEqualTo(2 * 16_384);

    rig.shouldYield = () -> true;
    rig.crash();
    while (!rig.advance(0)) {
      rig.commit(false);
    }
    rig.commit(false);

    assertThat(rig.committed.stream().map(row -> row.end()).distinct().count())
        .isEqualTo(records + size - 1);
    assertThat(rig.committed)
        .allMatch(row -> row.value() == Math.min(records, row.end()) - Math.max(0, row.start()));
  }

  // SLIDING ticks in milliseconds, so its whole run would lie in one segment of waiting records.
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "SLIDING")
  void stateStaysFlatWhileTimeGoesOn(WindowKind kind) {
    for (boolean updates : List.of(false, true)) {
      Windows windows = kind.pick(new Random(3));
      var rig =
          new WindowRig<>(
              Recipe.<Long, Long>of(windows, Aggregator.count(), Codec.longs()), updates, 1L << 30);
      long[] early = new long[3];
      long[] late = new long[3];
      for (long tick = 0; tick < 5000; tick++) {
        // Count windows keep a key for good. Elsewhere keys come and go.
        rig.add("k" + (kind == WindowKind.COUNT ? tick % 3 : tick / 3), 1L, tick * kind.tickMillis);
        rig.advance((tick - 5) * kind.tickMillis);
        if (tick % 25 == 0) {
          rig.commit(true);
          long[] sizes = {rig.changelog.size(), rig.entriesOnDisk(), rig.cachedBytes()};
          long[] peaks = tick < 500 ? early : late;
          Arrays.setAll(peaks, i -> Math.max(peaks[i], sizes[i]));
        }
      }
      for (int i = 0; i < 3; i++) {
        assertThat(late[i]).as("size %d of %s", i, windows).isLessThanOrEqualTo(early[i] * 3 / 2);
      }
    }
  }

  @Test
  void slidingNeverSubtracts() {
    Aggregator<Double, Double, Double> sum =
        Aggregator.<Double, Double>of(Codec.doubles(), () -> 0.0, Double::sum, Double::sum)
            .withRetract((total, value) -> total - value);
    for (Windows lastTwo :
        List.of(
            Windows.sliding(ofMillis(200)),
            Windows.hopping(ofMillis(200), ofMillis(100)),
            Windows.hopping(ofMillis(200), ofMillis(1)),
            Windows.count(2, 1))) {
      var rig = new WindowRig<>(Recipe.of(lastTwo, sum, Codec.doubles()), false, 1L << 30);
      rig.add("k", 0x1p54, 0);
      rig.add("k", 1.0, 100);
      rig.add("k", 1.0, 200);
      rig.advance(300);
      rig.commit(false);

      assertThat(rig.committed).as("%s", lastTwo).last().matches(row -> row.value() == 2.0);
    }
  }

  private static void check(WindowKind kind, Random random, boolean updates, boolean merges) {
    Windows windows = kind.pick(random);
    int disorder = random.nextInt(3) == 0 ? 0 : random.nextInt(40);
    long delay = kind.tickMillis * random.nextInt(35);
    List<Event> events = new ArrayList<>();
    List<Long> watermarks = new ArrayList<>(List.of(Long.MIN_VALUE));
    for (Event event : kind.events(random, 150, disorder, -100 * kind.tickMillis)) {
      long watermark = watermarks.get(events.size());
      if (!BatchWindows.isLate(windows, event.time(), watermark)) {
        events.add(event);
        watermarks.add(Math.max(watermark, event.time() - delay));
      }
    }
    watermarks.set(events.size(), END_OF_TIME);
    var recipe = Recipe.of(windows, WindowKind.gathering(merges), Codec.longs());
    var rig =
        new WindowRig<>(recipe, updates, random.nextBoolean() ? 1L << 30 : random.nextInt(9000));
    int yieldOdds = 1 + random.nextInt(40);
    rig.shouldYield = () -> random.nextInt(yieldOdds) == 0;
    boolean partials = merges && kind != WindowKind.COUNT;

    int read = 0;
    int committedRead = 0;
    int crashesLeft = 12;
    for (int quietRounds = 0; quietRounds < 2; ) {
      boolean finished = rig.advance(watermarks.get(read));
      boolean atEnd = finished && read == events.size();
      quietRounds = atEnd ? quietRounds + 1 : 0;
      if (atEnd || random.nextInt(4) == 0) {
        rig.commit(atEnd || random.nextBoolean());
        committedRead = read;
      } else if (random.nextInt(15) == 0 && crashesLeft-- > 0) {
        rig.crash();
        read = committedRead;
      }
      for (int batch = finished ? random.nextInt(8) : 0;
          batch > 0 && read < events.size();
          batch--) {
        Event event = events.get(read++);
        if (partials && random.nextBoolean()) {
          rig.addAsPartial(event.key(), event.id(), event.time());
        } else {
          rig.add(event.key(), event.id(), event.time());
        }
      }
    }

    List<Row> rows =
        rig.committed.stream()
            .map(row -> new Row(row.key(), row.start(), row.end(), row.value()))
            // Values that arrive in order must be combined in order: a merge need not commute.
            .map(row -> disorder == 0 ? row : row.sorted())
            .toList();
    boolean replaces = updates && kind != WindowKind.COUNT;
    assertThat(BatchWindows.canonical(replaces ? BatchWindows.applied(rows) : rows))
        .as("%s", windows)
        .isEqualTo(BatchWindows.canonical(BatchWindows.rows(windows, events)));
    if (kind != WindowKind.COUNT) {
      assertThat(rig.changelog.keySet())
          .as("only numbers stay")
          .allMatch(k -> k.startsWith("0100"));
      assertThat(rig.entriesOnDisk()).isLessThan(12);
    }
  }

  private static boolean advanceAndCommit(WindowRig<?, ?, ?> rig) {
    boolean finished = rig.advance(END_OF_TIME);
    rig.commit(false);
    return finished;
  }

  private static long counted(AtomicLong calls, long result) {
    calls.incrementAndGet();
    return result;
  }
}
