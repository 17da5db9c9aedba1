package io.millrace.joins.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.internal.Cache;
import io.millrace.state.internal.Key;
import io.millrace.state.internal.Replica;
import io.millrace.state.internal.Store;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.StateBatch;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One operator's store, with a changelog, checkpoints, eviction and crashes on request. */
final class Disk {
  private final long cacheBytes;
  private final Map<Key, byte[]> compactedLog = new LinkedHashMap<>();
  private Backend backend;
  private Cache cache;
  Store store;
  long loggedBytes;

  Disk(long cacheBytes) {
    this.cacheBytes = cacheBytes;
    restore();
  }

  void commit() {
    store.seal(
        (key, value) -> {
          compactedLog.remove(Key.of(key));
          if (value != null) {
            compactedLog.put(Key.of(key), value);
            loggedBytes += value.length;
          }
        });
    cache.sealed();
    StateBatch batch = new StateBatch();
    store.checkpoint(batch);
    cache.checkpointTaken();
    backend.write(batch);
    cache.checkpointWritten();
    cache.trim();
  }

  /** Starts again on an empty disk, from what the changelog holds. */
  void restore() {
    backend = new MemoryStorage("disk").open(0);
    Replica replica = new Replica("join");
    compactedLog.forEach(
        (key, value) -> {
          StateBatch batch = new StateBatch();
          replica.replay(key.bytes(), value, batch);
          backend.write(batch);
        });
    cache = new Cache(cacheBytes);
    store = new Store("join", backend, cache);
  }

  /** The changelog's live records in hex, but for the store's own numbers. */
  List<String> records() {
    HexFormat hex = HexFormat.of();
    return compactedLog.entrySet().stream()
        .filter(record -> record.getKey().bytes()[1] != 0)
        .map(
            record ->
                hex.formatHex(record.getKey().bytes()) + " " + hex.formatHex(record.getValue()))
        .toList();
  }

  static Key key(String text) {
    return Key.of(text.getBytes(UTF_8));
  }

  static String text(Key key) {
    return new String(key.bytes(), UTF_8);
  }
}
