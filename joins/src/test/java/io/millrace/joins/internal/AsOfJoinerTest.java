package io.millrace.joins.internal;

import static io.millrace.joins.internal.Disk.key;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class AsOfJoinerTest {
  private final Map<Long, String> results = new TreeMap<>();

  @Test
  void givesTheRowOfEachEventsTimeUnderDisorderYieldsAndCrashes() {
    for (int seed = 0; seed < 100; seed++) {
      Random random = new Random(seed);
      Disk disk = new Disk(random.nextBoolean() ? 0 : 1 << 20);
      BooleanSupplier shouldYield = random::nextBoolean;
      AsOfJoiner<Long, String> join = open(disk, 0, shouldYield);
      List<TreeMap<Long, String>> versions = List.of(new TreeMap<>(), new TreeMap<>());
      Map<Long, Supplier<String>> expected = new TreeMap<>();
      results.clear();
      long streamClock = 0;
      long tableClock = 0;
      int tableShare = 2 + random.nextInt(7);
      for (long id = 0; id < 200; id++) {
        int number = random.nextInt(2);
        TreeMap<Long, String> ofKey = versions.get(number);
        if (random.nextInt(10) < tableShare) {
          tableClock += random.nextInt(4);
          long time = tableClock + random.nextInt(20);
          String row = random.nextInt(4) == 0 ? null : "v" + id;
          ofKey.put(time, row);
          join.update(key("k" + number), time, row);
        } else {
          streamClock += random.nextInt(4);
          long time = streamClock + random.nextInt(20);
          expected.put(
              id, () -> ofKey.floorKey(time) == null ? null : ofKey.floorEntry(time).getValue());
          join.addEvent(key("k" + number), time, id);
        }
        if (random.nextInt(3) == 0) {
          join.advance(streamClock, tableClock);
        }
        if (random.nextInt(20) == 0) {
          disk.commit();
          disk.restore();
          join = open(disk, tableClock, shouldYield);
        }
      }
      while (!join.advance(streamClock, 1_000_000)) {
        disk.commit();
      }

      Map<Long, String> rows = new TreeMap<>();
      expected.forEach((id, row) -> rows.put(id, row.get()));
      assertThat(results).as("seed %d", seed).isEqualTo(rows);
    }
  }

  @Test
  void keepsOnlyTheVersionsThatAnEventMayStillNeed() {
    Disk disk = new Disk(1 << 20);
    AsOfJoiner<Long, String> join = open(disk, 0, () -> false);
    for (long time = 0; time < 100; time++) {
      join.update(key("kept"), time, "v" + time);
    }
    join.update(key("gone"), 5, "v");
    join.update(key("gone"), 6, null);

    join.advance(98, 1_000);
    disk.commit();
    assertThat(disk.records()).as("two newest, one older, and two timers").hasSize(5);

    join.advance(6 + Owner.DELETES_KEPT_MILLIS, 1_000);
    disk.commit();
    assertThat(disk.records()).hasSize(1);
  }

  private AsOfJoiner<Long, String> open(
      Disk disk, long tableWatermark, BooleanSupplier shouldYield) {
    return new AsOfJoiner<>(
        disk.store,
        Codec.longs(),
        Codec.string(),
        tableWatermark,
        shouldYield,
        (key, event, row) -> {
          assertThat(results).doesNotContainKey(event);
          results.put(event, row);
        });
  }
}
