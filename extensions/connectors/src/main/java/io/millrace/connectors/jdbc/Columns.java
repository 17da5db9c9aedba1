package io.millrace.connectors.jdbc;

import io.millrace.connectors.jdbc.Session.Field;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The columns that a poller selects, and how many rows of them make a page. The drivers of
 * PostgreSQL and MySQL hold a whole result in memory, so the server is first asked for the rows'
 * sizes, and keeps the values of a row that is too large. For one thread at a time.
 */
final class Columns {
  static final int PAGE_ROWS = 2000;
  static final int PAGE_BYTES = 1 << 20;

  /** The row's size, and then the fields, each after a comma. */
  final String selected;

  private final Cursor cursor;
  private final String size;

  /** Sizing a row may read it, so few more are sized than the last page had. */
  private int expectedRows = PAGE_ROWS / 8;

  Columns(Cursor cursor, List<Field> fields, int maxRowBytes) {
    this.cursor = cursor;
    Dialect dialect = cursor.session().dialect;
    List<Field> wide =
        fields.stream().filter(field -> dialect != Dialect.OTHER && field.isWide()).toList();
    size =
        wide.stream()
            .map(field -> "COALESCE(" + bytesOf(field, dialect) + ", 0)")
            .collect(Collectors.joining(" + "));
    selected =
        fields.stream()
            .map(
                field ->
                    wide.contains(field)
                        ? ", CASE WHEN %s <= %d THEN %s END"
                            .formatted(size, maxRowBytes, field.quoted())
                        : ", " + field.quoted())
            .collect(Collectors.joining("", ", " + (wide.isEmpty() ? "0" : size), ""));
  }

  /** At least two, since the first may be the last one of the page before. */
  int rowsInPage(long after, long upTo) throws SQLException {
    if (size.isEmpty()) {
      return PAGE_ROWS;
    }
    int most = Math.min(PAGE_ROWS, 4 * expectedRows);
    try (PreparedStatement query = cursor.rows(", " + size, after, upTo, most);
        ResultSet rows = query.executeQuery()) {
      long bytes = 0;
      for (int count = 1; rows.next(); count++) {
        bytes += rows.getLong(2);
        if (bytes >= PAGE_BYTES && count > 1) {
          most = count;
          break;
        }
      }
    }
    expectedRows = most;
    return most;
  }

  private static String bytesOf(Field field, Dialect dialect) {
    return dialect == Dialect.POSTGRESQL
        ? "OCTET_LENGTH(%s%s)::bigint".formatted(field.quoted(), field.isBinary() ? "" : "::text")
        : "OCTET_LENGTH(" + field.quoted() + ")";
  }
}
