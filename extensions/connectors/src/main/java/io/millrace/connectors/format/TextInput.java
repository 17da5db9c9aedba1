package io.millrace.connectors.format;

import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads lines of text. */
final class TextInput<T> extends LineInput<T> {
  TextInput(Lines lines, RowMapping<T> mapping) {
    super(lines, mapping);
  }

  @Override
  public boolean next() throws IOException {
    return lines.next();
  }

  @Override
  @Nullable Object[] decode() {
    return new Object[] {lines.text()};
  }
}
