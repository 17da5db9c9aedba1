package io.millrace.examples.sql;

import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.RowWriter;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.RowMapping;
import io.millrace.sql.Row;
import io.millrace.sql.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** Prints rows as CSV. The header waits for the first row, so a query that fails prints nothing. */
final class CsvResult {
  private static final DateTimeFormatter TIMESTAMP =
      new DateTimeFormatterBuilder()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .appendLiteral(' ')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .appendOffset("+HH:mm", "+00")
          .toFormatter(Locale.ROOT);

  private final Format<Object[]> format;
  private final int width;
  private final ZoneId zone;
  private final OutputStream out;
  private @Nullable RowWriter<Object[]> writer;

  CsvResult(Schema schema, ZoneId zone, boolean guardsFormulas, OutputStream out) {
    Format<Object[]> csv =
        Format.csv(
            RowMapping.of(
                schema.columns().stream()
                    .map(column -> ColumnSpec.nullable(column.name(), ColumnType.STRING))
                    .toList()));
    this.format = guardsFormulas ? csv : csv.withoutFormulaGuard();
    this.width = schema.columns().size();
    this.zone = zone;
    this.out = out;
  }

  /** A value as SQL spells it. No number has an exponent, and what is nested is JSON. */
  static @Nullable String text(@Nullable Object value, ZoneId zone) {
    if (value == null || value instanceof String) {
      return (String) value;
    } else if (value instanceof Double || value instanceof Float) {
      String text = value.toString();
      return text.indexOf('E') < 0
          ? text
          : new BigDecimal(text).stripTrailingZeros().toPlainString();
    } else if (value instanceof BigDecimal exact) {
      return exact.toPlainString();
    } else if (value instanceof LocalDateTime time) {
      return TIMESTAMP.format(time);
    } else if (value instanceof Instant time) {
      return TIMESTAMP.format(time.atZone(zone));
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    } else if (value instanceof byte[] bytes) {
      return Base64.getEncoder().encodeToString(bytes);
    }
    return value instanceof List || value instanceof Map
        ? JsonMapper.shared().writeValueAsString(value)
        : value.toString();
  }

  /** Leaves out any columns after the schema's. */
  void print(Row row) {
    @Nullable Object[] fields = new Object[width];
    Arrays.setAll(fields, column -> text(row.get(column), zone));
    try {
      writer().write(fields);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void finish() throws IOException {
    writer().flush();
  }

  private RowWriter<Object[]> writer() throws IOException {
    if (writer == null) {
      writer = format.writer(out);
    }
    return writer;
  }
}
