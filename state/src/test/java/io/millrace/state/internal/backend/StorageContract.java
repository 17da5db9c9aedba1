package io.millrace.state.internal.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the engine relies on in local state. Memory and RocksDB both keep it. */
abstract class StorageContract {
  abstract Storage open();

  /** Makes some of a closed task's keys unreadable, but not its first. */
  abstract void damage(int task) throws IOException;

  @Test
  void everyKindOfReadReportsDamageUntilTheTaskIsWiped() throws IOException {
    List<byte[]> keys = IntStream.range(0, 20_000).mapToObj(Codec.ints()::encode).toList();
    StateBatch batch = new StateBatch();
    keys.forEach(key -> batch.put(key, key));
    try (Storage storage = open();
        Backend backend = storage.open(2)) {
      backend.write(batch);
      backend.flush();
    }
    damage(2);

    try (Storage storage = open()) {
      for (Consumer<Backend> read :
          List.<Consumer<Backend>>of(
              backend -> backend.getAll(keys),
              backend -> keys.forEach(backend::get),
              backend -> backend.range(new byte[0], new byte[] {-1}, keys.size()))) {
        try (StagedBackend backend = new StagedBackend(storage.open(2))) {
          assertThat(backend.get(keys.get(0))).isEqualTo(keys.get(0));
          assertThatThrownBy(() -> read.accept(backend))
              .isInstanceOfSatisfying(
                  StorageException.class, e -> assertThat(e.damagedTask()).hasValue(2));
          assertThatThrownBy(backend::rethrowFailedRead).isInstanceOf(StorageException.class);
        }
      }
      storage.wipe(2);
      try (Backend backend = storage.open(2)) {
        backend.write(batch);
        assertThat(backend.getAll(keys)).containsExactlyElementsOf(keys);
      }
    }
  }

  @Test
  void aBackendActsLikeASortedMapAndOutlastsARestart() {
    Random random = new Random(1);
    NavigableMap<byte[], byte[]> model = new TreeMap<>(Arrays::compareUnsigned);
    for (int restart = 0; restart < 3; restart++) {
      try (Storage storage = open();
          Backend backend = storage.open(3)) {
        for (int round = 0; round < 30; round++) {
          check(backend, model, random);
          backend.write(randomBatch(model, random));
        }
        backend.flush();
      }
    }
  }

  @Test
  void stagedBatchesAreReadAtOnceAndOutlastARestartOnlyOnceStored() {
    Random random = new Random(2);
    byte[] position = {-1, -1};
    NavigableMap<byte[], byte[]> durable = new TreeMap<>(Arrays::compareUnsigned);
    byte[] durablePosition = null;
    for (int restart = 0; restart < 12; restart++) {
      NavigableMap<byte[], byte[]> model = new TreeMap<>(durable);
      try (Storage storage = open();
          StagedBackend backend = new StagedBackend(storage.open(3))) {
        for (byte round = 0; round < 20; round++) {
          assertThat(backend.get(position)).isEqualTo(durablePosition);
          check(backend, model, random);
          StateBatch batch = randomWrites(model, random);
          if (random.nextInt(40) == 0) {
            // Large enough for a table file of its own.
            batch.put(new byte[] {-1, -1, -1}, new byte[5 << 20]);
          }
          batch.putLast(position, new byte[] {round});
          int choice = random.nextInt(8);
          if (choice == 0) {
            backend.write(batch);
          } else {
            backend.stage(batch);
            assertThat(backend.stagedBytes()).isPositive();
          }
          if (choice < 2) {
            backend.flush();
            assertThat(backend.stagedBytes()).isZero();
            durable = new TreeMap<>(model);
            durablePosition = new byte[] {round};
          }
        }
      }
    }
  }

  @Test
  void aStagedRangeDeleteCoversEarlierBatchesOnceStored() {
    StateBatch dropping = new StateBatch();
    dropping.deleteRange(new byte[] {0}, new byte[] {2});
    try (Storage storage = open();
        StagedBackend backend = new StagedBackend(storage.open(0))) {
      backend.stage(oneEntry());
      backend.stage(dropping);
      backend.flush();

      assertThat(backend.get(new byte[] {1})).isNull();
    }
  }

  @Test
  void largeAndSmallBatchesApplyInTheirOrder() {
    byte[] kept = {1};
    byte[] deleted = {2};
    byte[] replaced = {3};
    StateBatch before = new StateBatch();
    Stream.of(kept, deleted, replaced).forEach(key -> before.put(key, new byte[1]));
    StateBatch large = new StateBatch();
    large.put(deleted, null);
    large.put(replaced, new byte[2]);
    large.put(replaced, new byte[8 << 20]);
    StateBatch after = new StateBatch();
    after.put(replaced, new byte[3]);

    try (Storage storage = open();
        Backend backend = storage.open(0)) {
      for (StateBatch batch : List.of(before, large, large)) {
        backend.write(batch);
      }
      assertThat(backend.range(kept, new byte[] {4}, 9))
          .extracting(entry -> entry.value().length)
          .containsExactly(1, 8 << 20);
      backend.write(after);
      assertThat(backend.get(replaced)).hasSize(3);
    }
  }

  @Test
  void aBatchOfManyMegabytesWithLongKeysAndValuesIsWrittenWhole() {
    StateBatch batch = new StateBatch();
    IntStream.range(0, 200)
        .forEach(
            number ->
                batch.put(
                    Arrays.copyOf(new byte[] {(byte) number}, 300), new byte[20_000 + number]));
    try (Storage storage = open();
        Backend backend = storage.open(0)) {
      backend.write(batch);

      List<Backend.Entry> read = new ArrayList<>();
      backend.forEachRun(
          new byte[0],
          new byte[] {-1},
          1000,
          run -> {
            assertThat(run).as("a megabyte at a time").hasSizeLessThan(55);
            read.addAll(run);
          });
      assertThat(read)
          .extracting(entry -> entry.value().length - 20_000)
          .isEqualTo(IntStream.range(0, 200).boxed().toList());
    }
  }

  @Test
  void manyRangesShortAndLongAreDeletedExactly() {
    StateBatch puts = new StateBatch();
    StateBatch deletes = new StateBatch();
    for (int range = 0; range < 120; range++) {
      for (int key = 0; key <= range; key++) {
        puts.put(new byte[] {(byte) range, 0, (byte) key}, new byte[0]);
      }
      puts.put(new byte[] {(byte) range, 1}, new byte[] {(byte) range});
      deletes.deleteRange(new byte[] {(byte) range, 0}, new byte[] {(byte) range, 1});
    }
    try (Storage storage = open();
        Backend backend = storage.open(0)) {
      backend.write(puts);
      backend.write(deletes);

      assertThat(backend.range(new byte[0], new byte[] {-1}, 1000))
          .extracting(entry -> (int) entry.value()[0])
          .isEqualTo(IntStream.range(0, 120).boxed().toList());
    }
  }

  @Test
  void aTaskIsOpenForOneWorkerAtATimeAndIsNotWipedMeanwhile() {
    try (Storage storage = open()) {
      try (Backend backend = storage.open(1)) {
        backend.write(oneEntry());
        storage.wipe(1);

        assertThat(storage.open(1)).isNull();
        assertThat(storage.tasks()).containsExactly(1);
      }
      storage.wipe(1);

      assertThat(storage.tasks()).isEmpty();
      try (Backend backend = storage.open(1)) {
        assertThat(backend.get(new byte[] {1})).isNull();
      }
    }
  }

  @Test
  void theIdOutlastsARestart() {
    String id;
    try (Storage storage = open()) {
      id = storage.id();
    }
    try (Storage storage = open()) {
      assertThat(storage.id()).isEqualTo(id);
    }
  }

  static StateBatch oneEntry() {
    StateBatch batch = new StateBatch();
    batch.put(new byte[] {1}, new byte[] {2});
    return batch;
  }

  private static StateBatch randomWrites(NavigableMap<byte[], byte[]> model, Random random) {
    StateBatch batch = new StateBatch();
    for (int left = random.nextInt(200); left > 0; left--) {
      byte[] key = bytes(random);
      byte[] value = random.nextInt(4) == 0 ? null : bytes(random);
      batch.put(key, value);
      model.compute(key, (unused, old) -> value);
    }
    return batch;
  }

  private static StateBatch randomBatch(NavigableMap<byte[], byte[]> model, Random random) {
    StateBatch batch = randomWrites(model, random);
    if (random.nextInt(4) == 0) {
      byte[] from = bytes(random);
      byte[] to = ByteWriter.concat(from, new byte[] {-1});
      batch.deleteRange(from, to);
      model.subMap(from, to).clear();
      batch.putLast(from, to);
      model.put(from, to);
    }
    return batch;
  }

  private static void check(Backend backend, NavigableMap<byte[], byte[]> model, Random random) {
    List<byte[]> keys = Stream.generate(() -> bytes(random)).limit(20).toList();
    assertThat(backend.getAll(keys))
        .containsExactlyElementsOf(keys.stream().map(model::get).toList());
    assertThat(backend.get(keys.get(0))).isEqualTo(model.get(keys.get(0)));
    int limit = 1 + random.nextInt(50);
    List<Map.Entry<byte[], byte[]>> expected =
        model.tailMap(keys.get(1)).entrySet().stream()
            .filter(entry -> Arrays.compareUnsigned(entry.getKey(), keys.get(2)) < 0)
            .limit(limit)
            .toList();
    List<Backend.Entry> found = backend.range(keys.get(1), keys.get(2), limit);
    assertThat(found)
        .extracting(Backend.Entry::key)
        .containsExactlyElementsOf(expected.stream().map(Map.Entry::getKey).toList());
    assertThat(found)
        .extracting(Backend.Entry::value)
        .containsExactlyElementsOf(expected.stream().map(Map.Entry::getValue).toList());
  }

  /** Few different bytes, so that keys repeat and are prefixes of each other. */
  private static byte[] bytes(Random random) {
    byte[] bytes = new byte[random.nextInt(11)];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(5) == 0 ? 0xFE : 0);
    }
    return bytes;
  }
}
