package io.millrace.connectors.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.connectors.internal.Names;
import io.millrace.connectors.internal.Numbers;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads CSV. An unquoted empty field is null, and a quoted one is the empty string. */
final class CsvInput<T> extends LineInput<T> {
  static final Pattern SUMMARY =
      Pattern.compile("(?i) *(?:(?:grand )?totals?|sum|summe|gesamt):? *");

  private final CsvHeader header;
  private final CsvFields fields;
  private final ColumnSpec[] columns;
  private final int[] fieldOf;
  private final Spelling spelling;
  private final @Nullable String nullText;
  private final boolean guardsFormulas;

  CsvInput(Lines lines, RowMapping<T> mapping, IntPredicate inFolder, Options options)
      throws IOException {
    super(lines, mapping);
    header = CsvHeader.find(lines, mapping.columns(), inFolder, options);
    columns = mapping.columns().toArray(ColumnSpec[]::new);
    fieldOf = header.fieldOf().clone();
    boolean[] skipped = new boolean[header.width()];
    Arrays.fill(skipped, true);
    for (int i = 0; i < columns.length; i++) {
      if (!mapping.reads(i)) {
        fieldOf[i] = Names.ABSENT;
      } else if (fieldOf[i] >= 0) {
        skipped[fieldOf[i]] = false;
      }
    }
    fields = new CsvFields(lines, header.separator(), skipped);
    // Spreadsheets write semicolons where the comma is the decimal mark.
    spelling =
        new Spelling(new Numbers(options.numbers.mark(), header.separator() == ';'), options.times);
    nullText = options.nullText;
    guardsFormulas = options.guardsFormulas;
  }

  @Override
  public boolean next() throws IOException {
    while (lines.next()) {
      if (lines.fault != null) {
        return true;
      } else if (repeatsHeader()) {
        continue;
      } else if (!fields.split(true) && !lines.complete) {
        lines.unread();
        return false;
      }
      if (lines.fault == null && fields.used == 0) {
        continue;
      }
      if (lines.fault == null && (fields.count < header.named() || fields.used > header.width())) {
        boolean swallows = lines.linesInRow() > 1;
        lines.fault =
            "has %d fields in place of %d%s"
                .formatted(
                    fields.count,
                    header.named(),
                    swallows ? ", over " + lines.linesInRow() + " lines: check its quotes" : "");
      }
      if (lines.fault == null && lines.isLast() && isSummary()) {
        lines.fault = "looks like a row of totals. If it is data, put its first field in quotes.";
      }
      return true;
    }
    return false;
  }

  /** A label, and gaps where the columns cannot be added up. */
  private boolean isSummary() {
    String[] cells =
        new String(lines.raw(), UTF_8)
            .split(Pattern.quote("" + header.separator()), header.named() + 1);
    return SUMMARY.matcher(cells[0]).matches()
        && Stream.of(cells).limit(header.named()).anyMatch(String::isBlank);
  }

  /** As in files that were joined end to end. */
  private boolean repeatsHeader() {
    byte[] line = header.line();
    return header.named() > 1
        && lines.textEnd - lines.start == line.length
        && Arrays.equals(lines.bytes, lines.start, lines.textEnd, line, 0, line.length);
  }

  @Override
  @Nullable Object[] decode() {
    @Nullable Object[] row = new Object[columns.length];
    for (int i = 0; i < row.length; i++) {
      if (fieldOf[i] >= 0) {
        Object value = Values.convert(text(fieldOf[i]), columns[i], spelling);
        row[i] = guardsFormulas && value instanceof String text ? Formulas.unguarded(text) : value;
      }
    }
    return row;
  }

  private @Nullable String text(int field) {
    String text = fields.values[field];
    if (text == null || fields.quoted[field]) {
      return text;
    } else if (header.padded()) {
      text = text.strip();
      if (text.length() > 1 && text.startsWith("\"") && text.endsWith("\"")) {
        return text.substring(1, text.length() - 1).replace("\"\"", "\"");
      }
    }
    return text.isEmpty() || text.equals(nullText) ? null : text;
  }
}
