package io.millrace.connectors.jdbc;

import static io.millrace.connectors.jdbc.Cursor.NONE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.jdbc.Session.Field;
import io.millrace.connectors.row.BadRowException;
import io.millrace.status.SafeLog;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table in the order of its increasing column. A position is the count of rows read and the
 * last one's {@link Cursor} mark.
 *
 * <p>Transactions commit out of order, so the highest value that a poll sees becomes the ceiling
 * for reading only once the {@link Horizon} has reached it. What comes too late even so is found by
 * the {@link Audit}.
 */
final class TablePoller<T> implements SplitReader<T> {
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final JdbcSource<T> source;
  private final Session session;
  private final InstantSource clock;
  private final Cursor cursor;
  private final List<@Nullable Field> fields;
  private final Columns columns;
  private final Horizon horizon;
  private final @Nullable Audit audit;
  private long count;
  private long last;
  private long ceiling = NONE;
  private boolean hasCeiling;
  private boolean hasCaughtUp;
  private long nextPollMillis = Long.MIN_VALUE;

  TablePoller(JdbcSource<T> source, Session session, Split.Position after, InstantSource clock)
      throws SQLException {
    this.source = source;
    this.session = session;
    this.clock = clock;
    horizon = new Horizon(session, source.longestTransaction);
    count = after.number();
    try {
      cursor = new Cursor(session, session.require(source.column));
      fields = new ArrayList<>(session.find(source.mapping.columns()));
      last = count == 0 ? NONE : cursor.restored(after.mark());
      if (!source.allowsMissedRows) {
        Numbering.refuseCached(cursor);
      }
      audit = source.allowsMissedRows ? null : new Audit(cursor, count, last);
    } catch (ConnectorException | SQLException e) {
      session.close();
      throw e;
    }
    IntStream.range(0, fields.size())
        .filter(i -> !source.mapping.reads(i))
        .forEach(i -> fields.set(i, null));
    columns =
        new Columns(cursor, fields.stream().filter(Objects::nonNull).toList(), source.maxRowBytes);
  }

  @Override
  public void recall(byte[] memo) {
    if (audit != null) {
      audit.recall(memo);
    }
  }

  @Override
  public void recallPage(byte @Nullable [] page) {
    requireNonNull(audit).recallPage(page);
  }

  @Override
  public Next read(SourceBatch<T> batch) {
    try {
      if (audit != null && !audit.takeStock(batch)) {
        return Next.MORE;
      }
      if (clock.millis() >= nextPollMillis) {
        sight();
        nextPollMillis = clock.millis() + source.interval.toMillis();
      }
      OptionalLong safe = horizon.advance();
      if (safe.isPresent()) {
        ceiling = Math.max(ceiling, safe.getAsLong());
        hasCeiling = true;
      }
      if (!hasCeiling) {
        // Not caught up: a table must load, and a run must read, what was there at the start.
        LockSupport.parkNanos(PAUSE_NANOS);
        return Next.MORE;
      }
      if (last < ceiling) {
        page(batch);
      }
      if (audit != null) {
        audit.endBatch(batch, clock.millis());
      }
      hasCaughtUp |= last >= ceiling;
      return last < ceiling ? Next.MORE : Next.CAUGHT_UP;
    } catch (SQLException e) {
      throw Database.failure("read the table " + source.table, e);
    }
  }

  private void sight() throws SQLException {
    long highest = cursor.highest();
    boolean isBelow = highest != NONE && highest < last;
    if (isBelow && nextPollMillis == Long.MIN_VALUE) {
      SafeLog.of(JdbcSource.class)
          .warn(
              "All of {} is below what has been read. If it was refilled, give the source a new name.",
              source.description());
    }
    if (audit != null) {
      if (isBelow) {
        Numbering.refuseRestarted(cursor, last);
      }
      audit.checkRecent();
    }
    hasCeiling |= highest <= last;
    if (highest > last) {
      horizon.saw(highest);
    }
  }

  private void page(SourceBatch<T> batch) throws SQLException {
    // From the last row again, which shows a second one of its value.
    long after = last == NONE ? NONE : last - 1;
    int limit = columns.rowsInPage(after, ceiling);
    long[] written = horizon.written(cursor, last, ceiling, limit);
    long upTo = written.length == limit ? written[limit - 1] : ceiling;
    try (PreparedStatement query = cursor.rows(columns.selected, after, upTo, limit);
        ResultSet rows = query.executeQuery()) {
      int seen = 0;
      int passed = 0;
      long bytes = 0;
      // The whole page, full or not, since it is in memory already; unless it could not be sized.
      for (; rows.next(); seen++) {
        if (bytes >= 2 * Columns.PAGE_BYTES) {
          return;
        }
        long mark = cursor.markIn(rows);
        if (passed < written.length && written[passed] < mark) {
          break;
        } else if (mark > last) {
          passed += passed < written.length && written[passed] == mark ? 1 : 0;
          bytes += add(rows, batch, mark);
        } else if (seen > 0) {
          throw cursor.repeats();
        }
      }
      if (seen < limit && passed < written.length && !hasCaughtUp) {
        // A row is yet to commit, and what was there at the start may be above it.
        LockSupport.parkNanos(PAUSE_NANOS);
      } else if (seen < limit) {
        ceiling = last;
      }
    }
  }

  /** Returns the row's size. */
  private int add(ResultSet rows, SourceBatch<T> batch, long mark) throws SQLException {
    long sizeInTable = rows.getLong(2);
    @Nullable Object[] raw = new Object[fields.size()];
    for (int i = 0, index = 3; i < raw.length; i++) {
      Field field = fields.get(i);
      raw[i] = field == null ? null : session.read(rows, index++, field);
    }
    last = mark;
    count++;
    if (audit != null) {
      audit.read(mark);
    }
    int size = Values.size(raw);
    if (sizeInTable > source.maxRowBytes) {
      batch.addBad(
          "the row with %s %s has more than %d bytes (maxRowBytes)"
              .formatted(source.column, cursor.valueOf(mark), source.maxRowBytes),
          null,
          count,
          mark);
      return 0;
    }
    try {
      @Nullable Object[] row = new Object[raw.length];
      for (int i = 0; i < raw.length; i++) {
        row[i] =
            fields.get(i) == null
                ? null
                : Values.convert(raw[i], source.mapping.columns().get(i), Spelling.STANDARD);
      }
      batch.add(source.mapping.fromRow(row), size, count, mark);
    } catch (BadRowException e) {
      batch.addBad(
          String.valueOf(e.getMessage()), Arrays.deepToString(raw).getBytes(UTF_8), count, mark);
    }
    return size;
  }

  @Override
  public void close() {
    session.close();
  }
}
