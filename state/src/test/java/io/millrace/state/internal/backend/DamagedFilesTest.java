package io.millrace.state.internal.backend;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code -Ddamages=5000} tries more places. */
class DamagedFilesTest {
  private static final int KEYS = 1500;
  private static final int WRITES = 3;
  private static final byte[] POSITION = {-1};
  private static final List<byte[]> ALL =
      IntStream.range(0, KEYS).mapToObj(Codec.ints()::encode).toList();

  @TempDir Path folder;

  @Test
  void whereverAFileIsDamagedEachReadIsRightOrReportsIt() throws IOException {
    Map<Path, byte[]> intact = filled();
    List<Path> files = List.copyOf(intact.keySet());
    List<Path> tables = files.stream().filter(file -> file.toString().endsWith(".sst")).toList();
    int damages = Integer.getInteger("damages", 120);
    int reported = 0;
    for (int seed = 0; seed < damages; seed++) {
      Random random = new Random(seed * 7919L);
      // A new one each time, or its block cache would hide the damage.
      try (Storage storage = new RocksStorage(folder, 0)) {
        storage.wipe(0);
        Files.createDirectories(folder.resolve("task-0"));
        for (Path file : files) {
          Files.write(file, intact.get(file));
        }
        List<Path> among = seed % 2 == 0 ? tables : files;
        Path victim = among.get(random.nextInt(among.size()));
        damage(victim, random);
        reported += readsReportDamage(storage, "seed " + seed + ", " + victim) ? 1 : 0;
      }
    }
    assertThat(reported).isGreaterThan(damages / 2);
  }

  /** Each write changes some keys and deletes others, so a lost one would show older values. */
  private Map<Path, byte[]> filled() throws IOException {
    try (Storage storage = new RocksStorage(folder, 0);
        Backend backend = storage.open(0)) {
      for (int write = 1; write <= WRITES; write++) {
        StateBatch batch = new StateBatch();
        for (int key = 0; key < KEYS; key += write) {
          batch.put(ALL.get(key), valueAfter(write, key));
        }
        if (write == 2) {
          // Large enough to be ingested as a file.
          batch.put(new byte[] {-2}, new byte[4 << 20]);
        }
        batch.putLast(POSITION, new byte[] {(byte) write});
        backend.write(batch);
        if (write != 2) {
          backend.flush();
        }
      }
    }
    Map<Path, byte[]> contents = new TreeMap<>();
    try (Stream<Path> files = Files.list(folder.resolve("task-0"))) {
      for (Path file : files.toList()) {
        contents.put(file, Files.readAllBytes(file));
      }
    }
    return contents;
  }

  private static byte[] valueAfter(int writes, int key) {
    int last = writes;
    while (last > 0 && key % last != 0) {
      last--;
    }
    return last == 0 || (key + last) % 7 == 0 ? null : Codec.ints().encode(last * KEYS + key);
  }

  private static void damage(Path file, Random random) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int kind = random.nextInt(12);
    if (kind == 0 || bytes.length == 0) {
      Files.delete(file);
      return;
    }
    // Filters, indexes and the footer lie at the end.
    int span = random.nextBoolean() ? bytes.length : random.nextBoolean() ? 3000 : 60;
    int at = bytes.length - 1 - random.nextInt(Math.min(span, bytes.length));
    switch (kind) {
      case 1 -> bytes = Arrays.copyOf(bytes, at);
      case 2 -> Arrays.fill(bytes, at, Math.min(bytes.length, at + 512), (byte) 0);
      default -> bytes[at] ^= (byte) (1 << random.nextInt(8));
    }
    Files.write(file, bytes);
  }

  /**
   * RocksDB takes a manifest that ends early for a crash, and opens as of an earlier write. That is
   * right too: the stored position is then the earlier one, and the changelog supplies the rest.
   */
  private static boolean readsReportDamage(Storage storage, String where) {
    boolean[] reported = {false};
    Consumer<Runnable> attempt =
        read -> {
          try {
            read.run();
          } catch (StorageException e) {
            assertThat(e.damagedTask()).as("%s: %s", where, e).hasValue(0);
            reported[0] = true;
          }
        };
    attempt.accept(
        () -> {
          try (Backend backend = storage.open(0)) {
            int position = Objects.requireNonNullElse(backend.get(POSITION), new byte[1])[0];
            assertThat(position == WRITES || where.contains("MANIFEST")).as(where).isTrue();
            Consumer<List<byte[]>> check =
                values ->
                    assertThat(IntStream.rangeClosed(position, WRITES))
                        .as(where)
                        .anyMatch(writes -> areAsAfter(writes, values));
            attempt.accept(() -> check.accept(backend.getAll(ALL)));
            attempt.accept(() -> check.accept(ALL.stream().map(backend::get).toList()));
            attempt.accept(() -> check.accept(scanned(backend)));
          }
        });
    return reported[0];
  }

  private static boolean areAsAfter(int writes, List<byte[]> values) {
    return IntStream.range(0, KEYS)
        .allMatch(key -> Arrays.equals(values.get(key), valueAfter(writes, key)));
  }

  private static List<byte[]> scanned(Backend backend) {
    byte[][] values = new byte[KEYS][];
    for (Backend.Entry entry : backend.range(new byte[0], new byte[] {1}, KEYS)) {
      values[Codec.ints().decode(entry.key())] = entry.value();
    }
    return Arrays.asList(values);
  }
}
