package io.millrace.sql.oracle;

import io.millrace.sql.Schema;
import io.millrace.sql.SqlTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A table as both engines get it.
 *
 * @param messages its topic, in order
 * @param duckDbColumns the columns with DuckDB's types
 */
record Fixture(String name, SqlTable table, List<Message> messages, String duckDbColumns) {
  /** A record of the topic. Without a key it is an event, and without a value a delete. */
  record Message(@Nullable Object key, @Nullable String json) {}

  static Fixture of(
      String name, String columns, List<Message> messages, UnaryOperator<SqlTable> options) {
    return new Fixture(
        name,
        options.apply(SqlTable.json(name, Schema.parse(columns))),
        messages,
        columns
            .replace("TIMESTAMP_LTZ", "TIMESTAMPTZ")
            .replaceAll("ARRAY<(\\w+)>", "$1[]")
            .replace("ROW(", "STRUCT(")
            .replaceAll("(\\w+) (\\w+) PATH '\\$\\.(\\w+)\\.\\1'", "$3 STRUCT($1 $2)"));
  }

  /** The rows that a batch query sees: all events, and the last value of each key. */
  List<String> finalRows() {
    Map<Object, String> rows = new LinkedHashMap<>();
    for (Message message : messages) {
      rows.compute(message.key() == null ? new Object() : message.key(), (k, v) -> message.json());
    }
    return List.copyOf(rows.values());
  }
}
