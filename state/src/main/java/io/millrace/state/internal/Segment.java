package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.StateBatch;
import org.jspecify.annotations.Nullable;

/**
 * One of {@link Segments}' maps, and its pages in the changelog.
 *
 * <p>Compaction cannot see inside pages, so a long-lived segment whose keys are overwritten often
 * cleans up after itself: it logs all its entries again, some at each seal, and then deletes the
 * older pages. Its share of the changelog so stays within a few times its size.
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
  private @Nullable StateMap<V> entries;
  private boolean inBackend;
  private boolean headerUnstored;

  private long firstPage;
  private long nextPage;
  private long loggedCost;
  private long keysWhenOpened;

  private @Nullable Key rewriteFrom;
  private long rewriteFirstPage;

  Segment(Store store, int map, Codec<V> codec, long serial, long id) {
    this.store = store;
    this.map = map;
    this.codec = codec;
    this.serial = serial;
    this.id = id;
  }

  static <V> Segment<V> stored(Store store, int map, Codec<V> codec, long serial, byte[] header) {
    ByteReader in = new ByteReader(header);
    Segment<V> segment = new Segment<>(store, map, codec, serial, in.readSigned());
    segment.firstPage = in.readUnsigned();
    segment.nextPage = segment.firstPage + in.readBelow(1 << 26);
    segment.loggedCost = in.readUnsigned();
    segment.keysWhenOpened = in.readUnsigned();
    segment.inBackend = true;
    return segment;
  }

  StateMap<V> entries() {
    if (entries == null) {
      entries =
          new StateMap<>(
              store.cache,
              store.keyspace(Layout.prefix(Layout.PAGE, map, serial), codec),
              inBackend);
    }
    return entries;
  }

  boolean isInBackend() {
    return inBackend;
  }

  void seal(Changelog log) {
    if (entries == null || entries.changed().isEmpty()) {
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
    headerUnstored = true;
  }

  void checkpoint(StateBatch batch) {
    if (headerUnstored) {
      headerUnstored = false;
      inBackend = true;
      entries().checkpoint(batch);
      batch.put(
          ByteWriter.concat(store.prefix, Layout.prefix(Layout.SEGMENT, map, serial)), header());
    }
  }

  void logDrop(Changelog log) {
    if (nextPage > 0) {
      deletePagesBefore(nextPage, log);
      log.add(Layout.prefix(Layout.SEGMENT, map, serial), null);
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
