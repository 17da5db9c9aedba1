package io.millrace.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.process.Header;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One partition's records. Markers, aborted records and compacted ones are gaps in the offsets,
 * which is all that a reader sees of them. The cluster's thread owns it.
 */
final class MemoryPartition {
  final Partition name;
  boolean heldBack;

  private final List<LogRecord> records = new ArrayList<>();

  /** Each open transaction's first offset here. */
  private final NavigableSet<Long> openFrom = new TreeSet<>();

  private long start;
  private long end;

  MemoryPartition(Partition name) {
    this.name = name;
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  int size() {
    return records.size();
  }

  long lastStable() {
    return openFrom.isEmpty() ? end : Math.max(start, openFrom.first());
  }

  LogRecord append(
      long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    LogRecord record = new LogRecord(name, end++, timestamp, key, value, headers);
    records.add(record);
    return record;
  }

  void skipTo(long offset) {
    end = Math.max(end, offset);
  }

  void openTransaction(long firstOffset) {
    openFrom.add(firstOffset);
  }

  /** Writes the marker of the transaction that wrote these records. */
  void endTransaction(List<LogRecord> written, boolean commit) {
    long firstOffset = written.get(0).offset();
    openFrom.remove(firstOffset);
    end++;
    if (!commit) {
      Set<Long> aborted = written.stream().map(LogRecord::offset).collect(Collectors.toSet());
      between(firstOffset, end).removeIf(record -> aborted.contains(record.offset()));
    }
  }

  /**
   * Returns copies, so that changing their bytes cannot alter the log. They lie in one array, so
   * code that takes a slice for its whole array fails here.
   */
  Fetched read(long from, int limit, long limitBytes) {
    long stable = Math.max(from, lastStable());
    List<LogRecord> available = between(from, stable);
    int count = 0;
    int bytes = 0;
    while (count < Math.min(limit, available.size()) && bytes < limitBytes) {
      bytes += available.get(count++).bytes();
    }
    List<LogRecord> taken = available.subList(0, count);
    long next = count < available.size() ? taken.get(count - 1).offset() + 1 : stable;
    Fetched batch = new Fetched(name, count, next);
    ByteBuffer shared = ByteBuffer.allocate(bytes);
    for (LogRecord it : taken) {
      int keyStart = shared.position();
      int keyLength = put(it.key(), shared);
      int valueStart = shared.position();
      int valueLength = put(it.value(), shared);
      batch.add(
          it.offset(),
          it.timestamp(),
          shared.array(),
          keyStart,
          keyLength,
          valueStart,
          valueLength,
          copy(it.headers()));
    }
    return batch;
  }

  private static int put(byte @Nullable [] bytes, ByteBuffer into) {
    if (bytes == null) {
      return -1;
    }
    into.put(bytes);
    return bytes.length;
  }

  long offsetAt(long timestamp) {
    return records.stream()
        .filter(record -> record.timestamp() >= timestamp)
        .mapToLong(LogRecord::offset)
        .findFirst()
        .orElse(end);
  }

  void purge(long before) {
    if (before > start && before <= end) {
      between(start, before).clear();
      start = before;
    }
  }

  void compact(long tombstonesBefore) {
    List<LogRecord> stable = between(start, lastStable());
    Map<ByteBuffer, Long> latest = new HashMap<>();
    stable.forEach(record -> latest.put(keyOf(record), record.offset()));
    stable.removeIf(
        record ->
            requireNonNull(latest.get(keyOf(record))) != record.offset()
                || (record.value() == null && record.timestamp() <= tombstonesBefore));
  }

  private List<LogRecord> between(long fromOffset, long toOffset) {
    return records.subList(indexOf(fromOffset), indexOf(toOffset));
  }

  /** The index of the first record at or after an offset. */
  private int indexOf(long offset) {
    LogRecord probe = new LogRecord(name, offset, 0, null, null, List.of());
    int index =
        Collections.binarySearch(records, probe, Comparator.comparingLong(LogRecord::offset));
    return index < 0 ? -index - 1 : index;
  }

  private static ByteBuffer keyOf(LogRecord record) {
    return ByteBuffer.wrap(requireNonNull(record.key()));
  }

  private static List<Header> copy(List<Header> headers) {
    return headers.isEmpty()
        ? List.of()
        : headers.stream().map(h -> new Header(h.name(), copy(h.value()))).toList();
  }

  private static byte @Nullable [] copy(byte @Nullable [] bytes) {
    return bytes == null ? null : bytes.clone();
  }
}
