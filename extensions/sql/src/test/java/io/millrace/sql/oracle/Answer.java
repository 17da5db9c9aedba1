package io.millrace.sql.oracle;

import static org.junit.jupiter.api.Assertions.fail;

import io.millrace.sql.Row;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** DuckDB's rows, in any order. Numbers must be equal in value, and doubles in ten digits. */
final class Answer {
  private static final MathContext DOUBLE_DIGITS = new MathContext(10);
  private static final int DOUBLE_PLACES = 9;
  private static final int SHOWN = 5;

  private final List<List<@Nullable Object>> rows;

  Answer(List<List<@Nullable Object>> rows) {
    this.rows = rows;
  }

  void check(String what, Collection<Row> actual) {
    Map<String, Integer> surplus = new TreeMap<>();
    actual.forEach(row -> surplus.merge(text(row.values()), 1, Integer::sum));
    rows.forEach(row -> surplus.merge(text(row), -1, Integer::sum));
    surplus.values().removeIf(count -> count == 0);
    if (!surplus.isEmpty()) {
      fail(
          "%s: %d rows, and DuckDB has %d\n  missing %s\n  surplus %s"
              .formatted(what, actual.size(), rows.size(), some(surplus, -1), some(surplus, 1)));
    }
  }

  private static List<String> some(Map<String, Integer> surplus, int sign) {
    return surplus.entrySet().stream()
        .filter(row -> Integer.signum(row.getValue()) == sign)
        .map(Map.Entry::getKey)
        .limit(SHOWN)
        .toList();
  }

  private static String text(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Answer::text).collect(Collectors.joining(", ", "(", ")"));
    }
    if (value instanceof Double number && Double.isFinite(number)) {
      return text(
          BigDecimal.valueOf(number)
              .round(DOUBLE_DIGITS)
              .setScale(DOUBLE_PLACES, RoundingMode.HALF_EVEN));
    }
    if (value instanceof Number && !(value instanceof Double)) {
      return new BigDecimal(value.toString()).stripTrailingZeros().toPlainString();
    }
    return value instanceof String ? "'" + value + "'" : String.valueOf(value);
  }
}
