package io.millrace.connectors.jdbc;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.Guarantee;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connectors.internal.CheckedCodec;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a database table, exactly once: the rows and the offset that they reach are stored in
 * one transaction. Immutable.
 *
 * <pre>{@code
 * totals.to(Sink.into("totals-db", JdbcSink.upsert(
 *     database, "totals", RowMapping.of("customer", String.class), RowMapping.of(Total.class))))
 * }</pre>
 *
 * <p>The table must exist. The offsets are in {@code millrace_offsets}, which is created if need
 * be.
 */
public final class JdbcSink<K, V> implements SinkConnector<K, V> {
  final Database database;
  final String table;
  final @Nullable RowMapping<K> keys;
  final RowMapping<V> values;
  final String offsetsTable;

  private JdbcSink(
      Database database,
      String table,
      @Nullable RowMapping<K> keys,
      RowMapping<V> values,
      String offsetsTable) {
    Session.refuseNested(keys == null ? List.of() : keys.columns());
    Session.refuseNested(values.columns());
    this.database = database;
    this.table = table;
    this.keys = keys;
    this.values = values;
    this.offsetsTable = offsetsTable;
  }

  /**
   * Keeps one row for each key: a value inserts or updates it, and a delete removes it. A column
   * that is in both the key and the value is taken from the key.
   *
   * @param table its exact name, with its schema and a dot in front if need be
   */
  public static <K, V> JdbcSink<K, V> upsert(
      Database database, String table, RowMapping<K> keys, RowMapping<V> values) {
    return new JdbcSink<>(database, table, keys, values, "millrace_offsets");
  }

  /** Adds a row for each value. A table's delete becomes a dead letter. */
  public static <V> JdbcSink<Object, V> insert(
      Database database, String table, RowMapping<V> values) {
    return new JdbcSink<>(database, table, null, values, "millrace_offsets");
  }

  /** Keeps the offsets in another table of the same database. */
  public JdbcSink<K, V> offsetsIn(String table) {
    return new JdbcSink<>(database, this.table, keys, values, table);
  }

  @Override
  public String description() {
    return (keys == null ? "inserts into" : "upserts into") + " the table " + table;
  }

  @Override
  public Guarantee guarantee() {
    return Guarantee.EXACTLY_ONCE;
  }

  @Override
  public boolean needsKeys() {
    return keys != null;
  }

  @Override
  public boolean takesSourceDeletes() {
    return keys != null;
  }

  @Override
  public boolean writesDeletes() {
    return keys != null;
  }

  @Override
  public Optional<Codec<V>> valueCodec() {
    return Optional.of(CheckedCodec.of(values, JdbcSink::refuseNul));
  }

  /** No change to a PostgreSQL table would let such a row in, so it must not be committed. */
  private static void refuseNul(@Nullable Object[] row) {
    for (Object value : row) {
      if (value instanceof String text && text.indexOf(0) >= 0) {
        throw new BadRowException("its text has the character NUL, which databases refuse");
      }
    }
  }

  @Override
  public SinkWriter<K, V> open(Context context) {
    if (context.complete()) {
      throw ConnectorException.fatal(
          "A table cannot take the output mode COMPLETE. UPDATE gives it the same rows.", null);
    }
    try {
      return new TableWriter<>(this, Session.open(database, table), context);
    } catch (SQLException e) {
      throw Database.failure("open the table " + table, e);
    }
  }
}
