package io.millrace.connectors.jdbc;

import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.Split;
import io.millrace.connect.SplitReader;
import io.millrace.connectors.internal.OriginalRows;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;

/**
 * Polls a table or view for rows with a higher value in one column. Immutable.
 *
 * <pre>{@code
 * Source.from("orders", JdbcSource.polling(database, "orders", "id", RowMapping.of(Order.class)))
 * }</pre>
 *
 * <p>The column is a whole number or a timestamp: unique, never null, and rising as rows are
 * written. Each row is then read once, and a row that breaks this stops the application. Deletes
 * are not seen, nor updates that leave the column as it is.
 */
public final class JdbcSource<T> implements SourceConnector<T, String, T> {
  private static final Duration MAX_WAIT = Duration.ofMinutes(10);

  final Database database;
  final String table;
  final String column;
  final RowMapping<T> mapping;
  final Duration longestTransaction;
  final Duration interval;
  final boolean allowsMissedRows;
  final int maxRowBytes;

  private JdbcSource(
      Database database,
      String table,
      String column,
      RowMapping<T> mapping,
      Duration longestTransaction,
      Duration interval,
      boolean allowsMissedRows,
      int maxRowBytes) {
    Session.refuseNested(mapping.columns());
    this.database = database;
    this.table = table;
    this.column = column;
    this.mapping = mapping;
    this.longestTransaction = longestTransaction;
    this.interval = interval;
    this.allowsMissedRows = allowsMissedRows;
    this.maxRowBytes = maxRowBytes;
  }

  /**
   * Reads all rows, and then looks for more each second.
   *
   * @param table its exact name, with its schema and a dot in front if need be
   */
  public static <T> JdbcSource<T> polling(
      Database database, String table, String increasingColumn, RowMapping<T> mapping) {
    return new JdbcSource<>(
        database,
        table,
        increasingColumn,
        mapping,
        Duration.ofSeconds(5),
        Duration.ofSeconds(1),
        false,
        16 << 20);
  }

  public JdbcSource<T> every(Duration interval) {
    if (interval.isNegative()) {
      throw new IllegalArgumentException("The interval cannot be negative: " + interval);
    }
    return new JdbcSource<>(
        database,
        table,
        column,
        mapping,
        longestTransaction,
        interval,
        allowsMissedRows,
        maxRowBytes);
  }

  /**
   * How long a writer may take from drawing a value to committing it, 5 s unless told. A row is
   * read only when it has been visible this long, so that all lower ones are too. In PostgreSQL and
   * MariaDB this need only last until the writer's first write to the table: its commit is awaited.
   */
  public JdbcSource<T> longestTransaction(Duration time) {
    if (time.isNegative() || time.compareTo(MAX_WAIT) > 0) {
      throw new IllegalArgumentException(
          "longestTransaction must be from zero to 10 minutes, not " + time);
    }
    return new JdbcSource<>(
        database, table, column, mapping, time, interval, allowsMissedRows, maxRowBytes);
  }

  /**
   * Goes on without the rows that have null in the column, or that appear below one that has been
   * read. The table is no longer checked for them, and the source is at most once.
   */
  public JdbcSource<T> allowingMissedRows() {
    return new JdbcSource<>(
        database, table, column, mapping, longestTransaction, interval, true, maxRowBytes);
  }

  /**
   * In PostgreSQL and MariaDB, a row with more text and bytes than this is a dead letter and is not
   * fetched. It is 16 MiB unless told.
   */
  public JdbcSource<T> maxRowBytes(int bytes) {
    if (bytes < 1) {
      throw new IllegalArgumentException("maxRowBytes must be positive, not " + bytes);
    }
    return new JdbcSource<>(
        database, table, column, mapping, longestTransaction, interval, allowsMissedRows, bytes);
  }

  @Override
  public String description() {
    return "the table " + table + ", polled by " + column;
  }

  @Override
  public Guarantee guarantee() {
    return allowsMissedRows ? Guarantee.AT_MOST_ONCE : Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean isBounded() {
    return false;
  }

  @Override
  public List<Split> splits() {
    return List.of(new Split(table + "." + column));
  }

  @Override
  public SplitReader<T> open(Split split, Split.Position after, InstantSource clock) {
    try {
      return new TablePoller<>(this, Session.open(database, table), after, clock);
    } catch (SQLException e) {
      throw Database.failure("open the table " + table, e);
    }
  }

  /** Rows have no key, unless {@code Source.from} is given a function for it. */
  @Override
  public Codec<String> keyCodec() {
    return Codec.string();
  }

  @Override
  public Codec<T> valueCodec() {
    return mapping.codec();
  }

  @Override
  public T value(T row) {
    return row;
  }

  @Override
  public byte[] original(T row) {
    return OriginalRows.json(mapping, row);
  }
}
