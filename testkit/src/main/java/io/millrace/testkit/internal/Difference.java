package io.millrace.testkit.internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says how two results differ. Collections are compared without regard to order. */
public final class Difference {
  private static final int MAX_SHOWN = 20;

  private Difference() {}

  /** Indented lines, or empty if they are the same. */
  public static Optional<String> between(@Nullable Object expected, @Nullable Object actual) {
    List<Object> wanted = parts(expected);
    List<Object> came = parts(actual);
    List<Object> missing = without(wanted, came);
    List<Object> extra = without(came, wanted);
    if (missing.isEmpty() && extra.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        line("expected:", wanted)
            + line("came:", came)
            + (missing.isEmpty() ? "" : line("missing:", missing))
            + (extra.isEmpty() ? "" : line("unexpected:", extra)));
  }

  private static List<Object> parts(@Nullable Object result) {
    Stream<?> parts =
        result instanceof Map<?, ?> map
            ? map.entrySet().stream()
            : result instanceof Collection<?> all ? all.stream() : Stream.of(result);
    return parts.map(Difference::comparable).toList();
  }

  /** Arrays are equal only to themselves, and show nothing of their content. */
  private static Object comparable(@Nullable Object part) {
    if (part instanceof Map.Entry<?, ?> entry) {
      return Map.entry(comparable(entry.getKey()), comparable(entry.getValue()));
    }
    if (part instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    return part == null ? Absent.NULL : part;
  }

  private enum Absent {
    NULL
  }

  private static List<Object> without(List<Object> all, List<Object> others) {
    Map<Object, Integer> spare = new HashMap<>();
    others.forEach(other -> spare.merge(other, 1, Integer::sum));
    List<Object> left = new ArrayList<>();
    for (Object part : all) {
      if (spare.merge(part, -1, Integer::sum) < 0) {
        left.add(part);
      }
    }
    return left;
  }

  private static String line(String label, List<Object> parts) {
    List<String> shown = parts.stream().map(String::valueOf).sorted().limit(MAX_SHOWN).toList();
    int more = parts.size() - shown.size();
    return String.format("  %-12s%s%s", label, shown, more > 0 ? " and " + more + " more" : "")
        + "\n";
  }
}
