package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.ValueFormat;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A function that needs all its values, such as a median. They lie in the accumulator, so unlike
 * the others, storing and finishing it costs as much as the group has distinct values.
 */
final class Gathered extends Fold {
  /** Gives the result of some values, in ascending order, each with how often it came. */
  interface Finish extends Function<NavigableMap<Object, Long>, Object> {}

  private static final int MAX_LISTED_BYTES = 16 << 20;

  private final int slot;
  private final ValueFormat format;
  private final Finish finish;

  Gathered(Layout layout, RelDataType type, Finish finish) {
    ValueFormat values = ValueFormat.of(type);
    this.format = values;
    this.finish = finish;
    this.slot =
        layout.object(
            new Packed<TreeMap<Object, Long>>(
                "",
                (out, counts) -> {
                  out.putLong(counts.size());
                  counts.forEach(
                      (value, count) -> {
                        values.write(out, value);
                        out.putLong(count);
                      });
                },
                in -> {
                  TreeMap<Object, Long> counts = new TreeMap<>(values);
                  LongStream.range(0, in.getLong())
                      .forEach(unused -> counts.put(values.read(in), in.getLong()));
                  return counts;
                },
                TreeMap::new));
  }

  /**
   * The value at a fraction of the way through, or if it is continuous, between the two around
   * that.
   */
  static Finish percentile(
      BigDecimal fraction, boolean descending, boolean continuous, RelDataType type) {
    return ascending -> {
      NavigableMap<Object, Long> counts = descending ? ascending.descendingMap() : ascending;
      long size = counts.values().stream().mapToLong(Long::longValue).sum();
      if (!continuous) {
        return at(
            counts,
            fraction
                    .multiply(BigDecimal.valueOf(size))
                    .setScale(0, RoundingMode.CEILING)
                    .longValue()
                - 1);
      }
      BigDecimal place = fraction.multiply(BigDecimal.valueOf(size - 1));
      BigDecimal part = place.remainder(BigDecimal.ONE);
      Number low = (Number) at(counts, place.longValue());
      if (part.signum() == 0) {
        return low;
      }
      Number high = (Number) at(counts, place.longValue() + 1);
      return low instanceof BigDecimal exact
          ? exact
              .add(((BigDecimal) high).subtract(exact).multiply(part))
              .setScale(type.getScale(), RoundingMode.HALF_UP)
          : (Object) between(low.doubleValue(), high.doubleValue(), part.doubleValue());
    };
  }

  /** The difference gives the better digits, but is no use if it is not finite. */
  private static double between(double low, double high, double part) {
    return Double.isFinite(high - low) ? low + (high - low) * part : low * (1 - part) + high * part;
  }

  /** For rows whose last field is the item: a list, or with a separator one text. */
  static Finish listing(Order order, @Nullable String separator) {
    return counts -> {
      if (listedBytes(counts, separator) > MAX_LISTED_BYTES) {
        return new Undefined(
            "a group's list or text would be over 16 MiB. Keep that group out with WHERE");
      }
      List<@Nullable Object> items = new ArrayList<>();
      counts.keySet().stream()
          .map(Object[].class::cast)
          .sorted(order)
          .forEach(
              row ->
                  items.addAll(
                      Collections.nCopies(
                          Math.toIntExact(requireNonNull(counts.get(row))), row[row.length - 1])));
      return separator == null
          ? items
          : items.stream().map(String::valueOf).collect(Collectors.joining(separator));
    };
  }

  /** Roughly. Copies are stored as a count, so the size of the state says nothing of this. */
  private static long listedBytes(Map<Object, Long> counts, @Nullable String separator) {
    long bytes = 0;
    for (Map.Entry<Object, Long> each : counts.entrySet()) {
      Object[] row = (Object[]) each.getKey();
      int itemBytes = row[row.length - 1] instanceof String text ? text.length() : Long.BYTES;
      bytes += each.getValue() * (itemBytes + (separator == null ? 1 : separator.length()));
    }
    return bytes;
  }

  @Override
  void add(Totals totals, Object value, int sign) {
    counts(totals)
        .compute(
            value,
            (unused, count) ->
                Objects.requireNonNullElse(count, 0L) + sign <= 0
                    ? null
                    : Objects.requireNonNullElse(count, 0L) + sign);
  }

  @Override
  void merge(Totals into, Totals from) {
    counts(from).forEach((value, count) -> counts(into).merge(value, count, Long::sum));
  }

  @Override
  @Nullable Object result(Totals totals) {
    NavigableMap<Object, Long> counts = counts(totals);
    return counts.isEmpty() ? null : finish.apply(counts);
  }

  private static Object at(NavigableMap<Object, Long> counts, long index) {
    long passed = 0;
    for (Map.Entry<Object, Long> each : counts.entrySet()) {
      passed += each.getValue();
      if (passed > index) {
        return each.getKey();
      }
    }
    return counts.lastKey();
  }

  @SuppressWarnings("unchecked")
  private NavigableMap<Object, Long> counts(Totals totals) {
    if (totals.objects[slot] == null) {
      totals.objects[slot] = new TreeMap<Object, Long>(format);
    }
    return (NavigableMap<Object, Long>) totals.objects[slot];
  }
}
