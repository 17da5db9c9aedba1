package io.millrace.sql.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;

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
    int start = ++position;
    while (bytes[position] != 0) {
      position++;
    }
    byte[] text = new byte[position++ - start];
    for (int i = 0; i < text.length; i++) {
      text[i] = (byte) (bytes[start + i] - 1);
    }
    return new String(text, UTF_8);
  }

  public byte[] getBytes() {
    position++;
    ByteArrayOutputStream raw = new ByteArrayOutputStream();
    for (int each = get(); each != 0 || get() != 0; each = get()) {
      raw.write(each);
    }
    return raw.toByteArray();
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
