package io.millrace.state.internal.backend;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Sorts byte keys, several times faster than a comparator, which follows two pointers for each
 * comparison. It sorts numbers instead: each holds the first bits in which the keys can differ, and
 * then its key's index.
 */
public final class KeyOrder {
  /** Numbered keys, each a stretch of an array. */
  public interface Keys {
    int size();

    byte[] array(int key);

    int from(int key);

    int to(int key);

    default int compare(int a, int b) {
      return Arrays.compareUnsigned(array(a), from(a), to(a), array(b), from(b), to(b));
    }
  }

  /** Keys whose numbers tie are sorted by their next bits, this many times, and then compared. */
  private static final int MAX_ROUNDS = 4;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final Keys keys;
  private final int[] order;
  private final long[] ranks;
  private final long indexMask;

  private KeyOrder(Keys keys) {
    this.keys = keys;
    this.order = new int[keys.size()];
    this.ranks = new long[keys.size()];
    this.indexMask = 2L * Integer.highestOneBit(keys.size()) - 1;
    Arrays.setAll(order, index -> index);
  }

  /** The keys' numbers in their unsigned order. Equal keys keep their order. */
  public static int[] of(Keys keys) {
    KeyOrder sorting = new KeyOrder(keys);
    sorting.sort(0, keys.size(), MAX_ROUNDS);
    return sorting.order;
  }

  /** The first of a stretch of bytes, big-endian, and padded with zeros. */
  public static long eightBytes(byte[] array, int from, int to) {
    int missing = Math.max(0, Long.BYTES - (to - from));
    if (missing < Long.BYTES && from + Long.BYTES <= array.length) {
      return (long) LONGS.get(array, from) & (-1L << (Byte.SIZE * missing));
    }
    long bits = 0;
    for (int i = 0; i < Long.BYTES - missing; i++) {
      bits |= (array[from + i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
    }
    return bits;
  }

  private void sort(int first, int end, int roundsLeft) {
    if (end - first < 2) {
      return;
    }
    if (roundsLeft == 0) {
      sortByComparing(first, end);
      return;
    }
    int shared = sharedPrefix(first, end);
    if (!rank(first, end, shared)) {
      return;
    }
    Arrays.sort(ranks, first, end);
    for (int tiedFrom = first, i = first; i < end; i++) {
      order[i] = (int) (ranks[i] & indexMask);
      if (i + 1 == end || ((ranks[i] ^ ranks[i + 1]) & ~indexMask) != 0) {
        sort(tiedFrom, i + 1, roundsLeft - 1);
        tiedFrom = i + 1;
      }
    }
  }

  /** Says whether any key goes on after the bytes that all share. If not, they are equal. */
  private boolean rank(int first, int end, int shared) {
    boolean differ = false;
    for (int i = first; i < end; i++) {
      int key = order[i];
      int from = keys.from(key) + shared;
      differ |= from < keys.to(key);
      ranks[i] =
          ((eightBytes(keys.array(key), from, keys.to(key)) ^ Long.MIN_VALUE) & ~indexMask) | key;
    }
    return differ;
  }

  private void sortByComparing(int first, int end) {
    int[] sorted =
        Arrays.stream(order, first, end)
            .boxed()
            .sorted(keys::compare)
            .mapToInt(key -> key)
            .toArray();
    System.arraycopy(sorted, 0, order, first, sorted.length);
  }

  private int sharedPrefix(int first, int end) {
    byte[] model = keys.array(order[first]);
    int start = keys.from(order[first]);
    int shared = keys.to(order[first]) - start;
    for (int i = first + 1; i < end && shared > 0; i++) {
      int key = order[i];
      int differs =
          Arrays.mismatch(
              model, start, start + shared, keys.array(key), keys.from(key), keys.to(key));
      shared = differs < 0 ? shared : differs;
    }
    return shared;
  }
}
