package io.millrace.connectors.format;

import io.millrace.connectors.internal.FolderNames;
import io.millrace.connectors.internal.Names;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.internal.Values;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns that the folders above one file name, as {@code site=7} does. The file need not have
 * them, and a row without a value of its own gets the folder's.
 */
final class Folders<T> {
  /** A folder's text in its column's type, or why it is not one. */
  private record Given(int column, @Nullable Object value, @Nullable BadRowException fault) {}

  private final RowMapping<T> mapping;
  private final List<Given> given = new ArrayList<>();

  Folders(Path file, RowMapping<T> mapping, Spelling spelling) throws IOException {
    this.mapping = mapping;
    List<ColumnSpec> columns = mapping.columns();
    Map<String, @Nullable String> texts = FolderNames.above(file);
    List<String> names = List.copyOf(texts.keySet());
    int[] found = Names.match(columns, names);
    for (int i = 0; i < found.length; i++) {
      if (found[i] == Names.AMBIGUOUS) {
        throw new UnreadableFileException(
            file,
            "is in more than one folder that may name the column '" + columns.get(i).name() + "'.");
      } else if (found[i] >= 0 && columns.get(i).type().children().isEmpty()) {
        given.add(parse(i, texts.get(names.get(found[i])), spelling));
      }
    }
  }

  private Given parse(int index, @Nullable String text, Spelling spelling) {
    try {
      return new Given(index, value(text, mapping.columns().get(index), spelling), null);
    } catch (BadRowException e) {
      return new Given(index, null, e);
    }
  }

  static @Nullable Object value(@Nullable String text, ColumnSpec column, Spelling spelling) {
    // As DuckDB names the folder of nulls. In a text column it may be meant.
    boolean isNull = "NULL".equals(text) && column.type().kind() != Kind.STRING;
    try {
      if (text != null && text.indexOf('\ufffd') >= 0) {
        throw new BadRowException("is not UTF-8 text").in(column);
      }
      return Values.convert(isNull ? null : text, column, spelling);
    } catch (BadRowException e) {
      throw new BadRowException(e.getMessage() + ", in its folder's name");
    }
  }

  boolean name(int column) {
    return given.stream().anyMatch(each -> each.column() == column);
  }

  /** The mapping to read the file with. */
  RowMapping<T> mapping() {
    if (given.isEmpty()) {
      return mapping;
    }
    List<ColumnSpec> columns = new ArrayList<>(mapping.columns());
    for (Given each : given) {
      ColumnSpec column = columns.get(each.column());
      columns.set(each.column(), ColumnSpec.optional(column.name(), column.type()));
    }
    Given[] read =
        given.stream().filter(each -> mapping.reads(each.column())).toArray(Given[]::new);
    return RowMapping.of(columns)
        .only(mapping::reads)
        .map(row -> mapping.fromRow(filled(row, read)), mapping::toRow);
  }

  private static @Nullable Object[] filled(@Nullable Object[] row, Given[] read) {
    for (Given each : read) {
      if (row[each.column()] == null) {
        if (each.fault() != null) {
          throw each.fault();
        }
        row[each.column()] = each.value();
      }
    }
    return row;
  }
}
