package io.millrace.sql.oracle;

import java.sql.Array;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Struct;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The oracle: a DuckDB in memory. */
final class DuckDb implements AutoCloseable {
  private final Connection connection = DriverManager.getConnection("jdbc:duckdb:");

  DuckDb() throws SQLException {
    execute("SET autoinstall_known_extensions = false; SET threads = 1; SET TimeZone = 'UTC'");
    execute(Query.resource("duckdb-windows"));
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  void load(Fixture table) throws SQLException {
    execute("CREATE TABLE %s (%s)".formatted(table.name(), table.duckDbColumns()));
    String insert =
        "INSERT INTO %s SELECT unnest(row) FROM (SELECT unnest(?::JSON::STRUCT(%s)[]) AS row)"
            .formatted(table.name(), table.duckDbColumns().replace(" NOT NULL", ""));
    rows(insert + " RETURNING 1", "[" + String.join(",", table.finalRows()) + "]");
  }

  List<List<@Nullable Object>> answer(Query query) throws SQLException {
    execute("SET TimeZone = '" + query.zone() + "'");
    return rows(query.duckDbSql());
  }

  List<List<@Nullable Object>> rows(String sql, String... parameters) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      List<List<@Nullable Object>> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        while (result.next()) {
          List<@Nullable Object> row = new ArrayList<>();
          for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
            row.add(value(result, column));
          }
          rows.add(row);
        }
      }
      return rows;
    }
  }

  private static @Nullable Object value(ResultSet result, int column) throws SQLException {
    Object value = result.getObject(column);
    if (value instanceof Timestamp) {
      return result.getObject(column, LocalDateTime.class);
    }
    return plain(value);
  }

  private static @Nullable Object plain(@Nullable Object value) throws SQLException {
    if (value instanceof Array || value instanceof Struct) {
      List<@Nullable Object> parts = new ArrayList<>();
      for (Object part :
          value instanceof Array array
              ? (Object[]) array.getArray()
              : ((Struct) value).getAttributes()) {
        parts.add(plain(part));
      }
      return parts;
    }
    return value instanceof OffsetDateTime time ? time.toInstant() : value;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
