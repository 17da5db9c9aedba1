package io.millrace.state.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Maps by number, as a rule a stretch of time, each of which is dropped whole. Keys in a segment
 * can be set and overwritten but not deleted. In return a commit logs a few pages in place of a
 * record per key, and dropping costs a tombstone per page and one range delete. The task's worker
 * owns it.
 */
public final class Segments<V> {
  private static final int HEADERS_PER_READ = 1024;

  private final Store store;
  private final int map;
  private final Codec<V> codec;
  private final NavigableMap<Long, Segment<V>> live = new TreeMap<>();
  private final List<Segment<V>> droppedSinceSeal = new ArrayList<>();
  private final List<Long> serialsToErase = new ArrayList<>();

  /** Serials are never used again, so compaction cannot hide a drop behind a later segment. */
  private final StoredLong serials;

  // Two, since a search over a range of time goes back and forth between neighbours.
  private @Nullable Segment<V> recent;
  private @Nullable Segment<V> beforeRecent;

  Segments(Store store, int map, Codec<V> codec) {
    this.store = store;
    this.map = map;
    this.codec = codec;
    this.serials = store.number(serialsName(map), 0, StoredLong.OnResize.RESET);
    Keyspace<V> headers = store.keyspace(Layout.prefix(Layout.SEGMENT, map), codec);
    Key from = Key.EMPTY;
    List<Backend.Entry> read;
    do {
      read = headers.range(from, null, HEADERS_PER_READ);
      for (Backend.Entry header : read) {
        Key serial = headers.keyOf(header);
        Segment<V> segment =
            Segment.stored(
                store, map, codec, new ByteReader(serial.bytes()).readUnsigned(), header.value());
        live.put(segment.id, segment);
        from = serial.next();
      }
    } while (read.size() == HEADERS_PER_READ);
  }

  /** The numbers of the segments that exist. A live view, not to be changed. */
  public NavigableSet<Long> ids() {
    return live.navigableKeySet();
  }

  public @Nullable StateMap<V> find(long id) {
    if (recent == null || recent.id != id) {
      Segment<V> segment =
          beforeRecent != null && beforeRecent.id == id ? beforeRecent : live.get(id);
      if (segment == null) {
        return null;
      }
      beforeRecent = recent;
      recent = segment;
    }
    return recent.entries();
  }

  /** The segment, which is created if need be. One that is never written to is not stored. */
  public StateMap<V> open(long id) {
    StateMap<V> entries = find(id);
    if (entries != null) {
      return entries;
    }
    Segment<V> segment = new Segment<>(store, map, codec, serials.getAndIncrement(), id);
    live.put(id, segment);
    return segment.entries();
  }

  public void drop(long id) {
    Segment<V> segment = live.remove(id);
    if (segment != null) {
      recent = null;
      beforeRecent = null;
      segment.release();
      droppedSinceSeal.add(segment);
      store.cache.hasUnsealed = true;
    }
  }

  /** Drops every segment with a lower number. */
  public void dropBefore(long id) {
    while (!live.isEmpty() && live.firstKey() < id) {
      drop(live.firstKey());
    }
  }

  static String serialsName(int map) {
    return "serial-" + map;
  }

  Store.Part part() {
    return new Store.Part() {
      @Override
      public void seal(Changelog log) {
        for (Segment<V> segment : droppedSinceSeal) {
          segment.logDrop(log);
          if (segment.isInBackend()) {
            serialsToErase.add(segment.serial);
          }
        }
        droppedSinceSeal.clear();
        live.values().forEach(segment -> segment.seal(log));
      }

      @Override
      public void checkpoint(StateBatch batch) {
        serialsToErase.forEach(serial -> Layout.dropSegment(store.prefix, map, serial, batch));
        serialsToErase.clear();
        live.values().forEach(segment -> segment.checkpoint(batch));
      }

      @Override
      public void release() {
        live.values().forEach(Segment::release);
      }
    };
  }
}
