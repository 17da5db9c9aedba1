package io.millrace.sql.internal.row;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.function.BiConsumer;

/** Writes values so that their bytes sort as they do. One thread owns it. */
public final class Packer {
  static final int NULL = 0;
  static final int PRESENT = 1;

  /** A number starts with this plus its length, or if it is negative, one less and minus that. */
  static final int POSITIVE = 0x80;

  private byte[] bytes;
  private int size;

  public Packer() {
    this(new byte[32]);
  }

  private Packer(byte[] bytes) {
    this.bytes = bytes;
  }

  /** The bytes that a writer gives. It must not keep the packer. */
  static <T> byte[] pack(T value, BiConsumer<Packer, T> writer) {
    Packer out = new Packer(Scratch.take());
    writer.accept(out, value);
    return Scratch.finish(out.bytes, out.size);
  }

  public Packer put(int oneByte) {
    reserve(1);
    bytes[size++] = (byte) oneByte;
    return this;
  }

  public Packer putLong(long number) {
    int length = (Long.SIZE + 7 - Long.numberOfLeadingZeros(number < 0 ? ~number : number)) / 8;
    reserve(length + 1);
    bytes[size++] = (byte) (number < 0 ? POSITIVE - 1 - length : POSITIVE + length);
    for (int shift = 8 * (length - 1); shift >= 0; shift -= 8) {
      bytes[size++] = (byte) (number >> shift);
    }
    return this;
  }

  public Packer putBigInteger(BigInteger number) {
    byte[] digits = number.toByteArray();
    putLong(number.signum() < 0 ? -digits.length : digits.length);
    return putRaw(digits);
  }

  /** Adds bytes as they are, with nothing to say where they end. */
  public Packer putRaw(byte[] raw) {
    reserve(raw.length);
    System.arraycopy(raw, 0, bytes, size, raw.length);
    size += raw.length;
    return this;
  }

  /** UTF-8 has no byte of 255, so raising each by one frees 0 to end the text. */
  public Packer putText(String text) {
    byte[] encoded = Utf8.encode(text);
    reserve(encoded.length + 2);
    // In place, so that the loop is compiled to vector instructions.
    for (int i = 0; i < encoded.length; i++) {
      encoded[i]++;
    }
    return put(PRESENT).putRaw(encoded).put(0);
  }

  /** A zero is followed by 1, and the end is two zeros. */
  public Packer putBytes(byte[] raw) {
    put(PRESENT);
    for (byte each : raw) {
      put(each);
      if (each == 0) {
        put(1);
      }
    }
    return put(0).put(0);
  }

  public int size() {
    return size;
  }

  /** Reverses the order of all that has been written since it had this size. */
  public void invertFrom(int start) {
    for (int i = start; i < size; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
  }

  public byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Scratch.withRoom(bytes, size + more);
    }
  }
}
