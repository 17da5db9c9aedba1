package io.millrace.testkit.windows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StateBatch;
import io.millrace.windowing.Windows;
import io.millrace.windowing.internal.KeyWork;
import io.millrace.windowing.internal.Recipe;
import io.millrace.windowing.internal.Windower;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;

/** One task's window algorithm on a real store, with commits, eviction and crashes by hand. */
final class WindowRig<V, A, R> {
  record Emitted<R>(String key, long start, long end, R value) {}

  /** The committed changelog, compacted, by hexadecimal key. */
  final NavigableMap<String, byte[]> changelog = new TreeMap<>();

  final List<Emitted<R>> committed = new ArrayList<>();
  BooleanSupplier shouldYield = () -> false;
  long peakCachedBytes;

  private final Recipe<V, A, R> recipe;
  private final boolean updates;
  private final long cacheBytes;
  private final List<Emitted<R>> uncommitted = new ArrayList<>();
  private MemoryStorage disk;
  private Cache cache;
  private Backend backend;
  private Store store;
  private Windower<V, A> windower;
  private long closedUpTo;
  private long outputWatermark;
  private long committedWatermark = Long.MIN_VALUE;

  WindowRig(Recipe<V, A, R> recipe, boolean updates, long cacheBytes) {
    this.recipe = recipe;
    this.updates = updates;
    this.cacheBytes = cacheBytes;
    crash();
  }

  void add(String key, V value, long time) {
    windower.add(Key.of(key.getBytes(UTF_8)), value, time);
  }

  void addAsPartial(String key, V value, long time) {
    windower.merge(Key.of(key.getBytes(UTF_8)), recipe.aggregator().add(null, value), time);
  }

  boolean advance(long watermark) {
    boolean finished = windower.advance(watermark);
    closedUpTo = finished ? watermark : closedUpTo;
    outputWatermark = Math.max(outputWatermark, Math.min(closedUpTo, windower.earliestUnsent()));
    peakCachedBytes = Math.max(peakCachedBytes, cache.bytes());
    cache.trim();
    return finished;
  }

  void commit(boolean withCheckpoint) {
    windower.flush();
    store.seal(
        (key, value) -> changelog.compute(HexFormat.of().formatHex(key), (hex, old) -> value));
    cache.sealed();
    committed.addAll(uncommitted);
    uncommitted.clear();
    committedWatermark = outputWatermark;
    if (withCheckpoint) {
      StateBatch batch = new StateBatch();
      store.checkpoint(batch);
      cache.checkpointTaken();
      backend.write(batch);
      cache.checkpointWritten();
      cache.trim();
    }
  }

  /** Loses all but the changelog and the committed output. */
  void crash() {
    uncommitted.clear();
    closedUpTo = Long.MIN_VALUE;
    outputWatermark = committedWatermark;
    disk = new MemoryStorage("rig");
    backend = disk.open(0);
    StateBatch batch = new StateBatch();
    Replica replica = new Replica("windows");
    changelog.forEach((key, value) -> replica.replay(HexFormat.of().parseHex(key), value, batch));
    backend.write(batch);
    cache = new Cache(cacheBytes);
    store = new Store("windows", backend, cache);
    windower =
        recipe.open(store, updates, () -> shouldYield.getAsBoolean(), this::take, KeyWork.PLAIN);
  }

  long entriesOnDisk() {
    return disk.size();
  }

  long cachedBytes() {
    return cache.bytes();
  }

  private void take(Key key, long start, long end, A accumulator) {
    if (end - 1 < outputWatermark && !(recipe.windows() instanceof Windows.Count)) {
      throw new AssertionError(
          "a window that ends at " + end + " breaks the watermark " + outputWatermark);
    }
    R value = accumulator == null ? null : recipe.aggregator().finish(accumulator);
    uncommitted.add(new Emitted<>(new String(key.bytes(), UTF_8), start, end, value));
  }
}
