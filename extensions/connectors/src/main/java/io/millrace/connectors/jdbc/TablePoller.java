package io.millrace.connectors.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SourceBatch;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.internal.Counts;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.jdbc.Session.Field;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.ColumnType.Kind;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Reads a table in the order of its increasing column. A position is the count of rows read and the
 * last one's value, with a timestamp in microseconds.
 *
 * <p>Transactions commit out of order, so the highest value that a poll sees becomes the ceiling
 * for reading only once the {@link Horizon} has reached it.
 */
final class TablePoller<T> implements SplitReader<T> {
  private static final int PAGE_ROWS = 2000;
  private static final long NONE = Long.MIN_VALUE;
  private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final JdbcSource<T> source;
  private final Session session;
  private final InstantSource clock;
  private final Field increasing;
  private final List<@Nullable Field> fields;
  private final Horizon horizon;
  private long count;
  private long last;
  private long ceiling = NONE;
  private boolean hasCeiling;
  private long nextPollMillis = Long.MIN_VALUE;

  TablePoller(JdbcSource<T> source, Session session, Split.Position after, InstantSource clock) {
    this.source = source;
    this.session = session;
    this.clock = clock;
    horizon = new Horizon(session, source.longestTransaction);
    count = after.number();
    last = count == 0 ? NONE : after.mark();
    try {
      increasing = session.require(source.column);
      fields = new ArrayList<>(session.find(source.mapping.columns()));
    } catch (ConnectorException e) {
      session.close();
      throw e;
    }
    IntStream.range(0, fields.size())
        .filter(i -> !source.mapping.reads(i))
        .forEach(i -> fields.set(i, null));
  }

  @Override
  public Next read(SourceBatch<T> batch) {
    try {
      if (clock.millis() >= nextPollMillis) {
        sight(nextPollMillis == Long.MIN_VALUE);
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
      return last < ceiling ? Next.MORE : Next.CAUGHT_UP;
    } catch (SQLException e) {
      throw Database.failure("read the table " + source.table, e);
    }
  }

  private void sight(boolean first) throws SQLException {
    try (PreparedStatement query =
            session.prepare("SELECT MAX(" + increasing.quoted() + ") FROM " + session.table);
        ResultSet row = query.executeQuery()) {
      row.next();
      long highest = markOf(Session.read(row, 1, increasing));
      if (highest != NONE && highest < last && first) {
        LoggerFactory.getLogger(JdbcSource.class)
            .warn(
                "All of {} is below what has been read. If it was refilled, give the source a new name.",
                source.description());
      }
      hasCeiling |= highest <= last;
      if (highest > last) {
        horizon.saw(highest);
      }
    }
  }

  private void page(SourceBatch<T> batch) throws SQLException {
    String by = increasing.quoted();
    String selected =
        Stream.concat(Stream.of(increasing), fields.stream().filter(Objects::nonNull))
            .map(Field::quoted)
            .collect(Collectors.joining(", "));
    // From the last row again, which shows a second one of its value.
    String sql =
        "SELECT %s FROM %s WHERE %s <= ?%s ORDER BY %3$s"
            .formatted(selected, session.table, by, last == NONE ? "" : " AND " + by + " >= ?");
    try (PreparedStatement query =
        session.prepare(session.isPostgres ? sql + " LIMIT " + PAGE_ROWS : sql)) {
      query.setMaxRows(PAGE_ROWS);
      session.bind(query, 1, increasing, valueOf(ceiling));
      if (last != NONE) {
        session.bind(query, 2, increasing, valueOf(last));
      }
      try (ResultSet rows = query.executeQuery()) {
        int seen = 0;
        // The whole page, full or not: it is in memory already.
        while (rows.next()) {
          long mark = markOf(Session.read(rows, 1, increasing));
          if (mark > last) {
            add(rows, batch, mark);
          } else if (seen > 0) {
            throw unfit("has the same value in two rows");
          }
          seen++;
        }
        if (seen < PAGE_ROWS) {
          ceiling = last;
        }
      }
    }
  }

  private void add(ResultSet rows, SourceBatch<T> batch, long mark) throws SQLException {
    @Nullable Object[] raw = new Object[fields.size()];
    for (int i = 0, index = 2; i < raw.length; i++) {
      Field field = fields.get(i);
      raw[i] = field == null ? null : Session.read(rows, index++, field);
    }
    last = mark;
    count++;
    try {
      @Nullable Object[] row = new Object[raw.length];
      for (int i = 0; i < raw.length; i++) {
        row[i] =
            fields.get(i) == null
                ? null
                : Values.convert(raw[i], source.mapping.columns().get(i), Spelling.STANDARD);
      }
      batch.add(source.mapping.fromRow(row), Values.size(raw), count, mark);
    } catch (BadRowException e) {
      batch.addBad(
          String.valueOf(e.getMessage()), Arrays.deepToString(raw).getBytes(UTF_8), count, mark);
    }
  }

  private long markOf(@Nullable Object value) {
    if (value == null) {
      return NONE;
    }
    try {
      if (isTimestamp()) {
        return Counts.of(value);
      } else if (value instanceof Number) {
        return (Long)
            requireNonNull(
                Values.convert(
                    value, ColumnSpec.required(source.column, ColumnType.LONG), Spelling.STANDARD));
      }
    } catch (BadRowException e) {
      throw unfit("has a fraction, or a value out of range");
    }
    throw unfit("is neither a whole number nor a timestamp");
  }

  private Object valueOf(long mark) {
    return isTimestamp() ? Counts.toTime(mark, TimeUnit.MICROSECONDS, Kind.INSTANT) : (Object) mark;
  }

  private boolean isTimestamp() {
    return increasing.hasZone() || increasing.sqlType() == Types.TIMESTAMP;
  }

  private ConnectorException unfit(String fault) {
    return ConnectorException.fatal(
        "The column %s of %s %s. Poll by a unique, rising one, such as an identity column."
            .formatted(source.column, source.table, fault),
        null);
  }

  @Override
  public void close() {
    session.close();
  }
}
