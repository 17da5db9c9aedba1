package io.millrace.benchmarks.workload;

import io.millrace.examples.demo.Closing;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a result, reduced to a digest that their order does not affect. Owned by one thread.
 */
public final class Rows implements AutoCloseable {
  /** Equal for equal results, and all but surely different for different ones. */
  public record Digest(long rows, long hash) {
    Digest plus(Digest other) {
      return new Digest(rows + other.rows, hash + other.hash);
    }
  }

  private static final byte[] CLOSING = Bytes.of(Closing.PREFIX);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final LastValues updatable = new LastValues(LastValues.MOST_ROWS_IN_MEMORY);
  private long appended;
  private long appendedHash;

  /** Adds a row that counts each time that it appears. */
  void append(byte[] key, byte @Nullable [] value) {
    if (!isClosing(key)) {
      appended++;
      appendedHash += value == null ? 0 : hash(hash(0, key), value);
    }
  }

  /** Replaces the row of this key, or deletes it if the value is null. */
  void update(byte[] key, byte @Nullable [] value) {
    update(key, 0, value);
  }

  /** Replaces the row of this key and window, or deletes it if the value is null. */
  void update(byte[] key, long window, byte @Nullable [] value) {
    if (!isClosing(key)) {
      long row = hash(mix(window), key);
      updatable.put(row, value == null ? LastValues.DELETED : hash(row, value) | 1);
    }
  }

  /**
   * Replaces the row with this id, or deletes it if {@code row} is null. The id is no part of the
   * result, and a row without one is never replaced.
   */
  void replace(byte @Nullable [] id, byte @Nullable [] row) {
    long hash = row == null ? LastValues.DELETED : hash(0, row) | 1;
    if (id == null) {
      appended++;
      appendedHash += hash;
    } else {
      updatable.put(hash(0, id), hash);
    }
  }

  /** The digest of the rows so far. */
  public Digest digest() {
    return new Digest(appended, appendedHash).plus(updatable.digest());
  }

  /** Frees the files that a result of millions of updatable rows has taken. */
  @Override
  public void close() throws IOException {
    updatable.close();
  }

  private static boolean isClosing(byte[] key) {
    return Arrays.mismatch(key, CLOSING) == CLOSING.length;
  }

  private static long hash(long seed, byte[] bytes) {
    long hash = mix(seed + bytes.length);
    int at = 0;
    for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
      hash = mix(hash + (long) LONGS.get(bytes, at));
    }
    long tail = 0;
    for (; at < bytes.length; at++) {
      tail = (tail << Byte.SIZE) | (bytes[at] & 0xFF);
    }
    return mix(hash + tail);
  }

  private static long mix(long x) {
    long spread = (x + 1) * 0x9E3779B97F4A7C15L; // 2^64 over the golden ratio
    spread = (spread ^ (spread >>> 32)) * 0x9E3779B97F4A7C15L;
    return spread ^ (spread >>> 29);
  }
}
