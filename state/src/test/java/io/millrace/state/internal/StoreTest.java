package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StateBatch;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class StoreTest {
  private static final HexFormat HEX = HexFormat.of();

  private final Machine machine = new Machine(100_000);

  @Test
  void aKeyChangedAThousandTimesInOneCommitIsLoggedOnce() {
    StateMap<Long> map = machine.store.map(1, Codec.longs());
    LongStream.range(0, 1000).forEach(value -> map.put(key(1), value));
    map.put(key(2), 0L);
    map.delete(key(2));
    machine.commit();

    assertThat(machine.changelog)
        .singleElement()
        .satisfies(record -> assertThat(Codec.longs().decode(record.value())).isEqualTo(999));
  }

  @Test
  void aKeyDeletedInTheCacheButStillOnDiskIsAbsentFromAScan() {
    StateMap<Long> before = machine.store.map(1, Codec.longs());
    IntStream.range(0, 1000).forEach(number -> before.put(key(number), 1L));
    machine.checkpoint();
    machine.restartOn(machine.disk);
    StateMap<Long> map = machine.store.map(1, Codec.longs());

    map.delete(key(0));
    StateCursor<Long> cursor = map.scan(Key.EMPTY, null);

    assertThat(map.isWhole()).isFalse();
    assertThat(cursor.next()).isTrue();
    assertThat(cursor.key()).isEqualTo(key(1));
  }

  @Test
  void valuesThatGrowBetweenSealsAreCountedAsTheyGrow() {
    StateMap<String> map = machine.store.map(1, Codec.string());
    for (int change = 0; change < 10_000; change++) {
      map.put(key(change % 100), "x".repeat(100 * (1 + change / 100)));
    }

    assertThat(machine.cache.bytes()).isBetween(100 * 10_000L, 3 * 100 * 10_000L);
  }

  @Test
  void readingFarMoreThanTheBudgetInOneGoDoesNotFillTheCache() {
    StateMap<Long> before = machine.store.map(1, Codec.longs());
    IntStream.range(0, 10_000).forEach(number -> before.put(key(number), (long) number));
    machine.checkpoint();
    machine.restartOn(machine.disk);
    StateMap<Long> map = machine.store.map(1, Codec.longs());

    IntStream.range(0, 10_000)
        .forEach(number -> assertThat(map.read(key(number))).isEqualTo(number));

    assertThat(machine.cache.bytes()).isLessThan(101_000);
  }

  @Test
  void stateFarLargerThanTheBudgetKeepsTheCacheWithinIt() {
    StateMap<Long> map = machine.store.map(1, Codec.longs());
    for (int number = 0; number < 50_000; number++) {
      map.put(key(number), (long) number);
      if (machine.cache.needsCheckpoint()) {
        machine.checkpoint();
      }
      machine.cache.trim();
      assertThat(machine.cache.isOverBudget()).isFalse();
    }
    assertThat(map.get(key(7))).isEqualTo(7);
  }

  @Test
  void aSegmentThatIsOverwrittenForEverKeepsItsChangelogSmall() {
    Segments<Long> segments = machine.store.segments(1, Codec.longs());
    for (int commit = 0; commit < 20_000; commit++) {
      segments.open(0).put(key(commit % 10), (long) commit);
      machine.commit();
    }
    machine.compact(true);
    machine.restartOn(new MemoryStorage("empty"));

    assertThat(machine.changelog).hasSizeLessThan(600);
    assertThat(machine.store.segments(1, Codec.longs()).find(0).get(key(3))).isEqualTo(19_993);
  }

  @Test
  void aDroppedSegmentLeavesTheCacheTheDiskAndTheChangelogWithAFewTombstones() {
    Segments<Long> segments = machine.store.segments(1, Codec.longs());
    IntStream.range(0, 50_000).forEach(number -> segments.open(5).put(key(number), 1L));
    machine.checkpoint();
    int logged = machine.changelog.size();

    segments.dropBefore(6);
    machine.checkpoint();

    assertThat(machine.changelog.size() - logged).isLessThan(10);
    machine.compact(true);
    assertThat(machine.changelog).as("only the serial counter").hasSize(1);
    assertThat(machine.disk.size()).as("that and the position").isEqualTo(2);
    assertThat(machine.cache.bytes()).isLessThan(200);
  }

  /**
   * These bytes are stored data: if this fails, add a new kind or version instead of changing it.
   */
  @Test
  void theChangelogAndTheBackendKeepTheirFormat() {
    Key ab = Key.of("ab".getBytes(UTF_8));
    machine.store.map(1, Codec.ints()).put(ab, 7);
    Segments<Integer> segments = machine.store.segments(2, Codec.ints());
    segments.open(-1).put(ab, 8);
    machine.store.timers(3).add(1, ab);
    machine.checkpoint();
    List<String> stored =
        machine.disk.copy().open(0).range(new byte[0], new byte[] {-1}, 99).stream()
            .map(entry -> show(entry.key(), entry.value()))
            .toList();
    segments.drop(-1);
    machine.commit();

    assertThat(machine.changelog.stream().map(record -> show(record.key(), record.value())))
        .containsExactly(
            "010073657269616c2d32=0000000000000001",
            "01016162=00000007",
            "02020000=0601000109010361620500000008",
            "010380000000000000016162=01",
            "02020000=null",
            "03020001=null");
    assertThat(stored)
        .containsExactly(
            "036f70010073657269616c2d32=0000000000000001",
            "036f7001016162=00000007",
            "036f70010380000000000000016162=01",
            "036f700202006162=00000008",
            "036f70030200=0100010901",
            "036f7004=0106746f706963040001",
            "036f7005027fffffffffffffff=0000000000000000");
  }

  @Test
  void segmentsBeyondTheBudgetLeaveTheHeapAndComeBackInOrder() {
    Segments<Long> segments = machine.store.segments(1, Codec.longs());
    for (long step = 0; step < 10_000; step++) {
      long id = step * 7919 % 10_000;
      segments.open(3 * id).put(key(1), id);
      stayWithinBudget();
    }
    machine.commit();
    machine.restartOn(new MemoryStorage("empty"));
    segments = machine.store.segments(1, Codec.longs());
    assertThat(machine.cache.bytes()).isLessThan(1000);

    for (long id = 0; id < 10_000; id++) {
      assertThat(segments.first()).isEqualTo(3 * id);
      assertThat(segments.find(3 * id).get(key(1))).isEqualTo(id);
      segments.drop(3 * id);
      stayWithinBudget();
    }
    machine.checkpoint();
    assertThat(segments.first()).isEqualTo(Segments.NONE);
    assertThat(machine.disk.size()).as("the serial counter and the position").isEqualTo(2);
    machine.restartOn(new MemoryStorage("empty"));
    assertThat(machine.disk.size()).as("also after a replay").isEqualTo(2);
  }

  @Test
  void aSegmentIsChargedForMoreThanItsEntries() {
    Segments<Long> segments = machine.store.segments(1, Codec.longs());
    LongStream.range(0, 100).forEach(id -> segments.open(id).put(key(1), id));

    assertThat(machine.cache.bytes()).isGreaterThan(100 * 800);
  }

  @Test
  void timersAreChargedLeaveTheHeapAndComeBackInOrder() {
    Timers timers = machine.store.timers(1);
    IntStream.range(0, 500).forEach(time -> timers.add(time, key(time)));
    assertThat(machine.cache.bytes()).as("before any seal").isGreaterThan(500 * 100);
    IntStream.range(500, 20_000).forEach(time -> timers.add(time, key(time)));
    machine.cache.trim();
    stayWithinBudget();

    for (int time = 0; time < 20_000; time++) {
      assertThat(timers.poll(time)).isEqualTo(new Timers.Timer(time, key(time)));
      stayWithinBudget();
    }
  }

  @Test
  void readsThatCannotYieldAddLittleToAFullCache() {
    Segments<Long> before = machine.store.segments(1, Codec.longs());
    StateMap<byte[]> large = machine.store.map(2, Codec.bytes());
    List<Key> keys = IntStream.range(0, 100).mapToObj(StoreTest::key).toList();
    keys.forEach(key -> large.put(key, new byte[200_000]));
    LongStream.range(0, 1000)
        .forEach(id -> keys.subList(0, 10).forEach(key -> before.open(id).put(key, id)));
    machine.commit();
    machine.restartOn(machine.disk);

    Segments<Long> segments = machine.store.segments(1, Codec.longs());
    segments.forEachIn(0, 1000, id -> assertThat(segments.get(id, key(3))).isEqualTo(id));
    assertThat(machine.cache.bytes()).isLessThan(110_000);

    machine.cache.trim();
    machine.store.map(2, Codec.bytes()).prefetch(keys);
    assertThat(machine.cache.bytes()).isLessThan(5_000_000);
  }

  @Test
  void aCheckpointStoresOnlyWhatChanged() {
    Machine roomy = new Machine(100_000_000);
    Segments<Long> segments = roomy.store.segments(1, Codec.longs());
    LongStream.range(0, 1000).forEach(id -> segments.open(id).put(key(1), id));
    roomy.checkpoint();
    int logged = roomy.changelog.size();

    segments.open(500).put(key(1), 0L);
    roomy.commit();
    StateBatch batch = new StateBatch();
    roomy.store.checkpoint(batch);

    assertThat(roomy.changelog).hasSize(logged + 1);
    assertThat(batch.size()).as("the entry and its header").isEqualTo(2);
  }

  @Test
  void localStateWithoutADirectoryAndTombstonesWithoutANumberStillOpen() {
    MemoryStorage disk = new MemoryStorage("earlier");
    StateBatch batch = new StateBatch();
    for (String entry :
        List.of(
            "036f700202006162=00000008",
            "036f70030200=0100010901",
            "036f700202016162=00000009",
            "036f70030201=0400010901",
            "036f7004=0106746f7069630400")) {
      batch.put(HEX.parseHex(entry.split("=", -1)[0]), HEX.parseHex(entry.split("=", -1)[1]));
    }
    disk.open(0).write(batch);
    machine.restartOn(disk);
    assertThat(machine.store.segments(2, Codec.ints()).first()).isEqualTo(-1);

    machine.changelog.add(new Machine.Logged(4, HEX.parseHex("030200"), null));
    machine.restartOn(disk);
    Segments<Integer> segments = machine.store.segments(2, Codec.ints());

    assertThat(segments.find(-1)).isNull();
    assertThat(segments.first()).isEqualTo(2);
    assertThat(segments.find(2).get(Key.of("ab".getBytes(UTF_8)))).isEqualTo(9);
  }

  private void stayWithinBudget() {
    if (machine.cache.needsCheckpoint() || machine.cache.isOverBudget()) {
      machine.checkpoint();
    }
    machine.cache.trim();
    assertThat(machine.cache.isOverBudget()).isFalse();
  }

  @Test
  void storedBytesThatTheCodecCannotReadNameTheOperator() {
    machine.store.map(1, Codec.ints()).put(key(1), 1);
    machine.commit();
    machine.restartOn(machine.disk);

    assertThatThrownBy(() -> machine.store.map(1, Codec.longs()))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("'op' cannot be decoded as long");
  }

  private static String show(byte[] key, byte[] value) {
    return HEX.formatHex(key) + "=" + (value == null ? "null" : HEX.formatHex(value));
  }

  private static Key key(int number) {
    return Key.of(Codec.ints().encode(number));
  }
}
