package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.StateBatch;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Maps by number, as a rule a stretch of time, each of which is dropped whole. Keys in a segment
 * can be set and overwritten but not deleted. In return a commit logs a few pages in place of a
 * record per key, and dropping costs a tombstone per page and one range delete. The task's worker
 * owns it.
 *
 * <p>There may be millions of segments, so these invariants hold:
 *
 * <ul>
 *   <li>The <em>directory</em> gives each segment's serial by its number. It spills as any map
 *       does, but is not logged: {@link Layout#replay} makes it from the pages.
 *   <li>A segment leaves the heap with its last cell, so one that is not <em>loaded</em> is in the
 *       backend as it is. An entry of the directory with no header there is stale, and stands for
 *       no segment.
 *   <li>A seal and a checkpoint visit only the segments that have changed since the last one.
 *   <li>Each segment on the heap, dropped or not, is charged to the cache.
 * </ul>
 *
 * <p>A segment's map is valid until the operator returns to the worker.
 */
public final class Segments<V> {
  /** What a search gives when there is no such segment. */
  public static final long NONE = Long.MAX_VALUE;

  /** A segment, its empty map with its tables and lists, and its places in the collections here. */
  private static final int SEGMENT_BYTES = 704;

  private final Store store;
  private final Cache cache;
  private final int map;
  private final Codec<V> codec;
  private final StateMap<Long> directory;
  private final Map<Long, Segment<V>> loaded = new HashMap<>();
  private final List<Segment<V>> unsealed = new ArrayList<>();
  private final Set<Segment<V>> unstored = new LinkedHashSet<>();
  private final List<Segment<V>> droppedSinceSeal = new ArrayList<>();
  private final List<Long> serialsToErase = new ArrayList<>();
  private final Cache.Account account;

  /** Serials are never used again, so compaction cannot hide a drop behind a later segment. */
  private final StoredLong serials;

  // No segment lies outside these, which spares most searches the directory and its deletes.
  private long lowest = Long.MIN_VALUE;
  private long highest = NONE - 1;

  // Two, since a search over a range of time goes back and forth between neighbours.
  private @Nullable Segment<V> recent;
  private @Nullable Segment<V> beforeRecent;

  /** The last one that a search found in the backend, unless it has been loaded since. */
  private @Nullable Segment<V> found;

  Segments(Store store, int map, Codec<V> codec) {
    this.store = store;
    this.cache = store.cache;
    this.map = map;
    this.codec = codec;
    this.account = store.account();
    this.serials = store.number(serialsName(map), 0, StoredLong.OnResize.RESET);
    this.directory =
        new StateMap<>(
            cache, store.keyspace(Layout.prefix(Layout.DIRECTORY, map), Codec.longs()), true);
    if (directory.isWhole()) {
      for (long id = first(); id != NONE; id = ceiling(id + 1)) {
        load(id);
      }
    }
  }

  /** The lowest segment's number, or {@link #NONE}. */
  public long first() {
    lowest = ceiling(lowest);
    return lowest;
  }

  /** The lowest number of a segment that is at least this, or {@link #NONE}. */
  public long ceiling(long id) {
    long from = Math.max(id, lowest);
    long next = firstIn(from, NONE);
    if (next == NONE && from <= highest) {
      highest = from == lowest ? Long.MIN_VALUE : from - 1;
    }
    return next;
  }

  /** The lowest number of a segment from one number up to, and without, another. */
  public long firstIn(long from, long to) {
    if (from >= to || from > highest) {
      return NONE;
    }
    if (isAtHand(from)) {
      return from;
    }
    StateCursor<Long> entries =
        directory.scan(Layout.directoryKey(Math.max(from, lowest)), Layout.directoryKey(to));
    while (entries.next()) {
      long id = new ByteReader(entries.key().bytes()).readOrdered();
      if (isAtHand(id) || readHeader(id, entries.value())) {
        return id;
      }
    }
    return NONE;
  }

  /** Passes on the numbers of those segments, in order. */
  public void forEachIn(long from, long to, LongConsumer action) {
    for (long id = firstIn(from, to); id != NONE; id = firstIn(id + 1, to)) {
      action.accept(id);
    }
  }

  /** The highest of them. Backends read only forwards, so it looks back twice as far each time. */
  public long lastIn(long from, long to) {
    long last = NONE;
    for (long end = to, reach = 1; last == NONE && end > from; end -= reach, reach *= 2) {
      for (long id = firstIn(Math.max(from, end - reach), end);
          id != NONE;
          id = firstIn(id + 1, end)) {
        last = id;
      }
    }
    return last;
  }

  public @Nullable StateMap<V> find(long id) {
    if (recent == null || recent.id != id) {
      Segment<V> segment = beforeRecent != null && beforeRecent.id == id ? beforeRecent : load(id);
      if (segment == null) {
        return null;
      }
      beforeRecent = recent;
      recent = segment;
    }
    return recent.entries();
  }

  /** One value, for a walk over more segments than may fit: a full cache loads none for it. */
  public @Nullable V get(long id, Key key) {
    if (found != null && found.id == id && cache.isOverBudget()) {
      return found.readStored(key);
    }
    StateMap<V> entries = find(id);
    return entries == null ? null : entries.get(key);
  }

  /** The segment, which is created if need be. One that is never written to is not stored. */
  public StateMap<V> open(long id) {
    StateMap<V> entries = find(id);
    if (entries != null) {
      return entries;
    }
    Segment<V> segment =
        new Segment<>(store, map, codec, serials.getAndIncrement(), id, this::changed);
    directory.put(Layout.directoryKey(id), segment.serial);
    lowest = Math.min(lowest, id);
    highest = Math.max(highest, id);
    return keep(segment).entries();
  }

  public void drop(long id) {
    Segment<V> segment = load(id);
    if (segment != null) {
      unload(segment);
      unstored.remove(segment);
      directory.delete(Layout.directoryKey(id));
      droppedSinceSeal.add(segment);
      lowest += id == lowest ? 1 : 0;
      charge();
    }
  }

  /** Drops every segment with a lower number. */
  public void dropBefore(long id) {
    while (lowest < id && first() < id) {
      drop(lowest);
    }
  }

  static String serialsName(int map) {
    return "serial-" + map;
  }

  private boolean isAtHand(long id) {
    return (recent != null && recent.id == id)
        || (found != null && found.id == id)
        || loaded.containsKey(id);
  }

  private @Nullable Segment<V> load(long id) {
    if (id < lowest || id > highest) {
      return null;
    }
    Segment<V> segment = loaded.get(id);
    if (segment != null) {
      return segment;
    }
    if (found == null || found.id != id) {
      Long serial = directory.get(Layout.directoryKey(id));
      if (serial == null || !readHeader(id, serial)) {
        return null;
      }
    }
    segment = keep(requireNonNull(found));
    found = null;
    return segment;
  }

  /** Makes the segment the one that was {@link #found}, unless its entry is stale. */
  private boolean readHeader(long id, long serial) {
    byte[] header = store.backend.get(Layout.headerKey(store.prefix, map, serial));
    if (header != null) {
      found = new Segment<>(store, map, codec, serial, id, this::changed).withHeader(header);
    } else if (!cache.isOverBudget()) {
      directory.delete(Layout.directoryKey(id));
    }
    return header != null;
  }

  private Segment<V> keep(Segment<V> segment) {
    loaded.put(segment.id, segment);
    charge();
    return segment;
  }

  private void unload(Segment<V> segment) {
    loaded.remove(segment.id);
    recent = null;
    beforeRecent = null;
    segment.release();
    charge();
  }

  private void changed(Segment<V> segment) {
    unsealed.add(segment);
    if (unstored.add(segment)) {
      charge();
    }
  }

  private void charge() {
    long dropped = (long) droppedSinceSeal.size() + serialsToErase.size();
    account.set(
        SEGMENT_BYTES * (dropped + loaded.size()), SEGMENT_BYTES * (dropped + unstored.size()));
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
        unsealed.sort(Comparator.comparingLong(segment -> segment.id));
        unsealed.forEach(segment -> segment.seal(log));
        unsealed.clear();
        directory.seal((id, serial) -> {});
        charge();
      }

      @Override
      public void checkpoint(StateBatch batch) {
        serialsToErase.forEach(serial -> Layout.dropSegment(store.prefix, map, serial, batch));
        serialsToErase.clear();
        unstored.forEach(segment -> segment.checkpoint(batch));
        unstored.clear();
        directory.checkpoint(batch);
        charge();
      }

      @Override
      public long bytes() {
        return account.bytes()
            + directory.bytes()
            + loaded.values().stream().mapToLong(Segment::bytes).sum();
      }

      @Override
      public void evictWhile(BooleanSupplier wanted) {
        // A directory that fits spares every search a read, but must not crowd its segments out.
        if (directory.bytes() > bytes() / 4) {
          directory.evictWhile(wanted);
        }
        List<Segment<V>> largestFirst = new ArrayList<>(loaded.values());
        largestFirst.sort(
            Comparator.<Segment<V>>comparingLong(segment -> -segment.bytes())
                .thenComparingLong(segment -> segment.serial));
        for (Segment<V> segment : largestFirst) {
          if (wanted.getAsBoolean() && segment.evictWhile(wanted)) {
            unload(segment);
          }
        }
        directory.evictWhile(wanted);
      }

      @Override
      public void release() {
        loaded.values().forEach(Segment::release);
        directory.release();
      }
    };
  }
}
