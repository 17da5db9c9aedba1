package io.millrace.state.internal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An encoded key. Keys are equal by their bytes, and sort as unsigned bytes, so state needs nothing
 * of the user's {@code equals}. The array is never changed.
 */
public sealed class Key implements Comparable<Key> permits Cell {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  public static final Key EMPTY = of(new byte[0]);

  private final byte[] bytes;
  private final int hash;

  Key(byte[] bytes, int hash) {
    this.bytes = bytes;
    this.hash = hash;
  }

  public static Key of(byte[] bytes) {
    return new Key(bytes, murmur2(bytes));
  }

  public final byte[] bytes() {
    return bytes;
  }

  /** The partition that Kafka's default partitioner gives this key. */
  public final int partition(int partitions) {
    return (hash & Integer.MAX_VALUE) % partitions;
  }

  /** The first key after this one. */
  public final Key next() {
    return of(Arrays.copyOf(bytes, bytes.length + 1));
  }

  /** The first key after all that start with this one; null if there is none. */
  public final @Nullable Key prefixEnd() {
    for (int i = bytes.length - 1; i >= 0; i--) {
      if (bytes[i] != (byte) 0xFF) {
        byte[] end = Arrays.copyOf(bytes, i + 1);
        end[i]++;
        return of(end);
      }
    }
    return null;
  }

  @Override
  public final int compareTo(Key other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof Key that && hash == that.hash && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public final int hashCode() {
    return hash;
  }

  /** MurmurHash2 with Kafka's seed. One hash serves both routing and the cache. */
  private static int murmur2(byte[] data) {
    int multiplier = 0x5bd1e995;
    int hash = 0x9747b28c ^ data.length;
    int at = 0;
    for (; at + 4 <= data.length; at += 4) {
      int word = (int) WORDS.get(data, at) * multiplier;
      hash = (hash * multiplier) ^ ((word ^ (word >>> 24)) * multiplier);
    }
    if (at < data.length) {
      for (int shift = 0; at < data.length; at++, shift += 8) {
        hash ^= (data[at] & 0xFF) << shift;
      }
      hash *= multiplier;
    }
    hash = (hash ^ (hash >>> 13)) * multiplier;
    return hash ^ (hash >>> 15);
  }
}
