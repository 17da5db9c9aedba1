package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.backend.Backend;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a key range of a {@link StateMap} in order, with the cache laid over the backend. The map
 * may be changed meanwhile, and changes ahead of the cursor are seen. A cursor holds nothing to
 * close, and is valid only until the operator returns to the worker.
 */
public final class StateCursor<V> implements Entries<V> {
  // Many scans want one entry, so the first read is small and later ones double.
  private static final int FIRST_READ = 8;
  private static final int MAX_READ = 1024;

  private final StateMap<V> map;
  private final Keyspace<V> keyspace;
  private final @Nullable Key to;

  private Key key;
  private boolean started;
  private @Nullable V value;
  private byte @Nullable [] undecoded;

  private Iterator<Cell<V>> cached = Collections.emptyIterator();
  private @Nullable Cell<V> nextCached;
  private int cachedVersion = -1;

  private List<Backend.Entry> read = List.of();
  private int readIndex;
  private int readLimit = FIRST_READ;
  private @Nullable Key readFrom;
  private @Nullable Key nextStored;

  StateCursor(StateMap<V> map, Keyspace<V> keyspace, Key from, @Nullable Key to) {
    this.map = map;
    this.keyspace = keyspace;
    this.key = from;
    this.to = to;
    this.readFrom = map.isWhole() ? null : from;
  }

  @Override
  public boolean next() {
    while (true) {
      Cell<V> cell = peekCached();
      Key stored = peekStored();
      int order = cell == null ? 1 : stored == null ? -1 : cell.compareTo(stored);
      started = true;
      if (cell == null || order > 0) {
        if (stored == null) {
          return false;
        }
        key = stored;
        value = null;
        undecoded = takeStored();
        return true;
      }
      if (order == 0) {
        takeStored();
      }
      nextCached = null;
      key = cell;
      value = cell.value;
      if (value != null) {
        return true;
      }
    }
  }

  @Override
  public Key key() {
    return key;
  }

  /** The entry's value. To change it, put it again. */
  @Override
  public V value() {
    if (value == null) {
      value = keyspace.decode(requireNonNull(undecoded));
    }
    return value;
  }

  private @Nullable Cell<V> peekCached() {
    if (cachedVersion != map.sortedVersion()) {
      cached = map.sorted().tailMap(key, !started).values().iterator();
      cachedVersion = map.sortedVersion();
      nextCached = null;
    }
    if (nextCached == null && cached.hasNext()) {
      nextCached = cached.next();
    }
    return nextCached == null || (to != null && nextCached.compareTo(to) >= 0) ? null : nextCached;
  }

  private @Nullable Key peekStored() {
    if (readIndex == read.size() && readFrom != null) {
      read = keyspace.range(readFrom, to, readLimit);
      readIndex = 0;
      readFrom = keyspace.resumeAfter(read, readLimit);
      readLimit = Math.min(MAX_READ, 2 * readLimit);
    }
    if (nextStored == null && readIndex < read.size()) {
      nextStored = keyspace.keyOf(read.get(readIndex));
    }
    return nextStored;
  }

  private byte[] takeStored() {
    nextStored = null;
    return read.get(readIndex++).value();
  }
}
