package io.millrace.connectors.jdbc;

import io.millrace.connect.ConnectorException;
import io.millrace.connectors.jdbc.Session.Field;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the row of exactly one key, also where the database takes different texts for the same, as
 * it may {@code Bob} and {@code bob}. A unique index then refuses the second, which names the
 * cause.
 *
 * @param loose the key's columns that are compared in such a way
 */
record KeyMatch(Session session, List<Field> keys, List<Field> loose) {
  private static final String LOOSE_IN_POSTGRESQL =
      """
      SELECT a.attname FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        JOIN pg_collation c ON c.oid = a.attcollation
      WHERE a.attrelid = to_regclass(?) AND (to_jsonb(c) ->> 'collisdeterministic' = 'false'
        OR 'citext' IN (t.typname, (SELECT typname FROM pg_type WHERE oid = t.typbasetype)))
      """;

  /** Even most binary collations ignore spaces at the end. */
  private static final String TEXT_IN_MYSQL = "((var)?char|\\w*text)\\b.*";

  private static final int KEYS_PER_QUERY = 50;
  private static final int DUPLICATE_IN_MYSQL = 1062;
  private static final String DUPLICATE = "23505";

  static KeyMatch of(Session session, List<Field> keys) throws SQLException {
    Stream<List<String>> columns =
        switch (keys.isEmpty() ? Dialect.OTHER : session.dialect) {
          case POSTGRESQL -> session.texts(LOOSE_IN_POSTGRESQL, session.table).stream();
          case MYSQL ->
              session.texts("SHOW COLUMNS FROM " + session.table).stream()
                  .filter(column -> column.get(1).matches(TEXT_IN_MYSQL));
          case OTHER -> Stream.empty();
        };
    Set<String> names = columns.map(column -> column.get(0)).collect(Collectors.toSet());
    return new KeyMatch(
        session, keys, keys.stream().filter(key -> names.contains(key.name())).toList());
  }

  /** The plain comparisons let the database use its index. */
  String condition() {
    String exact =
        session.dialect == Dialect.MYSQL
            ? "CAST(CONVERT(%s USING utf8mb4) AS BINARY) = CAST(CONVERT(? USING utf8mb4) AS BINARY)"
            : "CAST(%s AS text) COLLATE \"C\" = CAST(? AS text)";
    return Stream.concat(
            keys.stream().map(key -> key.quoted() + " = ?"),
            loose.stream().map(key -> exact.formatted(key.quoted())))
        .collect(Collectors.joining(" AND "));
  }

  /** The field of each parameter of the condition. */
  Stream<Field> parameters() {
    return Stream.concat(keys.stream(), loose.stream());
  }

  /**
   * Where a database's collations are not known, asks it which rows it finds for these keys, and
   * refuses one that has another text. A row begins with its key's fields.
   */
  void refuseLookalikes(List<@Nullable Object[]> rows) throws SQLException {
    if (session.dialect != Dialect.OTHER || keys.stream().noneMatch(Field::isText)) {
      return;
    }
    String columns = keys.stream().map(Field::quoted).collect(Collectors.joining(", "));
    String rest = ", " + columns + " FROM " + session.table + " WHERE " + condition();
    for (int first = 0; first < rows.size(); first += KEYS_PER_QUERY) {
      List<@Nullable Object[]> some =
          rows.subList(first, Math.min(rows.size(), first + KEYS_PER_QUERY));
      String sql =
          IntStream.range(0, some.size())
              .mapToObj(i -> "SELECT " + i + rest)
              .collect(Collectors.joining(" UNION ALL "));
      try (PreparedStatement query = session.prepare(sql)) {
        int parameter = 0;
        for (@Nullable Object[] row : some) {
          for (int i = 0; i < keys.size(); i++) {
            session.bind(query, ++parameter, keys.get(i), row[i]);
          }
        }
        try (ResultSet found = query.executeQuery()) {
          while (found.next()) {
            refuseLookalike(some.get(found.getInt(1)), found);
          }
        }
      }
    }
  }

  private void refuseLookalike(@Nullable Object[] row, ResultSet found) throws SQLException {
    for (int i = 0; i < keys.size(); i++) {
      Field field = keys.get(i);
      if (field.isText() && row[i] instanceof String text) {
        String stored = found.getString(i + 2);
        if (!text.equals(field.isPadded() ? stored.replaceFirst(" +\\z", "") : stored)) {
          throw ConnectorException.fatal(
              ("The table %s takes two different keys for the same, since the collation of %s"
                      + " ignores case, accents or spaces at the end. Give it a binary collation,"
                      + " and start again.")
                  .formatted(session.given, field.name()),
              null);
        }
      }
    }
  }

  /** Says why a key that was not found may have been refused as a duplicate. */
  void explain(SQLException refusal) {
    if (!loose.isEmpty()
        && (refusal.getErrorCode() == DUPLICATE_IN_MYSQL
            || DUPLICATE.equals(refusal.getSQLState()))) {
      throw ConnectorException.fatal(
          ("The table %s takes a new row for one that it has. Unless another unique index is the"
                  + " cause, two keys differ only in case, accents or spaces at the end, which the"
                  + " collation of %s ignores. Give it %s, and start again.")
              .formatted(
                  session.given,
                  loose.stream().map(Field::name).toList(),
                  session.dialect == Dialect.MYSQL
                      ? "the collation utf8mb4_nopad_bin (in MySQL, utf8mb4_0900_bin)"
                      : "the type text and a deterministic collation"),
          null);
    }
  }
}
