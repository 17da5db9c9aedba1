package io.millrace.state.internal.backend;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;

/**
 * Sorts byte keys, several times faster than a comparator, which follows two pointers for each
 * comparison. It sorts numbers instead, by radix: the first eight bytes in which the keys can
 * differ.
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

  /** Keys whose numbers tie are sorted by their next bytes, this many times, and then compared. */
  private static final int MAX_ROUNDS = 16;

  /** Up to this many numbers are sorted by insertion. */
  private static final int FEW = 40;

  /** So that a pass writes to no more places at once than the processor's cache has lines. */
  private static final int MAX_DIGIT_BITS = 11;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private final Keys keys;
  private final int[] order;
  private final long[] heads;
  private final int[] spareOrder;
  private final long[] spareHeads;

  /** The places in the order whose key equals the next. */
  private final BitSet repeated = new BitSet();

  private KeyOrder(Keys keys) {
    this.keys = keys;
    this.order = new int[keys.size()];
    this.heads = new long[keys.size()];
    this.spareOrder = new int[keys.size()];
    this.spareHeads = new long[keys.size()];
    Arrays.setAll(order, index -> index);
    sort(0, keys.size(), 0, MAX_ROUNDS);
  }

  /** The keys' numbers in their unsigned order. Equal keys keep their order. */
  public static int[] of(Keys keys) {
    return new KeyOrder(keys).order;
  }

  /** The same, with only the last of equal keys. */
  static int[] lastOfEach(Keys keys) {
    KeyOrder sorted = new KeyOrder(keys);
    if (sorted.repeated.isEmpty()) {
      return sorted.order;
    }
    int[] kept = new int[keys.size() - sorted.repeated.cardinality()];
    for (int i = 0, place = -1; i < kept.length; i++) {
      place = sorted.repeated.nextClearBit(place + 1);
      kept[i] = sorted.order[place];
    }
    return kept;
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

  /** Sorts keys that agree in their first bytes, if the shorter are padded with zeros. */
  private void sort(int first, int end, int agreed, int roundsLeft) {
    if (end - first < 2) {
      return;
    }
    if (roundsLeft == 0) {
      sortByComparing(first, end);
      return;
    }
    int skipped = agreed;
    boolean goOn = readHeads(first, end, skipped);
    long varying = varyingBits(first, end);
    while (goOn && Long.numberOfLeadingZeros(varying) >= Byte.SIZE) {
      skipped += Long.numberOfLeadingZeros(varying) / Byte.SIZE;
      goOn = readHeads(first, end, skipped);
      varying = varyingBits(first, end);
    }
    sortByHeads(first, end, varying);
    for (int from = nextTie(first, end); from < end; ) {
      int to = endOfTie(from, end);
      if (goOn) {
        sort(from, to, skipped + Long.BYTES, roundsLeft - 1);
      } else {
        sortByLength(from, to);
      }
      from = nextTie(to, end);
    }
  }

  /** Says whether any key goes on after its head. */
  private boolean readHeads(int first, int end, int skipped) {
    int longest = 0;
    for (int i = first; i < end; i++) {
      int key = order[i];
      int from = keys.from(key);
      int to = keys.to(key);
      longest = Math.max(longest, to - from);
      heads[i] = eightBytes(keys.array(key), from + skipped, to);
    }
    return longest > skipped + Long.BYTES;
  }

  private long varyingBits(int first, int end) {
    long varying = 0;
    for (int i = first + 1; i < end; i++) {
      varying |= heads[i] ^ heads[first];
    }
    return varying;
  }

  /** Where the next two equal heads start, or the end. */
  private int nextTie(int first, int end) {
    for (int i = first; i + 1 < end; i++) {
      if (heads[i] == heads[i + 1]) {
        return i;
      }
    }
    return end;
  }

  private int endOfTie(int first, int end) {
    int i = first + 1;
    while (i < end && heads[i] == heads[first]) {
      i++;
    }
    return i;
  }

  /** For keys that differ at most in how many zeros they end with. */
  private void sortByLength(int first, int end) {
    for (int i = first; i < end; i++) {
      heads[i] = (long) keys.to(order[i]) - keys.from(order[i]);
    }
    sortByHeads(first, end, varyingBits(first, end));
    for (int i = first; i + 1 < end; i++) {
      repeated.set(i, heads[i] == heads[i + 1]);
    }
  }

  private void sortByHeads(int first, int end, long varying) {
    if (varying == 0) {
      return;
    }
    if (end - first <= FEW) {
      sortByInsertion(first, end);
      return;
    }
    int bits = Math.min(MAX_DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(end - first));
    int[] places = new int[1 << bits];
    boolean inSpare = false;
    for (long left = varying; left != 0; inSpare = !inSpare) {
      int shift = Long.numberOfTrailingZeros(left);
      left &= ~((places.length - 1L) << shift);
      findPlaces(inSpare ? spareHeads : heads, first, end, shift, places);
      scatter(inSpare, first, end, shift, places);
    }
    if (inSpare) {
      System.arraycopy(spareHeads, first, heads, first, end - first);
      System.arraycopy(spareOrder, first, order, first, end - first);
    }
  }

  /** Finds where the heads with each value of a digit start. */
  private static void findPlaces(long[] from, int first, int end, int shift, int[] places) {
    Arrays.fill(places, 0);
    for (int i = first; i < end; i++) {
      places[(int) (from[i] >>> shift) & (places.length - 1)]++;
    }
    for (int digit = 0, next = first; digit < places.length; digit++) {
      int count = places[digit];
      places[digit] = next;
      next += count;
    }
  }

  private void scatter(boolean fromSpare, int first, int end, int shift, int[] places) {
    long[] fromHeads = fromSpare ? spareHeads : heads;
    long[] toHeads = fromSpare ? heads : spareHeads;
    int[] fromOrder = fromSpare ? spareOrder : order;
    int[] toOrder = fromSpare ? order : spareOrder;
    for (int i = first; i < end; i++) {
      long head = fromHeads[i];
      int place = places[(int) (head >>> shift) & (places.length - 1)]++;
      toHeads[place] = head;
      toOrder[place] = fromOrder[i];
    }
  }

  private void sortByInsertion(int first, int end) {
    for (int i = first + 1; i < end; i++) {
      long head = heads[i];
      int key = order[i];
      int place = i;
      for (; place > first && Long.compareUnsigned(heads[place - 1], head) > 0; place--) {
        heads[place] = heads[place - 1];
        order[place] = order[place - 1];
      }
      heads[place] = head;
      order[place] = key;
    }
  }

  private void sortByComparing(int first, int end) {
    int[] sorted =
        Arrays.stream(order, first, end)
            .boxed()
            .sorted(keys::compare)
            .mapToInt(key -> key)
            .toArray();
    System.arraycopy(sorted, 0, order, first, sorted.length);
    for (int i = first; i + 1 < end; i++) {
      repeated.set(i, keys.compare(order[i], order[i + 1]) == 0);
    }
  }
}
