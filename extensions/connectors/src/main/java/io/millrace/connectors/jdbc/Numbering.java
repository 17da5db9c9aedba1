package io.millrace.connectors.jdbc;

import io.millrace.connect.ConnectorException;
import java.sql.SQLException;
import java.util.List;

/** Refuses a column for which the database itself will draw values out of order. */
final class Numbering {
  /** The sequence of an identity column, or that its default draws from. */
  private static final String SEQUENCE =
      """
      WITH polled AS (SELECT attrelid, attnum FROM pg_attribute
        WHERE attrelid = to_regclass(?) AND attname = ?)
      SELECT seqrelid::regclass, seqcache,
        CASE WHEN has_sequence_privilege(seqrelid, 'SELECT, USAGE') AND NOT pg_is_in_recovery()
          THEN pg_sequence_last_value(seqrelid) END
      FROM pg_sequence WHERE seqrelid IN (
        SELECT objid FROM polled, pg_depend
        WHERE refclassid = 'pg_class'::regclass AND refobjid = attrelid AND refobjsubid = attnum
          AND classid = refclassid AND deptype = 'i'
        UNION SELECT refobjid FROM polled, pg_attrdef d, pg_depend
        WHERE adrelid = attrelid AND adnum = attnum
          AND classid = 'pg_attrdef'::regclass AND objid = d.oid)
      """;

  /** Only in MariaDB, since MySQL may show a counter that is a day old. */
  private static final String COUNTER =
      """
      SELECT t.auto_increment - 1 FROM information_schema.tables t, information_schema.columns c
      WHERE t.table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND t.table_name = ?
        AND c.table_schema = t.table_schema AND c.table_name = t.table_name AND c.column_name = ?
        AND c.extra LIKE '%auto_increment%' AND VERSION() LIKE '%MariaDB%'
      """;

  private Numbering() {}

  /** In PostgreSQL each connection has its own cache of a sequence. */
  static void refuseCached(Cursor cursor) throws SQLException {
    for (List<String> sequence : sequences(cursor)) {
      if (Long.parseLong(sequence.get(1)) > 1) {
        throw ConnectorException.fatal(
            ("The column %s of %s does not rise as rows are written, so polling would miss some:"
                    + " each connection draws %s values at once. Run ALTER SEQUENCE %s CACHE 1.")
                .formatted(
                    cursor.field().name(),
                    cursor.session().given,
                    sequence.get(1),
                    sequence.get(0)),
            null);
      }
    }
  }

  /** For a table whose rows are all below the last that was read. Deletes may also do that. */
  static void refuseRestarted(Cursor cursor, long last) throws SQLException {
    Session session = cursor.session();
    int dot = session.given.lastIndexOf('.');
    List<List<String>> counters =
        session.dialect == Dialect.MYSQL
            ? session.texts(
                COUNTER,
                session.given.substring(0, Math.max(dot, 0)),
                session.given.substring(dot + 1),
                cursor.field().name())
            : sequences(cursor);
    for (List<String> counter : counters) {
      String drawn = counter.get(counter.size() - 1);
      if (!drawn.isEmpty() && Long.parseLong(drawn) < last) {
        throw ConnectorException.fatal(
            ("The column %s of %s is being numbered anew, below the %d that has been read. Set its"
                    + " counter and its new rows above that, or give the source a new name to read all again.")
                .formatted(cursor.field().name(), session.given, last),
            null);
      }
    }
  }

  private static List<List<String>> sequences(Cursor cursor) throws SQLException {
    Session session = cursor.session();
    return session.dialect == Dialect.POSTGRESQL && !cursor.isTimestamp()
        ? session.texts(SEQUENCE, session.table, cursor.field().name())
        : List.of();
  }
}
