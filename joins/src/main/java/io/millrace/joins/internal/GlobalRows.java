package io.millrace.joins.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.Key;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A whole table on the heap, shared by an instance's workers. Any thread may read it, and one at a
 * time may write.
 */
public final class GlobalRows<V> {
  /** A map entry, a key, a row and an owner, with their headers. */
  private static final int ROW_BYTES = 176;

  /** As in the cache: objects take about twice the room of their encoding. */
  private static final int HEAP_BYTES_PER_ENCODED_BYTE = 2;

  private record Row<V>(Owner owner, @Nullable V value, int weight) {}

  private final Codec<V> codec;
  private final Map<Key, Row<V>> rows = new ConcurrentHashMap<>();

  /** When to forget each deleted key, soonest first. */
  private final Map<Key, Long> deleted = new LinkedHashMap<>();

  private long bytes;

  public GlobalRows(Codec<V> codec) {
    this.codec = codec;
  }

  /** The key's row, which the caller may change or keep. */
  public @Nullable V get(Key key) {
    Row<V> row = rows.get(key);
    V value = row == null ? null : row.value();
    return value == null ? null : codec.copy(value);
  }

  /** Applies an update, if it counts. A null value is a delete. */
  public void update(Key key, @Nullable V value, int encodedBytes, Owner update, long nowMillis) {
    Row<V> before = rows.get(key);
    Owner owner = update.following(before == null ? null : before.owner());
    if (owner == null) {
      return;
    }
    int weight = ROW_BYTES + key.bytes().length + HEAP_BYTES_PER_ENCODED_BYTE * encodedBytes;
    bytes += weight - (before == null ? 0 : before.weight());
    rows.put(key, new Row<>(owner, value, weight));
    deleted.remove(key);
    if (value == null) {
      deleted.put(key, nowMillis + Owner.DELETES_KEPT_MILLIS);
      forgetOldDeletes(nowMillis);
    }
  }

  /** The heap that it holds, estimated. For the writer to ask. */
  public long bytes() {
    return bytes;
  }

  private void forgetOldDeletes(long nowMillis) {
    Iterator<Map.Entry<Key, Long>> oldestFirst = deleted.entrySet().iterator();
    while (oldestFirst.hasNext()) {
      Map.Entry<Key, Long> next = oldestFirst.next();
      if (next.getValue() > nowMillis) {
        return;
      }
      bytes -= requireNonNull(rows.remove(next.getKey())).weight();
      oldestFirst.remove();
    }
  }
}
