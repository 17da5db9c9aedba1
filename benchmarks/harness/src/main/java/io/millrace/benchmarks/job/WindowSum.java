package io.millrace.benchmarks.job;

import java.nio.ByteBuffer;

/** The output value of the window workloads: the window's start, then its sum, as 16 bytes. */
public final class WindowSum {
  private WindowSum() {}

  /** The bytes for one window. */
  public static byte[] encode(long startMillis, long sum) {
    return ByteBuffer.allocate(2 * Long.BYTES).putLong(startMillis).putLong(sum).array();
  }
}
