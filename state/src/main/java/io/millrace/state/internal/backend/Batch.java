package io.millrace.state.internal.backend;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes for one backend: puts and deletes, then range deletes, then the {@link #putLast} entries.
 * Those hold the changelog positions, so a crash in the middle leaves the old positions, and
 * replaying from there writes every key of the batch again. Filled by one thread, then handed on.
 */
public final class Batch {
  record Range(byte[] from, byte[] to) {}

  /** Where a write lies, and what sorting it takes. */
  private static final int WRITE_BYTES = 32;

  final Writes writes = new Writes();
  final List<Range> ranges = new ArrayList<>();
  final Writes last = new Writes();
  private long bytes;

  /** Sets a key, or with null deletes it. The latest call for a key wins. */
  public void put(byte[] key, byte @Nullable [] value) {
    writes.add(key, value);
    bytes += WRITE_BYTES + key.length + (value == null ? 0 : value.length);
  }

  public void deleteRange(byte[] from, byte[] to) {
    ranges.add(new Range(from, to));
    bytes += WRITE_BYTES;
  }

  public void putLast(byte[] key, byte[] value) {
    last.add(key, value);
  }

  /** How often {@link #put} has been called. */
  public int size() {
    return writes.size();
  }

  public byte[] keyAt(int put) {
    return writes.key(put);
  }

  public byte @Nullable [] valueAt(int put) {
    return writes.value(put);
  }

  /** About the heap that it holds. */
  public long bytes() {
    return bytes;
  }
}
