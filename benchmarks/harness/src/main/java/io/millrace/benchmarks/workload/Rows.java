package io.millrace.benchmarks.workload;

import io.millrace.examples.demo.Closing;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a result, reduced to a digest that their order does not affect. Owned by one thread.
 */
public final class Rows {
  /** Equal for equal results, and all but surely different for different ones. */
  public record Digest(long rows, long hash) {}

  private static final byte[] CLOSING = Bytes.of(Closing.PREFIX);

  private final Map<Long, Long> updatable = new HashMap<>();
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
      updatable.compute(row, (same, before) -> value == null ? null : hash(row, value));
    }
  }

  /** The digest of the rows so far. */
  public Digest digest() {
    return new Digest(
        appended + updatable.size(),
        appendedHash + updatable.values().stream().mapToLong(Long::longValue).sum());
  }

  private static boolean isClosing(byte[] key) {
    return Arrays.mismatch(key, CLOSING) == CLOSING.length;
  }

  private static long hash(long seed, byte[] bytes) {
    long hash = seed + bytes.length;
    for (byte b : bytes) {
      hash = mix(hash + b);
    }
    return hash;
  }

  private static long mix(long x) {
    long spread = (x + 1) * 0x9E3779B97F4A7C15L; // 2^64 over the golden ratio
    return spread ^ (spread >>> 29);
  }
}
