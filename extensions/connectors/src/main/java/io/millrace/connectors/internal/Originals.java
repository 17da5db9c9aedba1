package io.millrace.connectors.internal;

import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.RowWriter;
import io.millrace.connectors.row.Column;
import io.millrace.connectors.row.RowType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** The form in which a row that was decoded already goes to the dead-letter topic. */
public final class Originals {
  private Originals() {}

  public static <T> byte[] json(RowType<T> type, T value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    // Columns that were not read are null.
    List<Column> lenient =
        type.columns().stream()
            .map(column -> Column.nullable(column.name(), column.type()))
            .toList();
    try (RowWriter<Object[]> writer = Format.jsonLines(RowType.of(lenient)).writer(out)) {
      writer.write(type.toRow(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Arrays.copyOf(out.toByteArray(), out.size() - 1);
  }
}
