package io.millrace.internal.input;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.state.internal.Key;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Looks ahead in a table's topic for a record that replaces a bad one. It compares only keys: a
 * replacement that is bad too is judged in its turn. A worker owns it, and waits for it.
 */
final class LaterRows {
  /** For all that it remembers, which spares a topic with many bad rows a scan for each. */
  private static final long MAX_BYTES = 4 << 20;

  private static final long ENTRY_BYTES = 112;

  /** The last offset of each key in a stretch of a partition, which ends before {@code next}. */
  private static final class Stretch {
    final Map<Key, Long> lastOffsets = new HashMap<>();
    long first;
    long next;
  }

  private final Log log;
  private final Map<Partition, Stretch> scanned = new HashMap<>();
  private long bytes;

  LaterRows(Log log) {
    this.log = log;
  }

  /** Whether the topic now holds a later record for this one's key. */
  boolean replace(LogRecord bad) {
    if (bad.key() == null || bad.partition().isSplit()) {
      return false;
    }
    Key key = Key.of(bad.key());
    return inItsPartition(bad, key) || inAnother(bad, key);
  }

  private boolean inItsPartition(LogRecord bad, Key key) {
    Stretch stretch = scanned.computeIfAbsent(bad.partition(), unused -> new Stretch());
    if (stretch.lastOffsets.getOrDefault(key, -1L) > bad.offset()) {
      return true;
    }
    if (bad.offset() >= stretch.next || bad.offset() + 1 < stretch.first) {
      if (bytes >= MAX_BYTES) {
        scanned.keySet().retainAll(List.of(bad.partition()));
        stretch.lastOffsets.clear();
        bytes = 0;
      }
      bytes -= stretch.lastOffsets.keySet().stream().mapToLong(LaterRows::weigh).sum();
      stretch.lastOffsets.clear();
      stretch.first = bad.offset() + 1;
      stretch.next = stretch.first;
    }
    return LogScan.find(
        log,
        Map.of(bad.partition(), stretch.next),
        record -> {
          Key found = record.key() == null ? null : Key.of(record.key());
          if (bytes < MAX_BYTES) {
            stretch.next = record.offset() + 1;
            if (found != null && stretch.lastOffsets.put(found, record.offset()) == null) {
              bytes += weigh(found);
            }
          }
          return key.equals(found);
        });
  }

  /** The correction may come from a producer with another partitioner. */
  private boolean inAnother(LogRecord bad, Key key) {
    List<Partition> others =
        log.describe(List.of(bad.partition().topic())).values().stream()
            .flatMap(topic -> LogScan.partitions(topic).stream())
            .filter(partition -> !partition.equals(bad.partition()))
            .toList();
    return !others.isEmpty()
        && LogScan.find(
            log,
            log.offsetsAt(others, Math.max(0, bad.timestamp() + 1)),
            record ->
                record.timestamp() > bad.timestamp() && Arrays.equals(record.key(), key.bytes()));
  }

  private static long weigh(Key key) {
    return ENTRY_BYTES + key.bytes().length;
  }
}
