package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.internal.backend.StateBatch;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the changelog and the backend. The first byte of a changelog key gives both its kind
 * and the version of that kind's format.
 *
 * <pre>
 * changelog key                  value                   backend key, after the store's name
 * ENTRY   map key                the encoded value       the same
 * PAGE    map serial page        header, then entries    PAGE map serial key, for each entry
 * SEGMENT map serial             only a tombstone        the same, holding the latest header
 * </pre>
 */
final class Layout {
  static final int ENTRY = 1;
  static final int PAGE = 2;
  static final int SEGMENT = 3;

  /** Backend only: how far the backend reflects the changelog. */
  static final int POSITION = 4;

  private Layout() {}

  static byte[] storePrefix(String name) {
    return new ByteWriter().writeString(name).toArray();
  }

  static byte[] prefix(int kind, int map) {
    return new byte[] {(byte) kind, (byte) map};
  }

  static byte[] prefix(int kind, int map, long serial) {
    return new ByteWriter().writeRaw(prefix(kind, map)).writeUnsigned(serial).toArray();
  }

  static byte[] entryKey(int map, byte[] key) {
    return ByteWriter.concat(prefix(ENTRY, map), key);
  }

  static byte[] pageKey(int map, long serial, long page) {
    return new ByteWriter().writeRaw(prefix(PAGE, map, serial)).writeUnsigned(page).toArray();
  }

  static byte[] page(byte[] header, ByteWriter entries) {
    return ByteWriter.concat(new ByteWriter().writeBytes(header).toArray(), entries.toArray());
  }

  static byte[] end(byte[] prefix) {
    return requireNonNull(Key.of(prefix).prefixEnd()).bytes();
  }

  /** Removes a segment's entries and header from the backend. */
  static void dropSegment(byte[] storePrefix, int map, long serial, StateBatch batch) {
    byte[] entries = ByteWriter.concat(storePrefix, prefix(PAGE, map, serial));
    batch.deleteRange(entries, end(entries));
    batch.put(ByteWriter.concat(storePrefix, prefix(SEGMENT, map, serial)), null);
  }

  /** Adds to the batch what one changelog record means for the backend. */
  static void replay(byte[] storePrefix, byte[] key, byte @Nullable [] value, StateBatch batch) {
    ByteReader in = new ByteReader(key);
    int kind = in.readByte();
    int map = in.readByte();
    if (kind == ENTRY) {
      batch.put(storePrefix, key, value);
    } else if (kind == SEGMENT && value == null) {
      dropSegment(storePrefix, map, in.readUnsigned(), batch);
    } else if (kind != PAGE) {
      throw new CorruptDataException("a changelog record is of the unknown kind " + kind);
    } else if (value != null) {
      long serial = in.readUnsigned();
      ByteReader page = new ByteReader(value);
      batch.put(ByteWriter.concat(storePrefix, prefix(SEGMENT, map, serial)), page.readBytes());
      byte[] entries = ByteWriter.concat(storePrefix, prefix(PAGE, map, serial));
      while (page.hasMore()) {
        batch.put(entries, page.readBytes(), page.readBytes());
      }
    }
  }
}
