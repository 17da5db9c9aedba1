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

  /** How often {@link #put} has been called. */
  public int size() {
    return writes.size();
  }

  public byte[] keyAt(int put) {
    return writes.get(put).key;
  }

  public byte @Nullable [] valueAt(int put) {
    return writes.get(put).value;
  }

  /** About the heap that it holds. */
  public long bytes() {
    return bytes;
  }

  /** The latest write for each key, in key order, which RocksDB takes several times faster. */
  List<Write> sortedWrites() {
    List<Write> sorted = KeyOrder.sorted(writes, write -> write.key);
    List<Write> latest = new ArrayList<>(sorted.size());
    for (int i = 0; i < sorted.size(); i++) {
      if (i + 1 == sorted.size() || !Arrays.equals(sorted.get(i).key, sorted.get(i + 1).key)) {
        latest.add(sorted.get(i));
      }
    }
    return latest;
  }
}
