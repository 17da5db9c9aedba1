package io.millrace.state.internal.backend;

import java.util.Arrays;

/** The latest of some writes for each key, numbered in key order. Immutable. */
final class SortedWrites {
  static final int ABSENT = -1;

  final Writes writes;
  private final int[] order;

  SortedWrites(Writes writes) {
    this.writes = writes;
    this.order = KeyOrder.lastOfEach(writes);
  }

  int size() {
    return order.length;
  }

  /** The write that has this rank. */
  int at(int rank) {
    return order[rank];
  }

  /** The key's write, or {@link #ABSENT}. */
  int find(byte[] key) {
    int rank = rankOf(key);
    return rank < order.length && compare(order[rank], key) == 0 ? order[rank] : ABSENT;
  }

  /** How many keys come before this one. */
  int rankOf(byte[] key) {
    int low = 0;
    int high = order.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(order[middle], key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  long heapBytes() {
    return writes.heapBytes() + (long) Integer.BYTES * order.length;
  }

  private int compare(int write, byte[] key) {
    return Arrays.compareUnsigned(
        writes.array(write), writes.from(write), writes.to(write), key, 0, key.length);
  }
}
