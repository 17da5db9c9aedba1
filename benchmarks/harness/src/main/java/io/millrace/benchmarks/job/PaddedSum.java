package io.millrace.benchmarks.job;

import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;

/** The state of jobs that must hold many bytes: a sum, followed by noise that does not compress. */
public final class PaddedSum {
  /** The size of each key's state in {@code sum-disk}. */
  public static final int SMALL_BYTES = 256;

  /** The size of each key's state in {@code scale} and {@code memory}. */
  public static final int LARGE_BYTES = 1024;

  /** The memory for state in {@code sum-disk} and {@code memory}. */
  public static final long BUDGET_BYTES = 64 << 20;

  private PaddedSum() {}

  /** The state of a key whose first value this is. */
  public static byte[] of(long value, int bytes) {
    ByteBuffer state = ByteBuffer.allocate(bytes).putLong(value);
    while (state.hasRemaining()) {
      state.putLong(ThreadLocalRandom.current().nextLong());
    }
    return state.array();
  }

  /** A new state, with the sum of both. */
  public static byte[] add(byte[] state, byte[] other) {
    return ByteBuffer.wrap(state.clone()).putLong(sum(state) + sum(other)).array();
  }

  /** The sum that a state holds. */
  public static long sum(byte[] state) {
    return ByteBuffer.wrap(state).getLong();
  }
}
