package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.MemoryStorage;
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
