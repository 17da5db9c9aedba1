package io.millrace.sql.oracle;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * DuckDB's result for one combination of arguments.
 *
 * @param choices which of its kind's values each argument has
 * @param isKnown false where DuckDB is no oracle
 */
record Expected(List<Integer> choices, @Nullable Object value, boolean isKnown) {
  static final String REFUSAL = "(refusal)";

  /** From the value, whether the call fails, whether the result is known, and the choices. */
  static Expected of(List<@Nullable Object> row) {
    return new Expected(
        row.stream().skip(3).map(Integer.class::cast).toList(),
        Boolean.TRUE.equals(row.get(1)) ? Compiled.FAILURE : row.get(0),
        Boolean.TRUE.equals(row.get(2)));
  }

  void compare(@Nullable Object actual, Supplier<String> call, List<String> wrong) {
    if (isKnown && !REFUSAL.equals(actual) && !same(actual, value)) {
      wrong.add("%s gives <%s>, not <%s>".formatted(call.get(), actual, value));
    }
  }

  private static boolean same(@Nullable Object actual, @Nullable Object expected) {
    if (actual instanceof Map<?, ?> fields) {
      return same(new ArrayList<>(fields.values()), expected);
    }
    if (actual instanceof List<?> a && expected instanceof List<?> b) {
      return a.size() == b.size()
          && IntStream.range(0, a.size()).allMatch(i -> same(a.get(i), b.get(i)));
    }
    if (!(actual instanceof Number a && expected instanceof Number b)) {
      return Objects.equals(actual, expected);
    }
    double tolerance =
        a instanceof Float || b instanceof Float
            ? 1e-6
            : a instanceof Double || b instanceof Double ? 1e-13 : 0;
    return tolerance == 0
        ? new BigDecimal(a.toString()).compareTo(new BigDecimal(b.toString())) == 0
        : Double.compare(a.doubleValue(), b.doubleValue()) == 0
            || Math.abs(a.doubleValue() - b.doubleValue())
                <= tolerance * Math.min(Math.abs(a.doubleValue()), Math.abs(b.doubleValue()));
  }
}
