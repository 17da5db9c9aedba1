package io.millrace.state.internal;

import io.millrace.state.internal.backend.Backend;
import io.millrace.state.internal.backend.StateBatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A sorted, durable map from keys to objects: a write-back cache over one key range of a backend.
 * {@link Cache} says how a change becomes durable. The task's worker owns it.
 *
 * <p>The map keeps the very object that it is given and returns that object. A caller that changes
 * a value in place must put it again, and must copy what it shares with user code.
 *
 * <ul>
 *   <li>While the cache is <em>whole</em>, holding every key, nothing is asked of the backend.
 *   <li>A cell stays until its last change is stored. A delete is a cell without a value.
 *   <li>Cells, and the orders that scans build over them, are charged to the cache.
 *   <li>A seal and a checkpoint cost in proportion to the changes since the last one.
 * </ul>
 */
public final class StateMap<V> {
  /** A cell, its key's array header and bucket, and its value's object header. */
  static final int CELL_BYTES = 96;

  /** An entry of a tree. */
  private static final int SORTED_BYTES = 40;

  /** Objects take more room than their encoding; twice is typical of strings and small records. */
  private static final int HEAP_BYTES_PER_ENCODED_BYTE = 2;

  /** A stored map up to this size is read whole when opened. */
  private static final int PRELOAD_ENTRIES = 256;

  /** The same for a segment, of which each record may open another. */
  private static final int PRELOAD_SEGMENT_ENTRIES = 16;

  /** About the most heap that one {@link #prefetch} fills. */
  private static final long PREFETCH_BYTES = 4 << 20;

  /** About what a core's own caches hold, beside the records that stream through them. */
  private static final int NEAR_CELLS = 4096;

  private final Cache cache;
  private final Keyspace<V> keyspace;
  private final CellTable<V> cells = new CellTable<>();
  private final ArrayList<Cell<V>> changed = new ArrayList<>();
  private final Runnable onFirstChange;
  private final Growth valueGrowth = new Growth();
  private final @Nullable Audit audit;

  /** The cells changed since the last checkpoint. Null once it is less work to look at all. */
  private @Nullable List<Cell<V>> unstored = new ArrayList<>();

  private List<Cell<V>> storingDeletes = List.of();

  /** Built at the first scan. While the map is whole it leaves out deleted cells. */
  private @Nullable NavigableMap<Key, Cell<V>> sorted;

  /** Built by {@link #scanSettled}, and dropped at any change or eviction. */
  private @Nullable Snapshot<V> snapshot;

  private int sortedVersion;
  private boolean whole = true;
  private int lastChangeEpoch;

  /** Its part of the cache's figure, as of that epoch. */
  private long unstoredBytes;

  private long bytes;
  private long inserts;
  private int typicalEncodedBytes = -1;

  StateMap(Cache cache, Keyspace<V> keyspace, boolean mayBeStored) {
    this(cache, keyspace, () -> {});
    if (mayBeStored) {
      preload(PRELOAD_ENTRIES);
    }
  }

  private StateMap(Cache cache, Keyspace<V> keyspace, Runnable onFirstChange) {
    this.cache = cache;
    this.keyspace = keyspace;
    this.onFirstChange = onFirstChange;
    this.audit = cache.audits.get(keyspace.storeName());
  }

  /** Makes a segment's map, which reports its first change after each seal. */
  static <V> StateMap<V> ofSegment(
      Cache cache, Keyspace<V> keyspace, boolean mayBeStored, Runnable onFirstChange) {
    StateMap<V> map = new StateMap<>(cache, keyspace, onFirstChange);
    if (mayBeStored && cache.isOverBudget()) {
      map.whole = false;
    } else if (mayBeStored) {
      map.preload(PRELOAD_SEGMENT_ENTRIES);
    }
    return map;
  }

  private void preload(int limit) {
    List<Backend.Entry> first = keyspace.range(Key.EMPTY, null, limit);
    whole = !Backend.isFull(first, limit);
    if (whole) {
      first.forEach(entry -> load(keyspace.keyOf(entry), entry.value()));
    }
  }

  public @Nullable V get(Key key) {
    cache.lookups++;
    Cell<V> cell = cells.find(key);
    if (cell == null) {
      return whole ? null : load(key, keyspace.get(key)).value;
    }
    cell.used = true;
    return cell.value;
  }

  /**
   * As {@link #get}, but it adds nothing to a cache that is full, so a call may read any amount.
   */
  public @Nullable V read(Key key) {
    if (whole || !cache.isOverBudget() || cells.find(key) != null) {
      return get(key);
    }
    cache.lookups++;
    byte[] stored = keyspace.get(key);
    return stored == null ? null : keyspace.decode(stored);
  }

  /** The key's cell, with its value loaded, to be read and then {@link #set}. */
  public Cell<V> cell(Key key) {
    cache.lookups++;
    Cell<V> cell = cells.find(key);
    if (cell == null) {
      return load(key, whole ? null : keyspace.get(key));
    }
    cell.used = true;
    return cell;
  }

  /** Returns the heap that the entry is taken to hold. */
  public int put(Key key, V value) {
    Cell<V> cell = cellForWriting(key);
    set(cell, value);
    return cell.weight;
  }

  public void delete(Key key) {
    if (!whole || cells.find(key) != null) {
      set(cellForWriting(key), null);
    }
  }

  /** Sets a cell's value; null deletes it. */
  public void set(Cell<V> cell, @Nullable V value) {
    if ((cell.value == null) != (value == null)) {
      presenceChanged(cell, value);
    }
    cell.value = value;
    if (audit != null) {
      audit.changed(cell, keyspace);
    }
    if (value != null && valueGrowth.wantsSample(cell)) {
      OutOfLine.call(StateMap::sampleGrowth, this, cell, valueGrowth);
    }
    dropSnapshot();
    if (!cell.changed) {
      cell.changed = true;
      if (changed.isEmpty()) {
        onFirstChange.run();
      }
      changed.add(cell);
      cache.hasUnsealed = true;
      cache.unsealedRawBytes +=
          cell.bytes().length + (value instanceof byte[] raw ? raw.length : 0);
      if (cell.epoch != cache.epoch) {
        cell.epoch = cache.epoch;
        countUnstored(cell.weight);
        listUnstored(cell);
      }
    }
  }

  private void sampleGrowth(Cell<V> cell, Growth growth) {
    if (growth.sample(cell, trueWeight(cell), changed.size())) {
      weighChanged();
    }
  }

  private void weighChanged() {
    long sum = 0;
    for (Cell<V> cell : changed) {
      account(cell, trueWeight(cell) - cell.weight);
      sum += cell.weight;
    }
    valueGrowth.weighed(sum);
  }

  private int trueWeight(Cell<V> cell) {
    V value = cell.value;
    if (value == null) {
      return cell.weight;
    }
    try {
      int encodedBytes = keyspace.encode(value).length;
      typicalEncodedBytes += (encodedBytes - typicalEncodedBytes) / 4;
      return weightOf(cell, encodedBytes);
    } catch (RuntimeException e) {
      // It may change again before the seal, which reports a failure that lasts.
      return cell.weight;
    }
  }

  private void listUnstored(Cell<V> cell) {
    if (unstored != null && unstored.size() < cells.size() / 4) {
      unstored.add(cell);
    } else {
      unstored = null;
    }
  }

  /** The cells changed since the last seal, in the order of their first change. Not a copy. */
  public List<Cell<V>> changed() {
    return changed;
  }

  /** Whether every key is cached. */
  public boolean isWhole() {
    return whole;
  }

  /**
   * Whether {@link #prefetch} pays: some keys are only on disk, or too many to stay near the CPU.
   */
  public boolean wantsPrefetch() {
    return !whole || cells.size() > NEAR_CELLS;
  }

  /**
   * Loads the keys that are not cached in one read, which is much cheaper than one by one. It
   * leaves out those for which there may be no room.
   */
  public void prefetch(Collection<? extends Key> keys) {
    cells.touch(keys);
    if (whole || cache.isOverBudget()) {
      return;
    }
    long room = Math.max(1, PREFETCH_BYTES * cells.size() / Math.max(1, bytes));
    List<Key> missing = new ArrayList<>(keys.size());
    for (Key key : keys) {
      if (missing.size() < room && cells.find(key) == null) {
        missing.add(key);
      }
    }
    List<byte @Nullable []> found = keyspace.getAll(missing);
    for (int i = 0; i < missing.size(); i++) {
      if (cells.find(missing.get(i)) == null) {
        load(missing.get(i), found.get(i));
      }
    }
  }

  /** The entries from one key up to, and without, another; null is no upper bound. */
  public StateCursor<V> scan(Key from, @Nullable Key to) {
    return new StateCursor<>(this, keyspace, from, to);
  }

  /**
   * The entries from a key on, of a map that has stopped changing. It is faster than {@link #scan},
   * but the map must not change during it, and any later change costs the next one a sort.
   */
  public Entries<V> scanSettled(Key from) {
    if (!whole || bytes > Snapshot.MAX_MAP_BYTES) {
      return scan(from, null);
    }
    if (snapshot == null) {
      List<Cell<V>> present = new ArrayList<>(cells.size());
      cells.forEach(
          cell -> {
            if (cell.value != null) {
              present.add(cell);
            }
          });
      snapshot = new Snapshot<>(present);
      grow(snapshot.bytes());
    }
    return snapshot.from(from);
  }

  /** The entries whose keys start with these bytes. */
  public StateCursor<V> scanPrefix(Key prefix) {
    return scan(prefix, prefix.prefixEnd());
  }

  /** Encodes each change since the last seal, once; a delete has a null value. */
  void seal(BiConsumer<Key, byte @Nullable []> log) {
    for (Cell<V> cell : changed) {
      cell.changed = false;
      V value = cell.value;
      if (value != null) {
        byte[] encoded = keyspace.encode(value);
        typicalEncodedBytes += (encoded.length - typicalEncodedBytes) / 4;
        reweigh(cell, encoded.length);
        log.accept(cell, encoded);
      } else if (cell.inLog) {
        log.accept(cell, null);
      }
      cell.inLog = value != null;
      if (value == null && !cell.inBackend) {
        remove(cell);
      }
    }
    changed.clear();
    valueGrowth.weighed(0);
  }

  /** Adds each change since the last checkpoint to the batch. Follows a seal at once. */
  void checkpoint(StateBatch batch) {
    if (lastChangeEpoch != cache.epoch) {
      return;
    }
    List<Cell<V>> deletes = new ArrayList<>(storingDeletes);
    Consumer<Cell<V>> store =
        cell -> {
          if (cell.epoch == cache.epoch && cell.isCached()) {
            V value = cell.value;
            batch.put(keyspace.storedKey(cell), value == null ? null : keyspace.encode(value));
            cell.inBackend = true;
            if (value == null) {
              deletes.add(cell);
            }
          }
        };
    if (unstored == null) {
      cells.forEach(store);
    } else {
      unstored.forEach(store);
    }
    unstored = new ArrayList<>();
    if (!deletes.isEmpty()) {
      storingDeletes = deletes;
      cache.storingDeletes.add(this);
    }
    shrink();
  }

  void forgetStoredDeletes() {
    for (Cell<V> cell : storingDeletes) {
      if (cell.value == null && cell.epoch <= cache.storedEpoch && cell.isCached()) {
        remove(cell);
      }
    }
    storingDeletes = List.of();
    shrink();
  }

  /** Gives back the room of cells that have gone, which nothing counts. */
  private void shrink() {
    if (cells.shrink()) {
      changed.trimToSize();
    }
  }

  void evictWhile(BooleanSupplier wanted) {
    cells.sweepWhile(
        wanted,
        cell -> {
          if (cell.used) {
            cell.used = false;
          } else if (cell.epoch <= cache.storedEpoch) {
            if (whole && cell.value != null) {
              whole = false;
              stopSorting();
              dropSnapshot();
            }
            remove(cell);
          }
        });
    shrink();
  }

  /** Gives all its memory back. The map must not be used again. */
  void release() {
    cache.bytes -= bytes;
    if (lastChangeEpoch == cache.epoch) {
      cache.unstoredBytes -= unstoredBytes;
    }
    storingDeletes = List.of();
  }

  long bytes() {
    return bytes;
  }

  /** How often a key without a known value has been given one. */
  long inserts() {
    return inserts;
  }

  int sortedVersion() {
    return sortedVersion;
  }

  NavigableMap<Key, Cell<V>> sorted() {
    if (sorted == null) {
      NavigableMap<Key, Cell<V>> index = new TreeMap<>();
      cells.forEach(
          cell -> {
            if (cell.value != null || !whole) {
              index.put(cell, cell);
            }
          });
      sorted = index;
      grow((long) SORTED_BYTES * index.size());
    }
    return sorted;
  }

  /** Spares later changes the upkeep of the order that a scan has built. No scan may be open. */
  void stopSorting() {
    if (sorted != null) {
      grow((long) -SORTED_BYTES * sorted.size());
      sorted = null;
    }
  }

  private Cell<V> cellForWriting(Key key) {
    Cell<V> cell = cells.find(key);
    if (cell == null) {
      cell = load(key, null);
      cell.inLog = !whole;
      cell.inBackend = !whole;
    }
    return cell;
  }

  private Cell<V> load(Key key, byte @Nullable [] stored) {
    Cell<V> cell = new Cell<>(key);
    if (stored != null) {
      cell.value = keyspace.decode(stored);
      cell.inLog = true;
      cell.inBackend = true;
    }
    cells.add(cell);
    reweigh(cell, stored == null ? 0 : stored.length);
    cache.worthSweeping = true;
    if (!whole) {
      index(cell, true);
    }
    return cell;
  }

  private void presenceChanged(Cell<V> cell, @Nullable V value) {
    if (whole) {
      index(cell, value != null);
    }
    if (value != null) {
      inserts++;
      // The true size is known only at the seal. Until then, assume that values are alike.
      if (typicalEncodedBytes < 0) {
        typicalEncodedBytes = keyspace.encode(value).length;
      }
    }
    reweigh(cell, value == null ? 0 : typicalEncodedBytes);
  }

  private void reweigh(Cell<V> cell, int encodedBytes) {
    account(cell, weightOf(cell, encodedBytes) - cell.weight);
  }

  private static int weightOf(Cell<?> cell, int encodedBytes) {
    int factor = cell.value instanceof byte[] ? 1 : HEAP_BYTES_PER_ENCODED_BYTE;
    return CELL_BYTES + cell.bytes().length + factor * encodedBytes;
  }

  private void remove(Cell<V> cell) {
    cells.remove(cell);
    index(cell, false);
    account(cell, -cell.weight);
  }

  private void account(Cell<V> cell, int growth) {
    cell.weight += growth;
    grow(growth);
    if (cell.epoch == cache.epoch) {
      countUnstored(growth);
    }
  }

  private void countUnstored(int growth) {
    unstoredBytes = growth + (lastChangeEpoch == cache.epoch ? unstoredBytes : 0);
    lastChangeEpoch = cache.epoch;
    cache.unstoredBytes += growth;
  }

  private void grow(long growth) {
    bytes += growth;
    cache.bytes += growth;
  }

  private void dropSnapshot() {
    if (snapshot != null) {
      grow(-snapshot.bytes());
      snapshot = null;
    }
  }

  private void index(Cell<V> cell, boolean present) {
    if (sorted != null) {
      sortedVersion++;
      int before = sorted.size();
      if (present) {
        sorted.put(cell, cell);
      } else {
        sorted.remove(cell);
      }
      grow((long) SORTED_BYTES * (sorted.size() - before));
    }
  }
}
