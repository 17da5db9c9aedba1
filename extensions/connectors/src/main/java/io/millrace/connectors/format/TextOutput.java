package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import org.jspecify.annotations.Nullable;

/** Writes lines of text. */
final class TextOutput<T> implements RowWriter<T> {
  private final Writer out;
  private final RowMapping<T> mapping;

  TextOutput(OutputStream out, RowMapping<T> mapping) {
    if (mapping.columns().size() > 1) {
      throw new IllegalArgumentException("A text file is written from one column");
    }
    this.out = new OutputStreamWriter(out, UTF_8);
    this.mapping = mapping;
  }

  static String line(@Nullable Object value) {
    if (value instanceof String line && line.indexOf('\n') < 0 && line.indexOf('\r') < 0) {
      return Values.encodable(line);
    }
    throw new BadRowException("is null or holds a line end, so it is not one line of a text file");
  }

  @Override
  public void write(T value) throws IOException {
    out.write(line(mapping.toRow(value)[0]));
    out.write('\n');
  }

  @Override
  public void flush() throws IOException {
    out.flush();
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
