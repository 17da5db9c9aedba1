package io.millrace.connectors.internal;

import io.millrace.connectors.row.ColumnSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a name as people spell it: exactly, or else whatever its case, spaces and punctuation. */
public final class Names {
  public static final int ABSENT = -1;
  public static final int AMBIGUOUS = -2;

  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new HashMap<>();

  public Names(List<String> names) {
    for (int i = 0; i < names.size(); i++) {
      exact.merge(names.get(i), i, (first, second) -> AMBIGUOUS);
      loose.merge(loosely(names.get(i)), i, (first, second) -> AMBIGUOUS);
    }
    loose.remove("");
  }

  /** Its index, {@link #ABSENT} or {@link #AMBIGUOUS}. */
  public int indexOf(String name) {
    Integer index = exact.get(name);
    return index != null ? index : loose.getOrDefault(loosely(name), ABSENT);
  }

  /**
   * For each column, the index of its field, {@link #ABSENT} or {@link #AMBIGUOUS}. A field that
   * has one column's exact name is no other column's.
   */
  public static int[] match(List<ColumnSpec> columns, List<String> fields) {
    Names names = new Names(fields);
    int[] found = columns.stream().mapToInt(column -> names.indexOf(column.name())).toArray();
    Names wanted = new Names(columns.stream().map(ColumnSpec::name).toList());
    for (int i = 0; i < found.length; i++) {
      int owner = found[i] < 0 ? i : wanted.indexOf(fields.get(found[i]));
      if (owner != i) {
        found[i] = owner == AMBIGUOUS ? AMBIGUOUS : ABSENT;
      }
    }
    return found;
  }

  /** What is wrong with a match, to follow "the header" or the like; or null. */
  public static @Nullable String fault(List<ColumnSpec> columns, int[] found) {
    List<String> missing = new ArrayList<>();
    for (int i = 0; i < found.length; i++) {
      ColumnSpec column = columns.get(i);
      if (found[i] == AMBIGUOUS) {
        return "has more than one way to match the column '" + column.name() + "'";
      } else if (found[i] == ABSENT && column.presence() != ColumnSpec.Presence.OPTIONAL) {
        missing.add(column.name());
      }
    }
    if (!missing.isEmpty()) {
      return "lacks the columns " + missing + " (declare one Optional if it may be absent)";
    }
    return IntStream.of(found).allMatch(index -> index == ABSENT)
        ? "has none of the columns " + columns.stream().map(ColumnSpec::name).toList()
        : null;
  }

  private static String loosely(String name) {
    StringBuilder kept = new StringBuilder();
    name.toLowerCase(Locale.ROOT)
        .codePoints()
        // Signs that tell columns apart, as in "delay" and "delay %", stay.
        .filter(c -> Character.isLetterOrDigit(c) || c == '%' || c == '+')
        .forEach(kept::appendCodePoint);
    return kept.toString();
  }
}
