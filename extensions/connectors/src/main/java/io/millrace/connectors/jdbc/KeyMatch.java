package io.millrace.connectors.jdbc;

import io.millrace.connect.ConnectorException;
import io.millrace.connectors.jdbc.Session.Field;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
