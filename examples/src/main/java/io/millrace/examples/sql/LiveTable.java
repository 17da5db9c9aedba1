package io.millrace.examples.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.ConsoleSink;
import io.millrace.sql.DataFrame;
import io.millrace.sql.Row;
import io.millrace.sql.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Draws a query's first rows whenever they have changed, or its latest if it only appends. */
final class LiveTable {
  static final Duration INTERVAL = Duration.ofMillis(250);

  private static final int ROWS = 30;
  private static final String CLEAR_SCREEN = "\033[H\033[2J";

  /** Set by {@code examples/run}. */
  private static final boolean ON_TERMINAL = Boolean.getBoolean("millrace.terminal");

  private final List<Schema.ColumnSpec> columns;
  private final ZoneId zone;
  private final OutputStream out;
  private final Gathered gathered;
  private final Deque<Row> latest = new ArrayDeque<>();
  private long appended;
  private String drawn = "";

  LiveTable(DataFrame query, ZoneId zone, OutputStream out) {
    this.columns = query.schema().columns();
    this.zone = zone;
    this.out = out;
    this.gathered = new Gathered(query, this::append);
  }

  void draw() throws IOException {
    List<Row> rows = Stream.concat(latest.stream(), gathered.rows()).toList();
    long count = Math.max(appended, rows.size());
    String table =
        ConsoleSink.layOut(rows.stream().limit(ROWS).map(this::cells).toList())
            + (count <= ROWS
                ? ""
                : "the %s %d of %d rows\n".formatted(appended > 0 ? "last" : "first", ROWS, count));
    if (!table.equals(drawn)) {
      out.write((ON_TERMINAL ? CLEAR_SCREEN + table : table + "\n").getBytes(UTF_8));
      out.flush();
      drawn = table;
    }
  }

  private void append(Row row) {
    latest.add(row);
    if (++appended > ROWS) {
      latest.remove();
    }
  }

  private Map<String, @Nullable String> cells(Row row) {
    Map<String, @Nullable String> cells = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      cells.put(columns.get(i).name(), CsvResult.text(row.get(i), zone));
    }
    return cells;
  }
}
