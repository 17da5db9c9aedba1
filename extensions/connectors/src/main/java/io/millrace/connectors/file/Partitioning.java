package io.millrace.connectors.file;

import io.millrace.connectors.internal.FolderNames;
import io.millrace.connectors.internal.Spelling;
import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType.Kind;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Names a row's folder as Hive does, so that no value can leave the sink's folder or hide. */
record Partitioning(List<ColumnSpec> columns, List<Level> levels) {
  private static final int MAX_NAME_BYTES = 255;

  /** With a zone, the level is the column's day. */
  record Level(String prefix, int column, @Nullable ZoneId zone) {}

  Partitioning by(String name, @Nullable ZoneId zone) {
    List<String> names = columns.stream().map(ColumnSpec::name).toList();
    int index = names.indexOf(name);
    if (index < 0) {
      throw new IllegalArgumentException(
          "Cannot partition by '" + name + "': the columns are " + names);
    }
    Kind kind = columns.get(index).type().kind();
    boolean fits =
        zone == null
            ? !Set.of(Kind.LIST, Kind.STRUCT, Kind.BYTES).contains(kind)
            : Set.of(Kind.DATE, Kind.DATE_TIME, Kind.INSTANT).contains(kind);
    String label = zone == null ? name : name + "_day";
    if (!fits || (zone != null && names.contains(label))) {
      throw new IllegalArgumentException(
          "Cannot name folders '%s' after the %s column '%s'".formatted(label, kind, name));
    }
    Level level = new Level(FolderNames.escaped(label) + "=", index, zone);
    return new Partitioning(columns, Stream.concat(levels.stream(), Stream.of(level)).toList());
  }

  /** What decides a row's folder, cheap to compare. */
  List<@Nullable Object> keyOf(@Nullable Object[] row) {
    List<@Nullable Object> key = new ArrayList<>(levels.size());
    for (Level level : levels) {
      Object value = row[level.column()];
      key.add(
          level.zone() == null
              ? value
              : value instanceof Instant instant
                  ? LocalDate.ofInstant(instant, level.zone())
                  : value instanceof LocalDateTime local ? local.toLocalDate() : value);
    }
    return key;
  }

  Path folderOf(Path root, List<@Nullable Object> key) {
    Path folder = root;
    for (int i = 0; i < key.size(); i++) {
      folder = folder.resolve(name(levels.get(i), key.get(i)));
    }
    return folder;
  }

  void check(@Nullable Object[] row) {
    for (Level level : levels) {
      Object value = row[level.column()];
      // A character is escaped in nine bytes at most.
      boolean mayBeLong =
          value instanceof BigDecimal
              || (value instanceof String text
                  && level.prefix().length() + 9L * text.length() > MAX_NAME_BYTES);
      if (mayBeLong && name(level, value).length() > MAX_NAME_BYTES) {
        throw new BadRowException("is too long for the name of a folder (255 bytes)")
            .in(columns.get(level.column()));
      }
    }
  }

  private static String name(Level level, @Nullable Object value) {
    String text = value == null ? "" : Spelling.print(value);
    return level.prefix() + (text.isEmpty() ? FolderNames.NO_VALUE : FolderNames.escaped(text));
  }
}
