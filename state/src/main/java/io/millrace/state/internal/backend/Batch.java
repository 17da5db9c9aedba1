package io.millrace.state.internal.backend;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes for one backend: puts and deletes, then range deletes, then the {@link #putLast} entries.
 * Those hold the changelog positions, so a crash in the middle leaves the old positions, and
 * replaying from there writes every key of the batch again. Filled by one thread, then handed on.
 */
public final class Batch {
  /** A put, or with a null value a delete. */
  static final class Write {
    final byte[] key;
    final byte @Nullable [] value;

    /** Eight telling bytes of the key, so that sorting seldom has to follow the pointer. */
    private long sortBits;

    Write(byte[] key, byte @Nullable [] value) {
      this.key = key;
      this.value = value;
    }
  }

  record Range(byte[] from, byte[] to) {}

  private static final int WRITE_BYTES = 64;

  private final List<Write> writes = new ArrayList<>();
  final List<Range> ranges = new ArrayList<>();
  final List<Write> last = new ArrayList<>();
  private long bytes;

  /** Sets a key, or with null deletes it. The latest call for a key wins. */
  public void put(byte[] key, byte @Nullable [] value) {
    writes.add(new Write(key, value));
    bytes += WRITE_BYTES + key.length + (value == null ? 0 : value.length);
  }

  public void deleteRange(byte[] from, byte[] to) {
    ranges.add(new Range(from, to));
    bytes += WRITE_BYTES;
  }

  public void putLast(byte[] key, byte[] value) {
    last.add(new Write(key, value));
  }

  /** About the heap that it holds. */
  public long bytes() {
    return bytes;
  }

  /** The latest write for each key, in key order, which RocksDB takes several times faster. */
  List<Write> sortedWrites() {
    if (writes.isEmpty()) {
      return writes;
    }
    int shared = sharedPrefixLength();
    for (Write write : writes) {
      for (int i = shared; i < shared + Long.BYTES; i++) {
        write.sortBits = write.sortBits << 8 | (i < write.key.length ? write.key[i] & 0xFF : 0);
      }
    }
    writes.sort(Batch::compare);
    List<Write> latest = new ArrayList<>(writes.size());
    for (int i = 0; i < writes.size(); i++) {
      if (i + 1 == writes.size() || compare(writes.get(i), writes.get(i + 1)) != 0) {
        latest.add(writes.get(i));
      }
    }
    return latest;
  }

  private static int compare(Write a, Write b) {
    return a.sortBits != b.sortBits
        ? Long.compareUnsigned(a.sortBits, b.sortBits)
        : Arrays.compareUnsigned(a.key, b.key);
  }

  private int sharedPrefixLength() {
    byte[] first = writes.get(0).key;
    int shared = first.length;
    for (Write write : writes) {
      int differsAt = Arrays.mismatch(first, write.key);
      shared = differsAt < 0 ? shared : Math.min(shared, differsAt);
    }
    return shared;
  }
}
