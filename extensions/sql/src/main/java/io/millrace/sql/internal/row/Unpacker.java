package io.millrace.sql.internal.row;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.util.Arrays;

/** Reads what a {@link Packer} wrote. One thread owns it. */
public final class Unpacker {
  private final byte[] bytes;
  private int position;

  public Unpacker(byte[] bytes) {
    this.bytes = bytes;
  }

  public int get() {
    return bytes[position++] & 0xFF;
  }

  public long getLong() {
    int first = get();
    boolean negative = first < Packer.POSITIVE;
    long number = negative ? -1 : 0;
    for (int left = negative ? Packer.POSITIVE - 1 - first : first - Packer.POSITIVE;
        left > 0;
        left--) {
      number = number << 8 | get();
    }
    return number;
  }

  public BigInteger getBigInteger() {
    int length = Math.abs(Math.toIntExact(getLong()));
    position += length;
    return new BigInteger(bytes, position - length, length);
  }

  public String getText() {
    int end = position + 1;
    while (bytes[end] != 0) {
      end++;
    }
    byte[] text = Arrays.copyOfRange(bytes, position + 1, end);
    position = end + 1;
    for (int i = 0; i < text.length; i++) {
      text[i]--;
    }
    return Utf8.decode(text);
  }

  public byte[] getBytes() {
    position++;
    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    for (int each = get(); each != 0 || get() != 0; each = get()) {
      raw.write(each);
    }
    return raw.toByteArray();
  }

  byte[] getRest() {
    byte[] rest = Arrays.copyOfRange(bytes, position, bytes.length);
    position = bytes.length;
    return rest;
  }

  boolean skipNull() {
    boolean isNull = bytes[position] == Packer.NULL;
    position += isNull ? 1 : 0;
    return isNull;
  }

  boolean hasMore() {
    return position < bytes.length;
  }
}
