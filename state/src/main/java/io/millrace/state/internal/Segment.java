package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.StateBatch;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One of {@link Segments}' maps, and its pages in the changelog.
 *
 * <p>Compaction cannot see inside pages, so a long-lived segment whose keys are overwritten often
 * cleans up after itself: it logs all its entries again, some at each seal, and then deletes the
 * older pages. Its share of the changelog so stays within a few times its size.
 *
 * <p>Its header changes only with its entries, and is stored with them. So once it has no cell
 * left, the backend has all of it.
 */
final class Segment<V> {
  private static final int PAGE_BYTES = 128 << 10;

  /** What a page's own Kafka record costs, counted in entries. */
  private static final int PAGE_COST = 8;

  private static final int MIN_COST_TO_REWRITE = 4096;
  private static final int MIN_REWRITTEN_PER_SEAL = 1024;

  final long serial;
  final long id;

  private final Store store;
  private final int map;
  private final Codec<V> codec;
  private final Consumer<Segment<V>> onChange;
  private @Nullable StateMap<V> entries;
  private boolean inBackend;

  private long firstPage;
  private long nextPage;
  private long loggedCost;
  private long keysWhenOpened;

  private @Nullable Key rewriteFrom;
  private long rewriteFirstPage;

  /** Makes an empty one, which reports its first change after each seal. */
  Segment(
      Store store, int map, Codec<V> codec, long serial, long id, Consumer<Segment<V>> onChange) {
    this.store = store;
    this.map = map;
    this.codec = codec;
    this.serial = serial;
    this.id = id;
    this.onChange = onChange;
  }

  /** Makes it the one that the backend holds. */
  Segment<V> withHeader(byte[] header) {
    ByteReader in = new ByteReader(header);
    if (in.readSigned() != id) {
      throw new CorruptDataException("the header of segment " + id + " is another's");
    }
    firstPage = in.readUnsigned();
    nextPage = firstPage + in.readBelow(1 << 26);
    loggedCost = in.readUnsigned();
    keysWhenOpened = in.readUnsigned();
    inBackend = true;
    return this;
  }

  StateMap<V> entries() {
    if (entries == null) {
      entries = StateMap.ofSegment(store.cache, keyspace(), inBackend, () -> onChange.accept(this));
    }
    return entries;
  }

  /** The backend's value, which is not cached. */
  @Nullable V readStored(Key key) {
    Keyspace<V> keyspace = keyspace();
    byte[] stored = keyspace.get(key);
    return stored == null ? null : keyspace.decode(stored);
  }

  private Keyspace<V> keyspace() {
    return store.keyspace(Layout.prefix(Layout.PAGE, map, serial), codec);
  }

  long bytes() {
    return entries == null ? 0 : entries.bytes();
  }

  /** Says whether no cell is left. */
  boolean evictWhile(BooleanSupplier wanted) {
    if (entries != null) {
      entries.evictWhile(wanted);
    }
    return bytes() == 0;
  }

  boolean isInBackend() {
    return inBackend;
  }

  void seal(Changelog log) {
    if (entries == null) {
      return;
    }
    int changes = entries.changed().size();
    ByteWriter page = new ByteWriter();
    entries.seal(
        (key, value) -> append(page, key, requireNonNull(value, "a segment has no deletes"), log));
    if (rewriteFrom == null && loggedCost > 4 * keys() + MIN_COST_TO_REWRITE) {
      rewriteFrom = Key.EMPTY;
      rewriteFirstPage = nextPage;
    }
    if (rewriteFrom != null) {
      rewriteSome(rewriteFrom, Math.max(MIN_REWRITTEN_PER_SEAL, 2 * changes), page, log);
    }
    logPage(page, log);
  }

  void checkpoint(StateBatch batch) {
    inBackend = true;
    entries().checkpoint(batch);
    batch.put(Layout.headerKey(store.prefix, map, serial), header());
  }

  void logDrop(Changelog log) {
    if (nextPage > 0) {
      deletePagesBefore(nextPage, log);
      log.add(Layout.dropKey(map, serial, id), null);
    }
  }

  void release() {
    if (entries != null) {
      entries.release();
      entries = null;
    }
  }

  private void rewriteSome(Key from, int limit, ByteWriter page, Changelog log) {
    StateCursor<V> cursor = entries().scan(from, null);
    for (int left = limit; cursor.next(); left--) {
      if (left == 0) {
        rewriteFrom = cursor.key();
        return;
      }
      append(page, cursor.key(), codec.encode(cursor.value()), log);
    }
    rewriteFrom = null;
    loggedCost = keys();
    deletePagesBefore(rewriteFirstPage, log);
  }

  private void append(ByteWriter page, Key key, byte[] value, Changelog log) {
    if (page.size() > 0 && page.size() + value.length > PAGE_BYTES) {
      logPage(page, log);
    }
    page.writeBytes(key.bytes()).writeBytes(value);
    loggedCost++;
  }

  private void logPage(ByteWriter page, Changelog log) {
    byte[] key = pageKey(nextPage++);
    loggedCost += PAGE_COST;
    log.add(key, Layout.page(header(), page));
    page.clear();
  }

  private void deletePagesBefore(long page, Changelog log) {
    for (; firstPage < page; firstPage++) {
      log.add(pageKey(firstPage), null);
    }
  }

  private byte[] pageKey(long page) {
    return Layout.pageKey(map, serial, page);
  }

  private long keys() {
    return keysWhenOpened + entries().inserts();
  }

  static long idOf(byte[] header) {
    return new ByteReader(header).readSigned();
  }

  private byte[] header() {
    return header(id, firstPage, nextPage, loggedCost, keys());
  }

  static byte[] header(long id, long firstPage, long nextPage, long loggedCost, long keys) {
    return new ByteWriter()
        .writeSigned(id)
        .writeUnsigned(firstPage)
        .writeUnsigned(nextPage - firstPage)
        .writeUnsigned(loggedCost)
        .writeUnsigned(keys)
        .toArray();
  }
}
