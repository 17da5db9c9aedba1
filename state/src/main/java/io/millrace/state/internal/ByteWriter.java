package io.millrace.state.internal;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Builds the bytes of Millrace's own formats; {@link ByteReader} reads them. One thread owns it.
 */
public final class ByteWriter {
  private byte[] bytes;
  private int size;

  public ByteWriter() {
    this(32);
  }

  public ByteWriter(int capacity) {
    bytes = new byte[capacity];
  }

  public ByteWriter writeByte(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
    return this;
  }

  /** Seven bits a byte, low bits first: short for small numbers that are not negative. */
  public ByteWriter writeUnsigned(long value) {
    reserve(10);
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      bytes[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[size++] = (byte) rest;
    return this;
  }

  /** Short for numbers near zero. */
  public ByteWriter writeSigned(long value) {
    return writeUnsigned((value << 1) ^ (value >> 63));
  }

  /** Eight bytes that sort as the numbers do. Write {@code ~value} to sort them backwards. */
  public ByteWriter writeOrdered(long value) {
    reserve(8);
    long flipped = value ^ Long.MIN_VALUE;
    for (int shift = 56; shift >= 0; shift -= 8) {
      bytes[size++] = (byte) (flipped >>> shift);
    }
    return this;
  }

  /** With its length in front, so that no value is a prefix of another. */
  public ByteWriter writeBytes(byte @Nullable [] value) {
    return value == null ? writeByte(0) : writeUnsigned(value.length + 1L).writeRaw(value);
  }

  public ByteWriter writeString(String value) {
    return writeBytes(HalfPairs.toUtf8(value));
  }

  public ByteWriter writeRaw(byte[] value) {
    reserve(value.length);
    System.arraycopy(value, 0, bytes, size, value.length);
    size += value.length;
    return this;
  }

  public int size() {
    return size;
  }

  public void clear() {
    size = 0;
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  public Key toKey() {
    return Key.of(toArray());
  }

  /** The two arrays, one after the other. */
  public static byte[] concat(byte[] first, byte[] second) {
    byte[] both = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, both, first.length, second.length);
    return both;
  }

  private void reserve(int more) {
    if (bytes.length - size < more) {
      bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, size + more));
    }
  }
}
