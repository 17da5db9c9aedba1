package io.millrace.state.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.RocksStorage;
import io.millrace.state.internal.backend.StateBatch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Readers on threads of their own, while RocksDB is written and closed under them. */
class OverlayTest {
  private static final int KEYS = 40;
  private static final int MAP = 1;

  @TempDir Path folder;
  private final AtomicReference<Overlay> current = new AtomicReference<>();
  private final AtomicLong committed = new AtomicLong();
  private final AtomicLong reads = new AtomicLong();

  /** Commit n sets the key n % KEYS to n, so the values of any one commit are KEYS in a row. */
  @Test
  void aReaderSeesOneWholeCommitOrNoneAndNeverAClosedDatabase() throws Exception {
    Random random = new Random(1);
    ExecutorService threads = Executors.newFixedThreadPool(3);
    AtomicBoolean done = new AtomicBoolean();
    try (var storage = new RocksStorage(folder, 8 << 20)) {
      List<Future<?>> readers = new ArrayList<>();
      for (int i = 0; i < 3; i++) {
        readers.add(threads.submit(() -> readUntil(done)));
      }
      for (int life = 0; life < 25 && readers.stream().noneMatch(Future::isDone); life++) {
        try (Backend backend = storage.open(0)) {
          Overlay overlay = new Overlay("op", backend);
          overlay.open(List.of());
          current.set(overlay);
          long enough = reads.get() + 100;
          do {
            commitAndStore(overlay, backend, random);
          } while (reads.get() < enough && readers.stream().noneMatch(Future::isDone));
          overlay.afterWrite(false);
          overlay.close();
          assertThat(overlay.image()).isNull();
        }
      }
      done.set(true);
      for (Future<?> reader : readers) {
        reader.get();
      }
    } finally {
      done.set(true);
      threads.shutdown();
    }
  }

  private void commitAndStore(Overlay overlay, Backend backend, Random random) {
    StateBatch unstored = new StateBatch();
    for (int left = 1 + random.nextInt(KEYS); left > 0; left--) {
      long number = committed.get() + 1;
      int from = unstored.size();
      new Replica("op")
          .replay(Store.changelogKey(MAP, key(number)), Codec.longs().encode(number), unstored);
      overlay.add(overlay.layerOf(unstored, from));
      committed.set(number);
    }
    overlay.beforeWrite();
    backend.write(unstored);
    overlay.afterWrite(random.nextInt(4) == 0);
  }

  private void readUntil(AtomicBoolean done) {
    while (!done.get()) {
      long before = committed.get();
      Image image = current.get() == null ? null : current.get().image();
      try {
        if (image == null) {
          LockSupport.parkNanos(100_000);
        } else {
          check(image, before);
          reads.incrementAndGet();
        }
      } catch (Image.Outdated e) {
        LockSupport.parkNanos(1);
      }
    }
  }

  private static void check(Image image, long before) {
    TreeSet<Long> values = new TreeSet<>();
    ImageCursor scan = image.scan(MAP, Key.EMPTY, null);
    while (scan.next()) {
      assertThat(image.get(MAP, Key.of(scan.key()))).isEqualTo(scan.value());
      values.add(Codec.longs().decode(scan.value()));
    }
    long last = values.isEmpty() ? 0 : values.last();
    assertThat(last).isGreaterThanOrEqualTo(before);
    assertThat(values).hasSize((int) Math.min(last, KEYS)).allMatch(value -> value > last - KEYS);
  }

  private static Key key(long number) {
    return Key.of(Codec.longs().encode(number % KEYS));
  }
}
