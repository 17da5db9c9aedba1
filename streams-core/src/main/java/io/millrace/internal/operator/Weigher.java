package io.millrace.internal.operator;

import io.millrace.state.Codec;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the heap that values on their way hold, by encoding a few of them: often while they
 * grow, and seldom while they do not. One worker owns it.
 */
public final class Weigher<V> {
  /** The objects around a value that waits: its key, its stamp and its place in a queue. */
  private static final int OVERHEAD_BYTES = 128;

  /** As the cache reckons. */
  private static final int HEAP_BYTES_PER_ENCODED_BYTE = 2;

  private static final int MIN_STRIDE = 8;
  private static final int MAX_STRIDE = 1024;

  private final @Nullable Codec<V> codec;
  private long bytes = OVERHEAD_BYTES;
  private int stride = MIN_STRIDE;
  private int untilSample;

  /** Without a codec, all values count as small. */
  public Weigher(@Nullable Codec<V> codec) {
    this.codec = codec;
  }

  public long weigh(@Nullable V value) {
    return weigh(value, 1);
  }

  /** The weight of each of so many values, of which this is one. */
  public long weigh(@Nullable V value, int values) {
    untilSample -= values;
    if (untilSample <= 0 && value != null && codec != null) {
      sample(codec, value);
    }
    return bytes;
  }

  private void sample(Codec<V> by, V value) {
    long found = bytes;
    try {
      found = OVERHEAD_BYTES + (long) HEAP_BYTES_PER_ENCODED_BYTE * by.encode(value).length;
    } catch (RuntimeException ignored) {
      // It may never need to be encoded, and whatever does need that reports the failure.
    }
    stride = found > bytes + bytes / 2 ? MIN_STRIDE : Math.min(MAX_STRIDE, 2 * stride);
    untilSample = stride;
    // It falls slowly, since small values may lie between large ones.
    bytes = Math.max(found, bytes - bytes / 4);
  }
}
