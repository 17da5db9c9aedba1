package io.millrace.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Keys and values as they are on the topics. */
public final class Bytes {
  private Bytes() {}

  /** The key with this number. */
  public static byte[] key(int key) {
    return of("k" + key);
  }

  /** The number of a {@link #key}. */
  public static int keyNumber(byte[] key) {
    return Integer.parseInt(new String(key, 1, key.length - 1, UTF_8));
  }

  /** A value. */
  public static byte[] of(long value) {
    return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
  }

  static byte[] of(String text) {
    return text.getBytes(UTF_8);
  }
}
