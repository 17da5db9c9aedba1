package io.millrace.connectors.jdbc;

import static io.millrace.connectors.jdbc.Cursor.NONE;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceBatch;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;

/**
 * Stops a poller behind which a row has appeared. For one thread at a time.
 *
 * <p>Rows may be deleted or move up at any time, so what has been read can only shrink in the
 * table. Late rows mostly land near the top, where every mark is remembered and no delete can hide
 * one. Below that the table is cut into stretches, of which each check counts one. A start compares
 * the number of all rows read. A delete can hide a late row from a count, so the gaps between the
 * {@link ReadValues} are searched as well.
 */
final class Audit {
  /** Between this many marks and twice as many are remembered. */
  private static final int RECENT_ROWS = 1000;

  /** Counted in some milliseconds by an index. */
  private static final int STRETCH_ROWS = 50_000;

  /** The pause after a check, by which checks take about a hundredth of the database's time. */
  private static final int COUNTED_PER_MILLISECOND = 100;

  /** The marks after the stretch before it, and up to this one. */
  private record Stretch(long upTo, long rows) {}

  private final Cursor cursor;
  private final List<Stretch> stretches = new ArrayList<>();

  /** The marks above the last stretch, rising. */
  private final long[] recent = new long[2 * RECENT_ROWS];

  private final ReadValues values;
  private int recentCount;
  private long last;
  private int turn;
  private long dueMillis = Long.MIN_VALUE;

  /** Takes stock of the table up to a position. */
  Audit(Cursor cursor, long rowsRead, long last) throws SQLException {
    this.cursor = cursor;
    this.last = last;
    values = new ReadValues(cursor, last);
    long[] falling = last == NONE ? new long[0] : cursor.lastMarks(NONE, last, RECENT_ROWS);
    if (falling.length == RECENT_ROWS) {
      survey(falling[RECENT_ROWS - 1], rowsRead / STRETCH_ROWS + 1);
    }
    for (int i = falling.length - 1; i >= 0; i--) {
      if (falling[i] > top()) {
        recent[recentCount++] = falling[i];
      }
    }
    long rows = recentCount + stretches.stream().mapToLong(Stretch::rows).sum();
    if (rows > rowsRead) {
      throw missed(rows - rowsRead, "up to " + cursor.valueOf(last));
    }
  }

  void recall(byte[] memo) throws SQLException {
    values.recall(memo);
    refuse(values.findLateInAll());
  }

  void storeIn(SourceBatch<?> batch) {
    values.storeIn(batch);
  }

  private void refuse(OptionalLong late) {
    if (late.isPresent()) {
      throw missed(1, "at " + cursor.valueOf(late.getAsLong()));
    }
  }

  /** In parts, since one count of a large table could time out. */
  private void survey(long upTo, long parts) throws SQLException {
    long lowest = cursor.lowest();
    long width = upTo / parts - lowest / parts;
    for (long part = 1; part < parts && width > 1 && lowest != NONE; part++) {
      long end = Math.min(lowest + part * width, upTo);
      extend(end, cursor.count(top(), end));
    }
    extend(upTo, cursor.count(top(), upTo));
  }

  /** Notes a row that has been read, above all others. */
  void read(long mark) {
    if (recentCount == recent.length) {
      extend(recent[RECENT_ROWS - 1], RECENT_ROWS);
      System.arraycopy(recent, RECENT_ROWS, recent, 0, RECENT_ROWS);
      recentCount = RECENT_ROWS;
    }
    recent[recentCount++] = mark;
    last = mark;
    values.add(mark);
  }

  void check(long nowMillis) throws SQLException {
    if (nowMillis < dueMillis) {
      return;
    }
    if (cursor.hasNull()) {
      throw stop(
          "has rows in which %s is null, and polling cannot find them. Give them values, and make the column NOT NULL"
              .formatted(cursor.field().name()));
    }
    if (last != NONE) {
      checkRecent();
      refuse(values.findLateInTurn());
    }
    dueMillis = nowMillis + (stretches.isEmpty() ? 0 : checkStretch() / COUNTED_PER_MILLISECOND);
  }

  private void checkRecent() throws SQLException {
    long[] now = cursor.firstMarks(top(), last, recentCount + 1);
    int known = 0;
    for (long mark : now) {
      if (known > 0 && recent[known - 1] == mark) {
        throw cursor.repeats();
      }
      known = Arrays.binarySearch(recent, known, recentCount, mark) + 1;
      if (known <= 0) {
        throw missed(1, "at " + cursor.valueOf(mark));
      }
    }
    System.arraycopy(now, 0, recent, 0, now.length);
    recentCount = now.length;
  }

  /** Returns how many rows it has counted. */
  private long checkStretch() throws SQLException {
    int index = turn % stretches.size();
    Stretch stretch = stretches.get(index);
    Stretch before = index == 0 ? new Stretch(NONE, 0) : stretches.get(index - 1);
    long rows = cursor.count(before.upTo(), stretch.upTo());
    if (rows > stretch.rows()) {
      String from = index == 0 ? "" : "after " + cursor.valueOf(before.upTo()) + " and ";
      throw missed(rows - stretch.rows(), from + "up to " + cursor.valueOf(stretch.upTo()));
    }
    // What a purge has emptied must not lengthen the round.
    if (index > 0 && before.rows() + rows == 0) {
      stretches.remove(--index);
    }
    stretches.set(index, new Stretch(stretch.upTo(), rows));
    turn = index + 1;
    return rows;
  }

  private void extend(long upTo, long rows) {
    int index = stretches.size() - 1;
    if (index >= 0 && stretches.get(index).rows() + rows <= STRETCH_ROWS) {
      stretches.set(index, new Stretch(upTo, stretches.get(index).rows() + rows));
    } else {
      stretches.add(new Stretch(upTo, rows));
    }
  }

  private long top() {
    return stretches.isEmpty() ? NONE : stretches.get(stretches.size() - 1).upTo();
  }

  private ConnectorException missed(long rows, String place) {
    return stop(
        ("has got %s with %s %s after higher ones had been read. Its writers draw values in blocks"
                + " (as Hibernate's allocationSize does), or take longer than"
                + " longestTransaction. Mend that; then give such rows new values, or give the source"
                + " a new name to read all again")
            .formatted(rows == 1 ? "a row" : rows + " rows", cursor.field().name(), place));
  }

  private ConnectorException stop(String fault) {
    return ConnectorException.fatal(
        "The table %s %s. To go on without such rows, use allowingMissedRows()."
            .formatted(cursor.session().given, fault),
        null);
  }
}
