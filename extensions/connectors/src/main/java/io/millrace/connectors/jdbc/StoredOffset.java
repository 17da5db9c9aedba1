package io.millrace.connectors.jdbc;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SinkConnector;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * How far one partition of a sink has been written. A transaction moves it only from where this
 * writer last saw it, so of two writers with the same rows, one fails.
 */
final class StoredOffset {
  private static final String WHERE = " WHERE stream_id = ? AND sink_partition = ?";

  private final Session session;
  private final String table;
  private final SinkConnector.Context context;
  private long offset;

  StoredOffset(Session session, String table, SinkConnector.Context context) {
    this.session = session;
    this.table = session.quotedTable(table);
    this.context = context;
  }

  /** Outside a transaction, since in some databases a failed statement ends one. */
  long load() throws SQLException {
    Long found;
    try {
      found = select();
    } catch (SQLException absent) {
      found =
          createThenSelect(
              "CREATE TABLE "
                  + table
                  + " (stream_id VARCHAR(600) NOT NULL, sink_partition INTEGER NOT NULL,"
                  + " next_offset NUMERIC(19) NOT NULL, PRIMARY KEY (stream_id, sink_partition))",
              false);
    }
    offset =
        found != null
            ? found
            : requireNonNull(createThenSelect("INSERT INTO " + table + " VALUES (?, ?, 0)", true));
    if (offset < context.position()) {
      throw ConnectorException.fatal(
          ("The database lacks rows that it had committed, as after a restore. To go on without them, set"
                  + " next_offset to %d in %s for stream '%s' and partition %d.")
              .formatted(context.position(), table, stream(), context.partition()),
          null);
    }
    return offset;
  }

  /** First in its transaction, so that a rival waits for this row and touches no other. */
  void move(long to) throws SQLException {
    try (PreparedStatement update =
        session.prepare(
            "UPDATE " + table + " SET next_offset = ?" + WHERE + " AND next_offset = ?")) {
      update.setLong(1, to);
      identify(update, 2);
      update.setLong(4, offset);
      if (update.executeUpdate() != 1) {
        throw ConnectorException.retriable("Another writer has stored these rows.", null);
      }
    }
    offset = to;
  }

  /** Another writer may create the same at the same time. */
  private @Nullable Long createThenSelect(String sql, boolean isRow) throws SQLException {
    try (PreparedStatement create = session.prepare(sql)) {
      if (isRow) {
        identify(create, 1);
      }
      create.execute();
    } catch (SQLException refused) {
      Long found;
      try {
        found = select();
      } catch (SQLException e) {
        throw refused;
      }
      if (found == null && isRow) {
        throw refused;
      }
      return found;
    }
    return select();
  }

  private @Nullable Long select() throws SQLException {
    try (PreparedStatement query = session.prepare("SELECT next_offset FROM " + table + WHERE)) {
      identify(query, 1);
      try (ResultSet row = query.executeQuery()) {
        return row.next() ? row.getLong(1) : null;
      }
    }
  }

  private void identify(PreparedStatement statement, int first) throws SQLException {
    statement.setString(first, stream());
    statement.setInt(first + 1, context.partition());
  }

  private String stream() {
    return context.applicationId() + "/" + context.sink() + "/" + context.streamId();
  }
}
