package io.millrace.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.TimeCounts;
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
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The rising column of a polled table. Its values are handled as <em>marks</em>: a whole number
 * itself, and a timestamp in microseconds. A range is of the marks after one and up to another.
 */
record Cursor(Session session, Field field) {
  /** Below every mark. */
  static final long NONE = Long.MIN_VALUE;

  /**
   * Added to the marks of a MySQL {@code TIMESTAMP}. A stored mark without it counts the time that
   * the server's own zone shows, and not UTC.
   */
  private static final long IN_UTC = 1L << 62;

  /** The mark for one that a position holds. */
  long restored(long stored) throws SQLException {
    if (bias() == 0 || stored >= IN_UTC) {
      return stored;
    }
    try (PreparedStatement query =
        session.prepare("SELECT CONVERT_TZ(CAST(? AS DATETIME(6)), ?, '+00:00')")) {
      session.bind(query, 1, field, valueOf(stored + IN_UTC));
      query.setString(2, session.zoneAtStart());
      return markIn(query);
    }
  }

  long highest() throws SQLException {
    try (PreparedStatement query =
        session.prepare("SELECT MAX(%s) FROM %s".formatted(field.quoted(), session.table))) {
      return markIn(query);
    }
  }

  boolean hasNull() throws SQLException {
    if (!field.isNullable()) {
      return false;
    }
    String sql = "SELECT 1 FROM " + session.table + " WHERE " + field.quoted() + " IS NULL";
    try (PreparedStatement query = session.prepare(sql, 1);
        ResultSet row = query.executeQuery()) {
      return row.next();
    }
  }

  /** The query for the first rows of a range, with this column and then the others. */
  PreparedStatement rows(String others, long after, long upTo, int limit) throws SQLException {
    String by = field.quoted();
    String sql = "SELECT " + by + others + from(after) + " ORDER BY " + by;
    return bound(session.prepare(sql, limit), after, upTo);
  }

  /** The first marks of a range, rising. */
  long[] firstMarks(long after, long upTo, int limit) throws SQLException {
    return marks(rows("", after, upTo, limit));
  }

  /** The mark in a row's first column. */
  long markIn(ResultSet row) throws SQLException {
    Object value = session.read(row, 1, field);
    if (value == null) {
      // No range holds a null, but MySQL's drivers give one for 0000-00-00.
      throw unfit("has a zero date");
    } else if (!isTimestamp() && !(value instanceof Number)) {
      throw unfit("is neither a whole number nor a timestamp");
    }
    long mark;
    try {
      mark = isTimestamp() ? TimeCounts.of(value) + bias() : whole(value);
    } catch (BadRowException e) {
      mark = NONE;
    }
    if (mark == NONE || mark == Long.MAX_VALUE) {
      throw unfit("has a fraction, or a value out of range");
    }
    return mark;
  }

  Object valueOf(long mark) {
    return isTimestamp()
        ? TimeCounts.toTime(mark - bias(), TimeUnit.MICROSECONDS, Kind.INSTANT)
        : (Object) mark;
  }

  ConnectorException repeats() {
    return unfit("has the same value in two rows");
  }

  private ConnectorException unfit(String fault) {
    return ConnectorException.fatal(
        "The column %s of %s %s. Poll by a unique, rising one, such as an identity column."
            .formatted(field.name(), session.given, fault),
        null);
  }

  private long whole(@Nullable Object number) {
    ColumnSpec column = ColumnSpec.required(field.name(), ColumnType.LONG);
    return (Long) requireNonNull(Values.convert(number, column, Spelling.STANDARD));
  }

  private long markIn(PreparedStatement query) throws SQLException {
    try (ResultSet row = query.executeQuery()) {
      row.next();
      return session.read(row, 1, field) == null ? NONE : markIn(row);
    }
  }

  private long[] marks(PreparedStatement query) throws SQLException {
    LongStream.Builder marks = LongStream.builder();
    try (query;
        ResultSet rows = query.executeQuery()) {
      while (rows.next()) {
        marks.add(markIn(rows));
      }
    }
    return marks.build().toArray();
  }

  /** Open at the top, so that a time with digits below microseconds is where its mark is. */
  private String from(long after) {
    return " FROM %s WHERE %s < ?%s"
        .formatted(
            session.table, field.quoted(), after == NONE ? "" : " AND " + field.quoted() + " >= ?");
  }

  private PreparedStatement bound(PreparedStatement query, long after, long upTo)
      throws SQLException {
    session.bind(query, 1, field, valueOf(upTo + 1));
    if (after != NONE) {
      session.bind(query, 2, field, valueOf(after + 1));
    }
    return query;
  }

  boolean isTimestamp() {
    return field.hasZone() || field.sqlType() == Types.TIMESTAMP;
  }

  private long bias() {
    return session.dialect == Dialect.MYSQL && field.typeName().equals("TIMESTAMP") ? IN_UTC : 0;
  }
}
