package io.millrace.connectors.format;

import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.json.JsonFactory;

/** Writes JSON Lines, with times as ISO 8601 and bytes as Base64. */
final class JsonOutput<T> implements RowWriter<T> {
  private static final JsonFactory JSON = JsonFactory.builder().rootValueSeparator("").build();

  private final JsonGenerator json;
  private final RowMapping<T> mapping;

  JsonOutput(OutputStream out, RowMapping<T> mapping) {
    this.mapping = mapping;
    json = JSON.createGenerator(ObjectWriteContext.empty(), out);
  }

  @Override
  public void write(T value) throws IOException {
    @Nullable Object[] row = Values.checked(mapping.toRow(value), mapping.columns(), false);
    try {
      object(row, mapping.columns());
      json.writeRaw('\n');
    } catch (JacksonIOException e) {
      throw e.getCause();
    }
  }

  private void object(@Nullable Object[] row, List<ColumnSpec> columns) {
    json.writeStartObject();
    for (int i = 0; i < row.length; i++) {
      json.writeName(columns.get(i).name());
      value(row[i], columns.get(i).type());
    }
    json.writeEndObject();
  }

  private void value(@Nullable Object value, ColumnType type) {
    if (value == null) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case INT, LONG -> json.writeNumber(((Number) value).longValue());
      case FLOAT -> json.writeNumber((Float) value);
      case DOUBLE -> json.writeNumber((Double) value);
      case DECIMAL -> json.writeNumber(Spelling.print(value));
      case STRUCT -> object((Object[]) value, type.children());
      case LIST -> {
        json.writeStartArray();
        ((List<?>) value).forEach(element -> value(element, type.element().type()));
        json.writeEndArray();
      }
      default -> json.writeString(Spelling.print(value));
    }
  }

  @Override
  public void flush() throws IOException {
    try {
      json.flush();
    } catch (JacksonIOException e) {
      throw e.getCause();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      json.close();
    } catch (JacksonIOException e) {
      throw e.getCause();
    }
  }
}
