package io.millrace.connectors.jdbc;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connectors.jdbc.Session.Field;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.RowMapping;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes one partition of a sink to a table. Rows wait in memory until they are prepared, so that a
 * transaction is short and a key is written once however often it changed.
 */
final class TableWriter<K, V> implements SinkWriter<K, V> {
  private final JdbcSink<K, V> sink;
  private final Session session;
  private final StoredOffset offset;
  private final TableChanges changes;

  /** The value's columns that the key lacks. */
  private final int[] written;

  private final List<@Nullable Object[]> inserts = new ArrayList<>();

  private final Map<List<Object>, Change> latest = new LinkedHashMap<>();

  private long to = -1;

  private record Change(@Nullable Object[] row, boolean deletes) {}

  TableWriter(JdbcSink<K, V> sink, Session session, SinkConnector.Context context)
      throws SQLException {
    this.sink = sink;
    this.session = session;
    offset = new StoredOffset(session, sink.offsetsTable, context);
    try {
      List<Field> keys = sink.keys == null ? List.of() : fields(sink.keys);
      List<Field> values = fields(sink.values);
      written =
          IntStream.range(0, values.size()).filter(i -> !keys.contains(values.get(i))).toArray();
      changes =
          new TableChanges(
              session,
              KeyMatch.of(session, keys),
              IntStream.of(written).mapToObj(values::get).toList());
    } catch (ConnectorException | SQLException e) {
      session.close();
      throw e;
    }
  }

  /** Optional ones too: a value with nowhere to go would be lost. */
  private List<Field> fields(RowMapping<?> mapping) {
    List<ColumnSpec> columns =
        mapping.columns().stream()
            .map(column -> ColumnSpec.nullable(column.name(), column.type()))
            .toList();
    return session.find(columns).stream().map(Objects::requireNonNull).toList();
  }

  @Override
  public long storedPosition() {
    try {
      long stored = offset.load();
      session.connection.setAutoCommit(false);
      return stored;
    } catch (SQLException e) {
      throw Database.failure("create or read the table " + sink.offsetsTable, e);
    }
  }

  @Override
  public void write(SinkBatch<K, V> batch) {
    int width = changes.keys().size();
    for (SinkBatch.Entry<K, V> record : batch.entries()) {
      @Nullable Object[] row = new Object[width + written.length];
      V value = record.value();
      if (value != null) {
        @Nullable Object[] fields = sink.values.toRow(value);
        for (int i = 0; i < written.length; i++) {
          row[width + i] = fields[written[i]];
        }
      }
      if (sink.keys != null) {
        List<Object> key = keyInto(row, sink.keys, record.key());
        // To the end, since the database may take two keys for the same.
        latest.remove(key);
        latest.put(key, new Change(row, value == null));
      } else if (value != null) {
        inserts.add(row);
      }
    }
    to = batch.to();
  }

  /** Returns the key in a form that compares by value. */
  private List<Object> keyInto(@Nullable Object[] row, RowMapping<K> mapping, @Nullable K key) {
    List<Object> comparable = new ArrayList<>();
    for (Object field : key == null ? new Object[1] : mapping.toRow(key)) {
      if (field == null) {
        throw ConnectorException.fatal(
            "A record for the table "
                + sink.table
                + " has null in its key. Give every record a key, or use JdbcSink.insert.",
            null);
      }
      session.checkKey(changes.keys().get(comparable.size()), field);
      row[comparable.size()] = field;
      comparable.add(
          field instanceof byte[] bytes
              ? ByteBuffer.wrap(bytes)
              : field instanceof BigDecimal number ? number.stripTrailingZeros() : field);
    }
    return comparable;
  }

  @Override
  public byte[] prepare() {
    if (to < 0) {
      return new byte[0];
    }
    try {
      if (session.dialect == Dialect.POSTGRESQL) {
        // A process that freezes now must not hold its locks against its successor. And the
        // server reads a time in text in the zone of the session, which is this JVM's.
        try (PreparedStatement limit =
            session.prepare(
                "SET LOCAL idle_in_transaction_session_timeout = '10s'; SET LOCAL TIME ZONE 'UTC'")) {
          limit.execute();
        }
      }
      offset.move(to);
      if (sink.keys == null) {
        changes.insert(inserts);
      } else {
        changes.delete(latest.values().stream().filter(Change::deletes).map(Change::row).toList());
        changes.upsert(
            latest.values().stream().filter(change -> !change.deletes()).map(Change::row).toList());
      }
      session.connection.commit();
    } catch (SQLException e) {
      throw Database.failure("write to the table " + sink.table, e);
    }
    inserts.clear();
    latest.clear();
    to = -1;
    return new byte[0];
  }

  @Override
  public void close() {
    session.close();
  }
}
