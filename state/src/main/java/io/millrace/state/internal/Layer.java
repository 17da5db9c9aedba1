package io.millrace.state.internal;

import io.millrace.state.internal.backend.StateBatch;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The changes of one or more commits to one store: a hash table packed into two arrays, which gives
 * the collector nothing to trace. Immutable, once built.
 *
 * <p>An entry is its key's length, its value's length or -1 for a delete, the key and the value. It
 * is known by its offset. Keys are the backend's, without the store's name.
 */
public final class Layer {
  static final int ABSENT = -1;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
  private static final int HEADER_BYTES = 8;

  private byte[] data;
  private int size;
  private int count;

  /** A key's hash, above its entry's offset plus one. */
  private final long[] slots;

  /** The entries of each map that has been scanned, in order. The first to scan one pays for it. */
  private final Map<Key, int[]> sorted = new ConcurrentHashMap<>();

  private Layer(int mostEntries, long mostBytes) {
    data = new byte[Math.toIntExact(mostBytes)];
    slots = new long[Integer.highestOneBit(3 * mostEntries + 1)];
  }

  /**
   * Takes a batch's writes from one on. Its range deletes are left out: they only drop segments,
   * whose headers are deleted too, and nothing finds a segment but by its header.
   */
  static Layer of(StateBatch batch, int from, int nameBytes) {
    long bytes = 0;
    for (int i = from; i < batch.size(); i++) {
      byte[] value = batch.valueAt(i);
      bytes +=
          HEADER_BYTES + batch.keyAt(i).length - nameBytes + (value == null ? 0 : value.length);
    }
    Layer layer = new Layer(batch.size() - from, bytes);
    for (int i = batch.size() - 1; i >= from; i--) {
      byte[] stored = batch.keyAt(i);
      layer.addIfAbsent(
          Key.of(Arrays.copyOfRange(stored, nameBytes, stored.length)), batch.valueAt(i));
    }
    return layer.trimmed();
  }

  /** One layer that says what these do, of which the first is the newest. */
  static Layer merge(List<Layer> layers) {
    Layer merged =
        new Layer(
            layers.stream().mapToInt(layer -> layer.count).sum(),
            layers.stream().mapToLong(layer -> layer.size).sum());
    for (Layer layer : layers) {
      for (long slot : layer.slots) {
        if (slot != 0) {
          merged.copyIfAbsent(layer, (int) (slot >> 32), (int) slot - 1);
        }
      }
    }
    return merged.trimmed();
  }

  /** About the heap that it holds, once scanned. */
  long bytes() {
    return data.length + (long) Long.BYTES * slots.length + (long) Integer.BYTES * count;
  }

  /** The key's entry, or {@link #ABSENT}. */
  int find(Key key) {
    return (int) slots[slotOf(key.hashCode(), key.bytes(), 0, key.bytes().length)] - 1;
  }

  byte[] key(int entry) {
    return Arrays.copyOfRange(data, entry + HEADER_BYTES, keyEnd(entry));
  }

  /** A copy of the value; null for a delete. */
  byte @Nullable [] value(int entry) {
    int length = valueLength(entry);
    return length < 0 ? null : Arrays.copyOfRange(data, keyEnd(entry), keyEnd(entry) + length);
  }

  int compare(int entry, byte[] key) {
    return Arrays.compareUnsigned(data, entry + HEADER_BYTES, keyEnd(entry), key, 0, key.length);
  }

  /** The entries whose keys start with these bytes, in order. Not a copy. */
  int[] inOrder(byte[] prefix) {
    return sorted.computeIfAbsent(
        Key.of(prefix),
        unused ->
            Arrays.stream(slots)
                .mapToInt(slot -> (int) slot - 1)
                .filter(entry -> entry != ABSENT && startsWith(entry, prefix))
                .boxed()
                .sorted(
                    (a, b) ->
                        Arrays.compareUnsigned(
                            data, a + HEADER_BYTES, keyEnd(a), data, b + HEADER_BYTES, keyEnd(b)))
                .mapToInt(Integer::intValue)
                .toArray());
  }

  private boolean startsWith(int entry, byte[] prefix) {
    int from = entry + HEADER_BYTES;
    return Arrays.equals(
        data, from, Math.min(keyEnd(entry), from + prefix.length), prefix, 0, prefix.length);
  }

  private void addIfAbsent(Key key, byte @Nullable [] value) {
    byte[] bytes = key.bytes();
    if (claim(key.hashCode(), bytes, 0, bytes.length)) {
      INTS.set(data, size, bytes.length);
      INTS.set(data, size + Integer.BYTES, value == null ? -1 : value.length);
      size += HEADER_BYTES;
      append(bytes, 0, bytes.length);
      if (value != null) {
        append(value, 0, value.length);
      }
    }
  }

  private void copyIfAbsent(Layer other, int hash, int entry) {
    int keyEnd = other.keyEnd(entry);
    if (claim(hash, other.data, entry + HEADER_BYTES, keyEnd)) {
      append(other.data, entry, keyEnd + Math.max(0, other.valueLength(entry)));
    }
  }

  /** Gives the key's slot to the next entry, unless an entry has it. Says whether it did. */
  private boolean claim(int hash, byte[] key, int from, int to) {
    int slot = slotOf(hash, key, from, to);
    if (slots[slot] != 0) {
      return false;
    }
    slots[slot] = (long) hash << 32 | (size + 1);
    count++;
    return true;
  }

  private int slotOf(int hash, byte[] key, int from, int to) {
    int mask = slots.length - 1;
    for (int at = hash & mask; ; at = (at + 1) & mask) {
      long slot = slots[at];
      int entry = (int) slot - 1;
      if (slot == 0
          || ((int) (slot >> 32) == hash
              && Arrays.equals(data, entry + HEADER_BYTES, keyEnd(entry), key, from, to))) {
        return at;
      }
    }
  }

  private void append(byte[] bytes, int from, int to) {
    System.arraycopy(bytes, from, data, size, to - from);
    size += to - from;
  }

  private Layer trimmed() {
    if (size < data.length - data.length / 4) {
      data = Arrays.copyOf(data, size);
    }
    return this;
  }

  private int keyEnd(int entry) {
    return entry + HEADER_BYTES + (int) INTS.get(data, entry);
  }

  private int valueLength(int entry) {
    return (int) INTS.get(data, entry + Integer.BYTES);
  }
}
