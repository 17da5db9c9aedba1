package io.millrace.examples.compatibility;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A DuckDB database. The JDBC connectors use it, and it works out the right results from these
 * views of all {@link Input}: a and b, ca and cb without the records that close time, the updates
 * u, and the final rows r and d. The column {@code batch} is the minute in which a record is read.
 */
final class Oracle implements AutoCloseable {
  final String url;
  private final Connection connection;

  Oracle(Path file) throws SQLException {
    url = "jdbc:duckdb:" + file;
    connection = DriverManager.getConnection(url);
    String rows =
        IntStream.range(0, 3)
            .boxed()
            .flatMap(
                round ->
                    Input.round(round).stream()
                        .map(
                            line ->
                                "('%s', '%s', %s, %s, %s)"
                                    .formatted(line.topic(), line.k(), line.n(), line.t(), round)))
            .collect(Collectors.joining(", "));
    run(
        """
        CREATE TEMP TABLE input AS
          SELECT *, least(round, 1) AS batch FROM (VALUES %s) v(topic, k, n, t, round);
        CREATE TEMP VIEW a AS FROM input WHERE topic = 'a';
        CREATE TEMP VIEW b AS FROM input WHERE topic = 'b';
        CREATE TEMP VIEW u AS FROM input WHERE topic = 'r';
        CREATE TEMP VIEW ca AS FROM a WHERE t < %2$s;
        CREATE TEMP VIEW cb AS FROM b WHERE t < %2$s;
        CREATE TEMP VIEW r AS
          FROM u QUALIFY t = max(t) OVER (PARTITION BY k) AND n IS NOT NULL;
        CREATE TEMP VIEW d AS FROM u WHERE round = 0 QUALIFY t = max(t) OVER (PARTITION BY k);
        CREATE TEMP VIEW numbered AS
          SELECT *, row_number() OVER (PARTITION BY k ORDER BY t) AS i FROM a;
        CREATE TEMP VIEW hops AS
          SELECT ca.*, s FROM ca, range(-40, 100, 20) w(s) WHERE t >= s AND t < s + 60;
        CREATE TEMP VIEW sessions AS
          SELECT *, sum(starts) OVER (PARTITION BY k ORDER BY t) AS s FROM (
            SELECT *, coalesce(t - lag(t) OVER (PARTITION BY k ORDER BY t) >= 13, true)::INT
              AS starts FROM ca);
        """
            .formatted(rows, Input.END));
  }

  void run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** Each row's columns, with spaces between them. */
  List<String> lines(String query) throws SQLException {
    List<String> lines = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        StringJoiner line = new StringJoiner(" ");
        for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
          line.add(rows.getString(column));
        }
        lines.add(line.toString());
      }
    }
    return lines;
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
