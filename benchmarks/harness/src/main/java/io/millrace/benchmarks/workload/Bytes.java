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

  /** A value. */
  public static byte[] of(long value) {
    return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
  }

  static byte[] of(String text) {
    return text.getBytes(UTF_8);
  }
}
