package io.millrace.connectors.jdbc;

import static io.millrace.connectors.jdbc.Cursor.NONE;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceBatch;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Stops a poller behind which a row has appeared. For one thread at a time.
 *
 * <p>Rows may be deleted or move up at any time, which can hide a late one from any count. So the
 * mark of every row that has been read is kept for as long as the table has it, and a row without
 * one is late. The latest marks are the split's memo. The others are in its pages, each under the
 * end of its range, and come to the heap one at a time.
 *
 * <p>A memo is stored before its batch is processed, so it may be ahead of the position. A page
 * never is, since it takes only rows of earlier batches.
 */
final class Audit {
  private static final byte FORMAT = 1;

  /** Late rows mostly land near the top, so these are checked at each poll. */
  private static final int RECENT_ROWS = 1000;

  /** Some 40 KiB of timestamps, which is also what a commit writes of the memo. */
  private static final int PAGE_ROWS = 10_000;

  /** Older rows are checked in turns, which take a few hundredths of one connection's time. */
  private static final int ROWS_PER_TURN = 50_000;

  private static final long TURN_PAUSE_MILLIS = 1000;

  private final Cursor cursor;
  private final long rowsAtStart;
  private final long lastAtStart;

  /** Those above the last page. */
  private ReadMarks latest = ReadMarks.none(NONE, NONE);

  /** The rows that have been read up to the end of {@link #latest}, also those that have gone. */
  private long rows;

  private LongStream.Builder inBatch = LongStream.builder();
  private boolean changed;

  private @Nullable ReadMarks recalled;
  private long checkedUpTo = NONE;
  private long rowsLeftInTurn = ROWS_PER_TURN;
  private long turnMillis = Long.MIN_VALUE;

  Audit(Cursor cursor, long rowsAtStart, long lastAtStart) {
    this.cursor = cursor;
    this.rowsAtStart = rowsAtStart;
    this.lastAtStart = lastAtStart;
  }

  /** The first turn then takes all pages, or short runs would never come to the last. */
  void recall(byte[] memo) {
    ByteBuffer stored = ByteBuffer.wrap(memo);
    if (stored.get() == FORMAT) {
      rows = stored.getLong();
      latest = ReadMarks.decode(stored);
      rowsLeftInTurn = Long.MAX_VALUE;
    }
    if (latest.upTo() > lastAtStart) {
      latest = latest.endingAt(lastAtStart);
      rows = rowsAtStart;
    }
  }

  /** A page that has become empty is deleted, and its range goes to the next. */
  void recallPage(byte @Nullable [] stored) {
    ReadMarks page = stored == null ? null : ReadMarks.decode(ByteBuffer.wrap(stored));
    recalled =
        page == null || page.upTo() > latest.after()
            ? ReadMarks.none(/* after= */ checkedUpTo, /* upTo= */ latest.after())
            : page.above(checkedUpTo);
  }

  /**
   * Learns some of the rows that a reader which kept no marks has passed. Of those, only the number
   * can be checked. Says whether there were none left.
   */
  boolean takeStock(SourceBatch<?> batch) throws SQLException {
    if (latest.upTo() >= lastAtStart) {
      return true;
    }
    long[] marks = rising(cursor.firstMarks(latest.upTo(), lastAtStart, PAGE_ROWS));
    boolean ended = marks.length < PAGE_ROWS || marks[PAGE_ROWS - 1] == lastAtStart;
    rows += marks.length;
    if (ended && rows > rowsAtStart) {
      throw missed(rows - rowsAtStart, "up to " + cursor.valueOf(lastAtStart));
    }
    latest = latest.plus(marks, ended ? lastAtStart : marks[PAGE_ROWS - 1]);
    rows = ended ? rowsAtStart : rows;
    changed = true;
    closePage(batch);
    return ended;
  }

  /** Notes a row that has been read, above all others. */
  void read(long mark) {
    inBatch.add(mark);
  }

  /** Call at each poll, before any row is read. */
  void checkRecent() throws SQLException {
    if (cursor.hasNull()) {
      throw stop(
          "has rows in which %s is null, and polling cannot find them. Give them values, and make the column NOT NULL"
              .formatted(cursor.field().name()));
    }
    checkLatest(latest.belowLast(RECENT_ROWS));
  }

  /** Stores what the batch has read, and goes on with the check of older rows. */
  void endBatch(SourceBatch<?> batch, long nowMillis) throws SQLException {
    closePage(batch);
    long[] marks = inBatch.build().toArray();
    inBatch = LongStream.builder();
    if (marks.length > 0) {
      latest = latest.plus(marks, marks[marks.length - 1]);
      rows += marks.length;
    }
    if (changed || marks.length > 0) {
      byte[] encoded = latest.encode();
      ByteBuffer memo = ByteBuffer.allocate(1 + Long.BYTES + encoded.length);
      batch.remember(memo.put(FORMAT).putLong(rows).put(encoded).array());
      changed = false;
    }
    if (recalled != null || nowMillis >= turnMillis) {
      checkInTurn(batch, nowMillis);
    }
  }

  private void closePage(SourceBatch<?> batch) {
    if (latest.size() >= PAGE_ROWS + RECENT_ROWS) {
      long end = latest.belowLast(RECENT_ROWS);
      batch.rememberPage(end, latest.endingAt(end).encode());
      latest = latest.above(end);
      changed = true;
    }
  }

  private void checkInTurn(SourceBatch<?> batch, long nowMillis) throws SQLException {
    ReadMarks page = recalled;
    recalled = null;
    if (page != null) {
      long[] left = leftOf(page);
      if (left.length == 0 || left.length < page.size()) {
        batch.rememberPage(
            page.upTo(),
            left.length == 0 ? null : new ReadMarks(page.after(), page.upTo(), left).encode());
      }
      checkedUpTo = page.upTo();
      rowsLeftInTurn -= Math.max(left.length, RECENT_ROWS);
    }
    if (checkedUpTo == latest.after()) {
      checkLatest(latest.after());
      checkedUpTo = NONE;
      rowsLeftInTurn = 0;
    }
    if (rowsLeftInTurn > 0) {
      batch.askForPage(checkedUpTo + 1);
    } else {
      rowsLeftInTurn = ROWS_PER_TURN;
      turnMillis = nowMillis + TURN_PAUSE_MILLIS;
    }
  }

  private void checkLatest(long after) throws SQLException {
    if (after < latest.upTo()) {
      latest = latest.endingAt(after).plus(leftOf(latest.above(after)), latest.upTo());
    }
  }

  /** The marks that the table has in a range, all of which must have been read. */
  private long[] leftOf(ReadMarks read) throws SQLException {
    long[] marks = rising(cursor.firstMarks(read.after(), read.upTo(), read.size() + 1));
    for (long mark : marks) {
      if (!read.contains(mark)) {
        throw missed(1, "at " + cursor.valueOf(mark));
      }
    }
    return marks;
  }

  private long[] rising(long[] marks) {
    for (int i = 1; i < marks.length; i++) {
      if (marks[i] == marks[i - 1]) {
        throw cursor.repeats();
      }
    }
    return marks;
  }

  private ConnectorException missed(long count, String place) {
    return stop(
        ("has got %s with %s %s after higher ones had been read. Its writers draw values in blocks"
                + " (as Hibernate's allocationSize does), or take longer than"
                + " longestTransaction. Mend that; then give such rows new values, or give the source"
                + " a new name to read all again")
            .formatted(count == 1 ? "a row" : count + " rows", cursor.field().name(), place));
  }

  private ConnectorException stop(String fault) {
    return ConnectorException.fatal(
        "The table %s %s. To go on without such rows, use allowingMissedRows()."
            .formatted(cursor.session().given, fault),
        null);
  }
}
