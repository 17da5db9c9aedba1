package io.millrace.connectors.format;

import io.millrace.connectors.internal.Names;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads lines of text. */
final class TextInput<T> extends LineInput<T> {
  TextInput(Lines lines, RowMapping<T> mapping) throws IOException {
    super(lines, mapping);
    int[] found = new int[mapping.columns().size()];
    Arrays.fill(found, 1, found.length, Names.ABSENT);
    String fault = Names.fault(mapping.columns(), found);
    if (fault != null) {
      throw new UnreadableFileException(lines.file, "is in a folder whose path " + fault + ".");
    }
  }

  @Override
  public boolean next() throws IOException {
    return lines.next();
  }

  @Override
  @Nullable Object[] decode() {
    @Nullable Object[] row = new Object[mapping.columns().size()];
    row[0] = lines.text();
    return row;
  }
}
