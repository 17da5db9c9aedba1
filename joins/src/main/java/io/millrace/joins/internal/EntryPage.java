package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;

/**
 * A few entries and a number, in one array that is never changed. It lies in the cache just as it
 * is stored, so it costs nothing to log and is one object to the garbage collector.
 */
final class EntryPage {
  static final Codec<byte[]> CODEC = Codec.of("a page", page -> page, page -> page);
  static final byte[] EMPTY = empty(0);

  private static final int VERSION = 1;
  private static final int COUNT_AT = 1;

  private EntryPage() {}

  static byte[] empty(long number) {
    return header(0, number).toArray();
  }

  static int count(byte[] page) {
    return afterVersion(page).readByte();
  }

  static long number(byte[] page) {
    ByteReader in = afterVersion(page);
    in.readByte();
    return in.readUnsigned();
  }

  static ByteReader entries(byte[] page) {
    ByteReader in = afterVersion(page);
    in.readByte();
    in.readUnsigned();
    return in;
  }

  /** The page with one more entry. It can hold 255. */
  static byte[] plus(byte[] page, ByteWriter entry) {
    byte[] longer = ByteWriter.concat(page, entry.toArray());
    longer[COUNT_AT]++;
    return longer;
  }

  static byte[] withNumber(byte[] page, long number) {
    return header(count(page), number).writeRaw(entries(page).readRest()).toArray();
  }

  private static ByteWriter header(int count, long number) {
    return new ByteWriter().writeByte(VERSION).writeByte(count).writeUnsigned(number);
  }

  private static ByteReader afterVersion(byte[] page) {
    return new ByteReader(page).expectVersion(VERSION, "A join's page");
  }
}
