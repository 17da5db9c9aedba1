package io.millrace.connectors;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.SinkBatch;
import io.millrace.status.Printable;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lays rows out for a terminal. Their text stays text: nothing in it moves the cursor. */
final class TextTable {
  private static final int MAX_CELL_CHARS = 200;

  /** With its brackets it is no component's name. */
  private static final String KEY = "(key)";

  private TextTable() {}

  /** Each row is as {@link #cells} gives it. */
  static String of(List<Map<String, String>> cells) {
    Map<String, Integer> widths = new LinkedHashMap<>();
    if (cells.stream().anyMatch(row -> row.containsKey(KEY))) {
      widths.put(KEY, KEY.length());
    }

    cells.forEach(
        row ->
            row.forEach(
                (column, text) ->
                    widths.merge(column, Math.max(width(column), width(text)), Math::max)));
    if (widths.isEmpty()) {
      return "no rows\n";
    }
    String rule =
        widths.values().stream()
            .map(width -> "-".repeat(width + 2))
            .collect(Collectors.joining("+", "+", "+\n"));
    StringBuilder out = new StringBuilder(rule).append(line(widths, column -> column)).append(rule);
    cells.forEach(row -> out.append(line(widths, column -> row.getOrDefault(column, ""))));
    return out.append(rule).toString();
  }

  /** The text of each column, escaped and cut to length. */
  static Map<String, String> cells(SinkBatch.Entry<?, ?> row) {
    Map<String, String> cells = new LinkedHashMap<>();
    if (row.key() != null) {
      cells.put(KEY, text(row.key()));
    }
    Object value = row.value();
    if (value == null) {
      cells.put("(change)", "deleted");
    } else if (value instanceof Map<?, ?> map) {
      map.forEach((column, cell) -> cells.put(text(column), text(cell)));
    } else if (!(value instanceof Record) || !addComponents(value, cells)) {
      cells.put("value", text(value));
    }
    return cells;
  }

  /** Says whether the record's module lets them be read. */
  private static boolean addComponents(Object value, Map<String, String> cells) {
    try {
      for (RecordComponent component : value.getClass().getRecordComponents()) {
        Method accessor = component.getAccessor();
        if (!accessor.trySetAccessible()) {
          return false;
        }
        cells.put(component.getName(), text(accessor.invoke(value)));
      }
      return true;
    } catch (ReflectiveOperationException e) {
      throw ConnectorException.fatal("an accessor of " + value.getClass().getName() + " threw", e);
    }
  }

  private static String line(Map<String, Integer> widths, UnaryOperator<String> textOf) {
    StringBuilder line = new StringBuilder("|");
    widths.forEach(
        (column, width) -> {
          String text = textOf.apply(column);
          line.append(' ').append(text).append(" ".repeat(width - width(text))).append(" |");
        });
    return line.append('\n').toString();
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }

  private static String text(@Nullable Object value) {
    String plain =
        value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
    return width(plain) > MAX_CELL_CHARS
        ? Printable.of(plain.substring(0, plain.offsetByCodePoints(0, MAX_CELL_CHARS))) + "..."
        : Printable.of(plain);
  }
}
