package io.millrace.connectors.jdbc;

import io.millrace.connect.ConnectorException;
import io.millrace.connectors.jdbc.Session.Field;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Applies rows to a table in batches. A row is its key's fields, then the others. */
record TableChanges(Session session, KeyMatch match, List<Field> others) {
  private static final int BATCH_ROWS = 1000;

  List<Field> keys() {
    return match.keys();
  }

  void delete(List<@Nullable Object[]> rows) throws SQLException {
    match.refuseLookalikes(rows);
    run(
        "DELETE FROM " + session.table + " WHERE " + match.condition(),
        rows,
        match.parameters().mapToInt(keys()::indexOf));
  }

  void insert(List<@Nullable Object[]> rows) throws SQLException {
    run(insertion(), rows, IntStream.range(0, all().size()));
  }

  /** Each key is in one row at most. */
  void upsert(List<@Nullable Object[]> rows) throws SQLException {
    // A table of keys alone sets a key to itself.
    List<Field> changed = others.isEmpty() ? keys() : others;
    if (session.dialect == Dialect.POSTGRESQL && match.loose().isEmpty()) {
      String conflict =
          " ON CONFLICT ("
              + each(keys(), "%s", ", ")
              + ") DO UPDATE SET "
              + each(changed, "%1$s = EXCLUDED.%1$s", ", ");
      run(insertion() + conflict, rows, IntStream.range(0, all().size()));
      return;
    }
    int[] counts =
        run(
            "UPDATE "
                + session.table
                + " SET "
                + each(changed, "%s = ?", ", ")
                + " WHERE "
                + match.condition(),
            rows,
            Stream.concat(changed.stream(), match.parameters()).mapToInt(all()::indexOf));
    if (IntStream.of(counts).anyMatch(count -> count < 0)) {
      throw ConnectorException.fatal(
          "The JDBC driver does not count the rows of a batched update. Turn off its bulk or rewriting option.",
          null);
    }
    try {
      insert(
          IntStream.range(0, counts.length)
              .filter(i -> counts[i] == 0)
              .mapToObj(rows::get)
              .toList());
    } catch (SQLException e) {
      match.explain(e);
      throw e;
    }
    // Only now, since two new keys may be alike. Nothing has been committed.
    match.refuseLookalikes(rows);
  }

  private String insertion() {
    return "INSERT INTO "
        + session.table
        + " ("
        + each(all(), "%s", ", ")
        + ") VALUES ("
        + each(all(), "?", ", ")
        + ")";
  }

  private int[] run(String sql, List<@Nullable Object[]> rows, IntStream parameters)
      throws SQLException {
    int[] counts = new int[rows.size()];
    if (rows.isEmpty()) {
      return counts;
    }
    int[] bound = parameters.toArray();
    List<Field> fields = all();
    try (PreparedStatement statement = session.prepare(sql)) {
      for (int first = 0; first < rows.size(); first += BATCH_ROWS) {
        for (@Nullable Object[] row :
            rows.subList(first, Math.min(rows.size(), first + BATCH_ROWS))) {
          for (int i = 0; i < bound.length; i++) {
            session.bind(statement, i + 1, fields.get(bound[i]), row[bound[i]]);
          }
          statement.addBatch();
        }
        int[] done = statement.executeBatch();
        System.arraycopy(done, 0, counts, first, done.length);
      }
    }
    return counts;
  }

  private List<Field> all() {
    return Stream.concat(keys().stream(), others.stream()).toList();
  }

  private static String each(List<Field> fields, String pattern, String separator) {
    return fields.stream()
        .map(field -> pattern.formatted(field.quoted()))
        .collect(Collectors.joining(separator));
  }
}
