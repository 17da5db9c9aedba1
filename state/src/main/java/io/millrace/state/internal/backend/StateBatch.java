package io.millrace.state.internal.backend;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Writes for one backend: puts and deletes, then range deletes, then the {@link #putLast} entries.
 * Those hold the changelog positions, so a crash in the middle leaves the old positions, and
 * replaying from there writes every key of the batch again. Filled by one thread, then handed on.
 */
public final class StateBatch {
  record Range(byte[] from, byte[] to) {}

  /** Where a write lies, and what sorting it takes. */
  private static final int WRITE_BYTES = 40;

  /** A range and the headers of its arrays. */
  private static final int RANGE_BYTES = 72;

  private final Writes writes = new Writes();
  final List<Range> ranges = new ArrayList<>();
  final Writes last = new Writes();
  private long bytes;
  private @Nullable List<SortedWrites> sorted;

  /** One that is only for writing, and acts as if it had been given all that these were. */
  static StateBatch joining(List<StateBatch> oldestFirst) {
    StateBatch joined = new StateBatch();
    joined.sorted = oldestFirst.stream().flatMap(batch -> batch.sorted().stream()).toList();
    for (StateBatch batch : oldestFirst) {
      joined.bytes += batch.bytes;
      joined.ranges.addAll(batch.ranges);
      for (int i = 0; i < batch.last.size(); i++) {
        joined.last.add(batch.last.key(i), batch.last.value(i));
      }
    }
    return joined;
  }

  /** Sets a key, or with null deletes it. The latest call for a key wins. */
  public void put(byte[] key, byte @Nullable [] value) {
    writes.add(key, value);
    bytes += WRITE_BYTES + key.length + (value == null ? 0 : value.length);
  }

  /** The same for a key in two parts. */
  public void put(byte[] prefix, byte[] rest, byte @Nullable [] value) {
    writes.add(prefix, rest, value);
    bytes += WRITE_BYTES + prefix.length + rest.length + (value == null ? 0 : value.length);
  }

  public void deleteRange(byte[] from, byte[] to) {
    Range range = new Range(from, to);
    ranges.add(range);
    bytes += bytesOf(range);
  }

  private static long bytesOf(Range range) {
    return (long) RANGE_BYTES + range.from().length + range.to().length;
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

  /** Its puts and deletes in runs, oldest first. Nothing may be added after this. */
  List<SortedWrites> sorted() {
    if (sorted == null) {
      sorted = size() == 0 ? List.of() : List.of(new SortedWrites(writes));
    }
    return sorted;
  }

  /** The heap that it holds once it is sorted. */
  long sortedBytes() {
    return sorted().stream().mapToLong(SortedWrites::heapBytes).sum()
        + WRITE_BYTES
        + ranges.stream().mapToLong(StateBatch::bytesOf).sum();
  }

  /** Key order is what a table file needs, and RocksDB's buffer takes it several times faster. */
  Merge inOrder() {
    return new Merge(sorted(), new byte[0]);
  }

  Merge lastInOrder() {
    return new Merge(List.of(new SortedWrites(last)), new byte[0]);
  }
}
