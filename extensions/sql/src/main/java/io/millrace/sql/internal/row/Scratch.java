package io.millrace.sql.internal.row;

import java.util.Arrays;

/** Lends each thread an array to encode in, so that only the result is allocated. */
final class Scratch {
  private static final int FIRST_BYTES = 256;
  private static final int MAX_KEPT_BYTES = 64 << 10;

  /** Empty while the array is lent, since one encoder may call another. */
  private static final ThreadLocal<byte[][]> KEPT = ThreadLocal.withInitial(() -> new byte[1][]);

  private Scratch() {}

  static byte[] take() {
    byte[][] slot = KEPT.get();
    byte[] kept = slot[0];
    slot[0] = null;
    return kept == null ? new byte[FIRST_BYTES] : kept;
  }

  /** The array, or a longer copy. */
  static byte[] withRoom(byte[] bytes, int size) {
    return size <= bytes.length ? bytes : Arrays.copyOf(bytes, Math.max(size, 2 * size));
  }

  /** Copies the result out, and takes the array back. */
  static byte[] finish(byte[] bytes, int size) {
    if (bytes.length <= MAX_KEPT_BYTES) {
      KEPT.get()[0] = bytes;
    }
    return Arrays.copyOf(bytes, size);
  }
}
