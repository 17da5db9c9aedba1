package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes CSV that reads back the same, and in which no text is a spreadsheet formula. */
final class CsvOutput<T> implements RowWriter<T> {
  private final CsvWriter csv;
  private final RowMapping<T> mapping;
  private final Options options;
  private final @Nullable String[] fields;
  private final boolean[] isText;

  CsvOutput(OutputStream out, RowMapping<T> mapping, Options options) {
    this.mapping = mapping;
    this.options = options;
    fields = new String[mapping.columns().size()];
    isText = new boolean[fields.length];
    csv =
        CsvWriter.builder()
            .fieldSeparator(options.separator == Options.DETECTED ? ',' : options.separator)
            .lineDelimiter(LineDelimiter.LF)
            .quoteStrategy(new Quoting())
            .build(new OutputStreamWriter(out, UTF_8));
    if (options.header) {
      Arrays.fill(isText, true);
      csv.writeRecord(mapping.columns().stream().map(column -> guarded(column.name())).toList());
    }
  }

  @Override
  public void write(T value) throws IOException {
    @Nullable Object[] row = Values.checked(mapping.toRow(value), mapping.columns(), false);
    for (int i = 0; i < row.length; i++) {
      Object field = row[i];
      isText[i] = field instanceof String || field instanceof byte[];
      fields[i] = field == null ? options.nullText : spelled(field);
    }
    if (isBlank(row, options)) {
      quotedForNull(mapping.columns()).ifPresent(column -> fields[column] = "");
    }
    try {
      csv.writeRecord(fields);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  static void check(@Nullable Object[] row, List<ColumnSpec> columns, Options options) {
    if (isBlank(row, options) && quotedForNull(columns).isEmpty()) {
      throw new BadRowException(
          "has only nulls in columns of text, so it would be read as a blank row: give the format a nullText");
    }
  }

  /** Readers skip a row of empty fields. */
  private static boolean isBlank(@Nullable Object[] row, Options options) {
    for (Object field : row) {
      if (field != null) {
        return false;
      }
    }
    return options.nullText == null;
  }

  /** A column in which a pair of quotes is read as null. */
  private static OptionalInt quotedForNull(List<ColumnSpec> columns) {
    return IntStream.range(0, columns.size())
        .filter(i -> !Set.of(Kind.STRING, Kind.BYTES).contains(columns.get(i).type().kind()))
        .findFirst();
  }

  private String spelled(Object field) {
    String text = Spelling.print(field);
    if (field instanceof String) {
      return guarded(text);
    } else if (field instanceof byte[]) {
      // Base64 may start with a plus.
      return options.guardsFormulas && text.startsWith("+") ? "'" + text : text;
    }
    return field instanceof Number && options.numbers.mark() == ',' ? text.replace('.', ',') : text;
  }

  private String guarded(String text) {
    return options.guardsFormulas ? Formulas.guarded(text) : text;
  }

  @Override
  public void flush() throws IOException {
    csv.flush();
  }

  @Override
  public void close() throws IOException {
    csv.close();
  }

  private final class Quoting implements QuoteStrategy {
    @Override
    public boolean quoteEmpty(int line, int field) {
      return true;
    }

    /** Also what a spreadsheet that expects another separator would split into cells. */
    @Override
    public boolean quoteValue(int line, int field, String value) {
      return isText[field]
          && (value.equals(options.nullText)
              || value.charAt(0) <= ' '
              || value.charAt(0) == '\ufeff'
              || value.charAt(value.length() - 1) <= ' '
              || (field == 0 && CsvInput.SUMMARY.matcher(value).matches())
              || value.indexOf(';') >= 0
              || value.indexOf('\t') >= 0
              || value.equals(line > 1 ? mapping.columns().get(field).name() : null));
    }
  }
}
