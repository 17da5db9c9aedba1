package io.millrace.state.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads what a {@link ByteWriter} wrote. Damaged bytes give a {@link CorruptDataException}, and
 * never an allocation larger than the input. One thread owns it.
 */
public final class ByteReader {
  private final byte[] bytes;
  private int position;

  public ByteReader(byte[] bytes) {
    this.bytes = bytes;
  }

  public boolean hasMore() {
    return position < bytes.length;
  }

  public int readByte() {
    require(1);
    return bytes[position++] & 0xFF;
  }

  /** Reads the leading byte of a format, and refuses any version but the given one. */
  public ByteReader expectVersion(int version, String format) {
    int found = readByte();
    if (found != version) {
      throw new CorruptDataException(
          "%s has format version %d, and this release reads %d: it is damaged, or a newer release wrote it"
              .formatted(format, found, version));
    }
    return this;
  }

  public long readUnsigned() {
    long value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new CorruptDataException("a number runs on past byte " + position);
  }

  public long readSigned() {
    long value = readUnsigned();
    return (value >>> 1) ^ -(value & 1);
  }

  public long readOrdered() {
    require(8);
    long value = 0;
    for (int i = 0; i < 8; i++) {
      value = value << 8 | (bytes[position++] & 0xFF);
    }
    return value ^ Long.MIN_VALUE;
  }

  /** An unsigned number that must be less than the bound. */
  public int readBelow(int bound) {
    long value = readUnsigned();
    if (value < 0 || value >= bound) {
      throw new CorruptDataException("a number before byte " + position + " is out of range");
    }
    return (int) value;
  }

  /** The number of items that follow, each of which takes at least a byte. */
  public int readCount() {
    return readBelow(bytes.length - position);
  }

  public byte @Nullable [] readNullableBytes() {
    long length = readUnsigned();
    return length == 0 ? null : readRaw(length - 1);
  }

  public byte[] readBytes() {
    return readRaw(readUnsigned() - 1);
  }

  /** Passes over a field of bytes, which may be null. */
  public ByteReader skipBytes() {
    long length = readUnsigned();
    if (length != 0) {
      require(length - 1);
      position += (int) (length - 1);
    }
    return this;
  }

  public String readString() {
    return new String(readBytes(), UTF_8);
  }

  public byte[] readRest() {
    return readRaw(bytes.length - (long) position);
  }

  private byte[] readRaw(long length) {
    require(length);
    int start = position;
    position += (int) length;
    return Arrays.copyOfRange(bytes, start, position);
  }

  private void require(long length) {
    if (length < 0 || length > bytes.length - position) {
      throw new CorruptDataException(
          "a field at byte " + position + " overruns the " + bytes.length + " bytes given");
    }
  }
}
