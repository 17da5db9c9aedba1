package io.millrace.connectors.internal;

import io.millrace.connectors.format.Format;
import io.millrace.connectors.format.RowWriter;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.RowMapping;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;

/** The form in which a row that was decoded already goes to the dead-letter topic. */
public final class OriginalRows {
  private OriginalRows() {}

  public static <T> byte[] json(RowMapping<T> mapping, T value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    // Columns that were not read are null.
    List<ColumnSpec> lenient =
        mapping.columns().stream()
            .map(column -> ColumnSpec.nullable(column.name(), column.type()))
            .toList();
    try (RowWriter<Object[]> writer = Format.jsonLines(RowMapping.of(lenient)).writer(out)) {
      writer.write(mapping.toRow(value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Arrays.copyOf(out.toByteArray(), out.size() - 1);
  }
}
