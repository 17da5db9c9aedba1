package io.millrace.connectors.jdbc;

import static io.millrace.connectors.jdbc.Cursor.NONE;

import io.millrace.connect.SourceBatch;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * The marks that a poller has read, as runs of consecutive ones, which are stored with its
 * position. A row between two runs is late, whatever has been deleted or updated meanwhile. For one
 * thread at a time.
 */
final class ReadValues {
  /** Makes a memo of 64 KiB, which is written at each commit that has read a row. */
  static final int MAX_RUNS = 4096;

  private static final int MARKS_PER_LOOK = 1000;

  private final Cursor cursor;

  /** From each run's first mark to its last. What has been forgotten is one run from NONE. */
  private final TreeMap<Long, Long> runs = new TreeMap<>();

  private long lookedUpTo = NONE;
  private boolean changed;

  ReadValues(Cursor cursor, long last) {
    this.cursor = cursor;
    runs.put(NONE, last);
  }

  /** A memo may be ahead of the position, or behind it if a reader since has kept none. */
  void recall(byte[] memo) {
    long last = last();
    ByteBuffer stored = ByteBuffer.wrap(memo);
    runs.clear();
    while (stored.hasRemaining()) {
      runs.put(stored.getLong(), stored.getLong());
    }
    runs.tailMap(last, false).clear();
    runs.put(runs.lastKey(), last);
  }

  void storeIn(SourceBatch<?> batch) {
    if (!changed) {
      return;
    }
    ByteBuffer memo = ByteBuffer.allocate(2 * Long.BYTES * runs.size());
    runs.forEach((first, last) -> memo.putLong(first).putLong(last));
    batch.remember(memo.array());
    changed = false;
  }

  /** Notes a row that has been read, above all others. */
  void add(long mark) {
    changed = true;
    Map.Entry<Long, Long> top = runs.lastEntry();
    runs.put(top.getValue() == mark - 1 && top.getKey() != NONE ? top.getKey() : mark, mark);
    if (runs.size() > MAX_RUNS) {
      Map.Entry<Long, Long> oldest = runs.higherEntry(NONE);
      runs.remove(oldest.getKey());
      runs.put(NONE, oldest.getValue());
    }
  }

  /** Looks into every gap between runs. */
  OptionalLong findLateInAll() throws SQLException {
    lookedUpTo = NONE;
    OptionalLong late;
    do {
      late = findLateInTurn();
    } while (late.isEmpty() && lookedUpTo != NONE);
    return late;
  }

  /** Looks into the next few gaps. A long run is passed over, since no row in it can be late. */
  OptionalLong findLateInTurn() throws SQLException {
    if (lookedUpTo == NONE && runs.size() > 1) {
      dropPurged();
    }
    long after = Math.max(lookedUpTo, runs.floorEntry(lookedUpTo).getValue());
    long[] marks =
        after >= last()
            ? new long[0]
            : cursor.firstMarks(after, runs.lastKey() - 1, MARKS_PER_LOOK);
    lookedUpTo = marks.length < MARKS_PER_LOOK ? NONE : marks[MARKS_PER_LOOK - 1];
    for (long mark : marks) {
      if (runs.floorEntry(mark).getValue() < mark) {
        return OptionalLong.of(mark);
      }
    }
    return OptionalLong.empty();
  }

  /** Any row that comes where all have gone is late. The last run stays, as the position. */
  private void dropPurged() throws SQLException {
    long lowest = cursor.lowest();
    changed |=
        runs.headMap(runs.lastKey())
            .values()
            .removeIf(last -> last != NONE && (lowest == NONE || last < lowest));
    runs.putIfAbsent(NONE, NONE);
  }

  private long last() {
    return runs.lastEntry().getValue();
  }
}
