package io.millrace.examples.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.connectors.format.Format;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.RowMapping;
import io.millrace.sql.Row;
import io.millrace.sql.Schema;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * JSON Lines through SQL's own reader, which alone knows paths and maps. A file is read as text:
 * each line, followed by what the folders' names give for each column.
 */
final class JsonByLine {
  private final List<ColumnSpec> columns;
  private final int[] scalars;
  private final Codec<Row> usedColumns;
  private final Codec<Row> allColumns;
  private final Format<?> spelling;

  /** A column that no query uses is null, whatever was declared. */
  private final Schema nullable;

  JsonByLine(Schema schema, Codec<Row> usedColumns, Format<?> spelling) {
    this.columns = FileTable.columns(schema);
    this.scalars =
        IntStream.range(0, columns.size())
            .filter(i -> !schema.columns().get(i).type().matches("(?s)(ARRAY|MAP|ROW)\\b.*"))
            .toArray();
    this.usedColumns = usedColumns;
    this.allColumns = schema.json();
    this.spelling = spelling;
    this.nullable = Schema.parse(schema.toString().replace(" NOT NULL", ""));
  }

  @SuppressWarnings("NullAway") // A source skips null, as it should a blank line.
  Format<Row> format() {
    List<ColumnSpec> texts = new ArrayList<>();
    texts.add(ColumnSpec.required("the JSON line", ColumnType.STRING));
    columns.forEach(column -> texts.add(ColumnSpec.optional(column.name(), ColumnType.STRING)));
    return Format.text(RowMapping.of(texts).map(this::read, this::write));
  }

  private @Nullable Row read(@Nullable Object[] texts) {
    String line = (String) requireNonNull(texts[0]);
    try {
      return line.isBlank() ? null : filled(line.getBytes(UTF_8), texts);
    } catch (CodecException | IllegalArgumentException e) {
      throw new BadRowException("is bad: " + e.getMessage());
    }
  }

  private Row filled(byte[] json, @Nullable Object[] texts) {
    Row row = usedColumns.decode(json);
    @Nullable Object[] values = null;
    for (int i : scalars) {
      if (texts[i + 1] instanceof String text && row.get(i) == null) {
        values = values == null ? row.values().toArray() : values;
        values[i] = folderValue(text, i, json);
      }
    }
    return values == null ? row : Row.of(nullable, values);
  }

  private @Nullable Object folderValue(String text, int column, byte[] json) {
    try {
      return spelling.folderValue(text, columns.get(column));
    } catch (BadRowException e) {
      // The line may have a value of its own, which was skipped because no query uses it.
      if (allColumns.decode(json).get(column) == null) {
        throw e;
      }
      return null;
    }
  }

  private Object[] write(Row row) {
    Object[] texts = new Object[columns.size() + 1];
    texts[0] = new String(usedColumns.encode(row), UTF_8);
    return texts;
  }
}
