package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import io.millrace.state.internal.backend.StateBatch;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the changelog and the backend. The first byte of a changelog key gives both its kind
 * and the version of that kind's format.
 *
 * <pre>
 * changelog key              value                 backend key, after the store's name
 * ENTRY   map key            the encoded value     the same
 * PAGE    map serial page    header, then entries  PAGE map serial key, for each entry
 *                                                  SEGMENT map serial, holding the latest header
 *                                                  DIRECTORY map number, holding the serial
 * SEGMENT map serial number  only a tombstone    deletes all three
 * </pre>
 *
 * <p>A segment's tombstone may lack the number. It then leaves a stale entry in the directory.
 */
final class Layout {
  static final int ENTRY = 1;
  static final int PAGE = 2;
  static final int SEGMENT = 3;

  /** Backend only: how far the backend reflects the changelog. */
  static final int POSITION = 4;

  /** Backend only: the segments in the order of their numbers, which serials do not have. */
  static final int DIRECTORY = 5;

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

  static byte[] dropKey(int map, long serial, long id) {
    return new ByteWriter().writeRaw(prefix(SEGMENT, map, serial)).writeSigned(id).toArray();
  }

  static byte[] headerKey(byte[] storePrefix, int map, long serial) {
    return ByteWriter.concat(storePrefix, prefix(SEGMENT, map, serial));
  }

  static Key directoryKey(long id) {
    return new ByteWriter(Long.BYTES).writeOrdered(id).toKey();
  }

  /** Sets a segment's entry in the directory, or with null deletes it. */
  static void list(byte[] storePrefix, int map, long id, @Nullable Long serial, StateBatch batch) {
    batch.put(
        ByteWriter.concat(storePrefix, prefix(DIRECTORY, map)),
        directoryKey(id).bytes(),
        serial == null ? null : Codec.longs().encode(serial));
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
    batch.put(headerKey(storePrefix, map, serial), null);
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
      if (in.hasMore()) {
        list(storePrefix, map, in.readSigned(), null, batch);
      }
    } else if (kind != PAGE) {
      throw new CorruptDataException("a changelog record is of the unknown kind " + kind);
    } else if (value != null) {
      long serial = in.readUnsigned();
      ByteReader page = new ByteReader(value);
      byte[] header = page.readBytes();
      batch.put(headerKey(storePrefix, map, serial), header);
      list(storePrefix, map, Segment.idOf(header), serial, batch);
      byte[] entries = ByteWriter.concat(storePrefix, prefix(PAGE, map, serial));
      while (page.hasMore()) {
        batch.put(entries, page.readBytes(), page.readBytes());
      }
    }
  }
}
