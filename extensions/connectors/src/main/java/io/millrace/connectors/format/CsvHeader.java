package io.millrace.connectors.format;

import io.millrace.connectors.internal.Names;
import io.millrace.connectors.row.ColumnSpec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The layout of a CSV file, from the first line that names the columns.
 *
 * @param fieldOf each column's field, or a negative number
 * @param named how many fields there are up to the last one with a name
 * @param padded whether names have spaces around them, as values then do
 */
record CsvHeader(char separator, int[] fieldOf, int named, int width, boolean padded, byte[] line) {
  private static final String SEPARATORS = ",;\t|";
  private static final int MAX_TITLE_LINES = 100;

  /** Reads up to and including the header. A file with nothing in it needs none. */
  static CsvHeader find(
      Lines lines, List<ColumnSpec> columns, IntPredicate inFolder, Options options)
      throws IOException {
    String separators = options.separator == Options.DETECTED ? SEPARATORS : "" + options.separator;
    CsvHeader closest = null;
    String lineFault = null;
    int seen = 0;
    while (options.header && seen <= MAX_TITLE_LINES && lines.next()) {
      boolean tooLong = lines.fault != null;
      boolean blank = false;
      CsvHeader best = null;
      for (int i = 0; i < separators.length() && !tooLong; i++) {
        lines.fault = null;
        // One at a time, since each holds several copies of the line.
        CsvFields fields = new CsvFields(lines, separators.charAt(i), new boolean[0]);
        fields.split(false);
        if (lines.fault == null || lines.fault.equals(Lines.NOT_UTF_8)) {
          blank |= fields.used == 0;
          best = better(best, of(fields, separators.charAt(i), columns, lines));
        }
      }
      if (best != null && Names.fault(columns, best.fieldOf) == null) {
        return best;
      } else if (!blank) {
        seen++;
        closest = better(closest, best);
        lineFault = tooLong || Lines.NOT_UTF_8.equals(lines.fault) ? lines.fault : lineFault;
      }
    }
    if (seen == 0) {
      int[] fieldOf = new int[columns.size()];
      boolean omits =
          IntStream.range(0, fieldOf.length).anyMatch(inFolder)
              && widthOfFirstRow(lines, separators.charAt(0)) < fieldOf.length;
      int width = 0;
      for (int i = 0; i < fieldOf.length; i++) {
        fieldOf[i] = omits && inFolder.test(i) ? Names.ABSENT : width++;
      }
      return new CsvHeader(separators.charAt(0), fieldOf, width, width, false, new byte[0]);
    }
    throw new UnreadableFileException(
        lines.file,
        (closest != null && closest.matches() > 0
                ? "has a header that " + Names.fault(columns, closest.fieldOf) + "."
                : ("has no header with the columns %s in its first %d lines. Check the names, or"
                        + " give the file's separator or charset, or withoutHeader.")
                    .formatted(columns.stream().map(ColumnSpec::name).toList(), MAX_TITLE_LINES))
            + (lineFault == null ? "" : " A line " + lineFault + "."));
  }

  /** It shows whether the columns in folders' names are in the file too. It is left to be read. */
  private static int widthOfFirstRow(Lines lines, char separator) throws IOException {
    CsvFields fields = new CsvFields(lines, separator, new boolean[0]);
    while (lines.next()) {
      if (lines.fault != null) {
        throw new UnreadableFileException(lines.file, "has a first row that " + lines.fault + ".");
      }
      fields.split(true);
      if (fields.used > 0 || lines.fault != null) {
        lines.unread();
        return fields.count;
      }
    }
    return 0;
  }

  private static CsvHeader of(
      CsvFields fields, char separator, List<ColumnSpec> columns, Lines lines) {
    List<String> names = new ArrayList<>();
    int padded = 0;
    for (int i = 0; i < fields.count; i++) {
      String name = Objects.requireNonNullElse(fields.values[i], "");
      names.add(name.strip());
      padded += !fields.quoted[i] && name.length() > name.strip().length() ? 1 : 0;
    }
    // One stray space says nothing about the values.
    return new CsvHeader(
        separator,
        Names.match(columns, names),
        fields.used,
        fields.count,
        2 * padded >= fields.used,
        lines.raw());
  }

  private static @Nullable CsvHeader better(@Nullable CsvHeader first, @Nullable CsvHeader second) {
    return first == null || (second != null && second.matches() > first.matches()) ? second : first;
  }

  private long matches() {
    return IntStream.of(fieldOf).filter(field -> field != Names.ABSENT).count();
  }
}
