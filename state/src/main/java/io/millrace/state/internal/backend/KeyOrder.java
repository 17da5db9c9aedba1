package io.millrace.state.internal.backend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;

/**
 * Sorts by byte keys, several times faster than a comparator, which follows two pointers for each
 * comparison. It sorts numbers instead: each holds the first bits in which the keys can differ, and
 * then its item's index.
 */
public final class KeyOrder {
  /** Items whose numbers tie are sorted by their next bits, this many times, and then compared. */
  private static final int MAX_ROUNDS = 4;

  private static final int FEW = 8;

  private KeyOrder() {}

  /** The items in the unsigned order of their keys. Those with equal keys keep their order. */
  public static <T> List<T> sorted(List<T> items, Function<? super T, byte[]> keyOf) {
    List<T> sorted = new ArrayList<>(items);
    sort(sorted, keyOf, MAX_ROUNDS);
    return sorted;
  }

  /** Big-endian, and padded with zeros. */
  public static long eightBytes(byte[] key, int from) {
    long bits = 0;
    for (int i = 0; i < Math.min(Long.BYTES, key.length - from); i++) {
      bits |= (key[from + i] & 0xFFL) << (Long.SIZE - Byte.SIZE * (i + 1));
    }
    return bits;
  }

  private static <T> void sort(List<T> items, Function<? super T, byte[]> keyOf, int roundsLeft) {
    if (items.size() <= FEW || roundsLeft == 0) {
      items.sort((a, b) -> Arrays.compareUnsigned(keyOf.apply(a), keyOf.apply(b)));
      return;
    }
    List<T> given = new ArrayList<>(items);
    int shared = sharedPrefix(given, keyOf);
    long indexMask = 2L * Integer.highestOneBit(given.size()) - 1;
    long[] ranks = new long[given.size()];
    for (int i = 0; i < ranks.length; i++) {
      ranks[i] =
          ((eightBytes(keyOf.apply(given.get(i)), shared) ^ Long.MIN_VALUE) & ~indexMask) | i;
    }
    Arrays.sort(ranks);
    for (int tiedFrom = 0, i = 0; i < ranks.length; i++) {
      items.set(i, given.get((int) (ranks[i] & indexMask)));
      if (i + 1 == ranks.length || ((ranks[i] ^ ranks[i + 1]) & ~indexMask) != 0) {
        if (i > tiedFrom) {
          sort(items.subList(tiedFrom, i + 1), keyOf, roundsLeft - 1);
        }
        tiedFrom = i + 1;
      }
    }
  }

  private static <T> int sharedPrefix(List<T> items, Function<? super T, byte[]> keyOf) {
    byte[] first = keyOf.apply(items.get(0));
    int shared = first.length;
    for (T item : items) {
      byte[] key = keyOf.apply(item);
      int differs = Arrays.mismatch(first, 0, shared, key, 0, key.length);
      shared = differs < 0 ? shared : differs;
    }
    return shared;
  }
}
