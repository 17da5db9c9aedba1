package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate function over a group's values that are not null. All can merge, and none depends
 * on the order of its values, so sums are exact until they are finished.
 */
abstract class Fold {
  /** Hands out the places in {@link Totals}. */
  static final class Layout {
    int numbers = 1;
    final List<Codec<Object>> objects = new ArrayList<>();

    int number() {
      return numbers++;
    }

    @SuppressWarnings("unchecked")
    int object(Codec<?> codec) {
      objects.add((Codec<Object>) codec);
      return objects.size() - 1;
    }

    int value(RelDataType type) {
      ValueFormat format = ValueFormat.of(type);
      return object(Packed.immutable("", format::write, in -> requireNonNull(format.read(in))));
    }
  }

  /** Adds a value if the sign is 1, and takes it back if it is -1. */
  abstract void add(Totals totals, Object value, int sign);

  abstract void merge(Totals into, Totals from);

  abstract @Nullable Object result(Totals totals);

  static class Count extends Fold {
    final int count;

    Count(Layout layout) {
      count = layout.number();
    }

    @Override
    void add(Totals totals, Object value, int sign) {
      totals.numbers[count] += sign;
    }

    @Override
    void merge(Totals into, Totals from) {
      into.numbers[count] += from.numbers[count];
    }

    @Override
    @Nullable Object result(Totals totals) {
      return totals.numbers[count];
    }
  }

  /** Of whole numbers. It counts its overflows, so only a result that is too large fails. */
  static final class WholeSum extends Count {
    private static final double TWO_TO_THE_64 = 0x1p64;

    private final int sum;
    private final int wraps;
    private final boolean mean;

    WholeSum(Layout layout, boolean mean) {
      super(layout);
      this.sum = layout.number();
      this.wraps = layout.number();
      this.mean = mean;
    }

    @Override
    void add(Totals totals, Object value, int sign) {
      long number = ((Number) value).longValue();
      totals.numbers[count] += sign;
      if (sign > 0) {
        grow(totals.numbers, number);
      } else {
        // The least long has no negative.
        grow(totals.numbers, ~number);
        grow(totals.numbers, 1);
      }
    }

    @Override
    void merge(Totals into, Totals from) {
      super.merge(into, from);
      grow(into.numbers, from.numbers[sum]);
      into.numbers[wraps] += from.numbers[wraps];
    }

    @Override
    @Nullable Object result(Totals totals) {
      long[] numbers = totals.numbers;
      if (numbers[count] == 0) {
        return null;
      }
      if (mean) {
        return ((double) numbers[wraps] * TWO_TO_THE_64 + (double) numbers[sum])
            / (double) numbers[count];
      }
      return numbers[wraps] == 0
          ? (Object) numbers[sum]
          : new Undefined("a SUM is too large for a BIGINT. CAST its values to DECIMAL(38, 0)");
    }

    private void grow(long[] numbers, long by) {
      long before = numbers[sum];
      long after = before + by;
      numbers[sum] = after;
      if (((before ^ after) & (by ^ after)) < 0) {
        numbers[wraps] += by < 0 ? -1 : 1;
      }
    }
  }

  /** The result of a group that has none. It fails when it is read, so its row is a dead letter. */
  record Undefined(String why) {}

  /** An aggregator of the engine's. */
  static final class Borrowed<A> extends Count {
    private final Aggregator<Object, A, ?> aggregator;
    private final int slot;

    Borrowed(Layout layout, Aggregator<Object, A, ?> aggregator) {
      super(layout);
      this.aggregator = aggregator;
      this.slot = layout.object(aggregator.codec());
    }

    @Override
    void add(Totals totals, Object value, int sign) {
      super.add(totals, value, sign);
      totals.objects[slot] =
          sign > 0 ? aggregator.add(held(totals), value) : aggregator.retract(held(totals), value);
    }

    @Override
    void merge(Totals into, Totals from) {
      super.merge(into, from);
      if (from.objects[slot] != null) {
        into.objects[slot] = aggregator.merge(held(into), held(from));
      }
    }

    @Override
    @Nullable Object result(Totals totals) {
      return totals.numbers[count] == 0 ? null : aggregator.finish(held(totals));
    }

    @SuppressWarnings("unchecked")
    private A held(Totals totals) {
      return (A) totals.objects[slot];
    }
  }

  /**
   * The first value in an order. Taking one back needs all the others, so its operator does that.
   */
  static final class Extreme extends Count {
    final int slot;
    final ValueFormat format;
    final boolean greatest;
    private final boolean single;

    /** If it is single, more than one value is an error. */
    Extreme(Layout layout, RelDataType type, boolean greatest, boolean single) {
      super(layout);
      this.slot = layout.value(type);
      this.format = ValueFormat.of(type);
      this.greatest = greatest;
      this.single = single;
    }

    @Override
    void add(Totals totals, Object value, int sign) {
      super.add(totals, value, sign);
      if (sign > 0) {
        offer(totals, value);
      }
    }

    @Override
    void merge(Totals into, Totals from) {
      super.merge(into, from);
      if (from.objects[slot] != null) {
        offer(into, from.objects[slot]);
      }
    }

    @Override
    @Nullable Object result(Totals totals) {
      return single && totals.rows() > 1
          ? new Undefined("a scalar subquery has more than one row")
          : totals.objects[slot];
    }

    private void offer(Totals totals, Object value) {
      Object best = totals.objects[slot];
      if (best == null
          || (greatest ? format.compare(value, best) > 0 : format.compare(value, best) < 0)) {
        totals.objects[slot] = value;
      }
    }
  }

  /** Another fold, of a set that lies in the accumulator. */
  static final class Distinct extends Fold {
    private final int slot;
    private final ValueFormat format;
    private final Layout own;
    private final Fold inner;

    Distinct(Layout layout, RelDataType type, Function<Layout, Fold> inner) {
      ValueFormat values = ValueFormat.of(type);
      this.format = values;
      this.own = new Layout();
      this.inner = inner.apply(own);
      this.slot =
          layout.object(
              new Packed<TreeSet<Object>>(
                  "",
                  (out, set) -> {
                    out.putLong(set.size());
                    set.forEach(value -> values.write(out, value));
                  },
                  in -> {
                    TreeSet<Object> set = new TreeSet<>(values);
                    LongStream.range(0, in.getLong()).forEach(unused -> set.add(values.read(in)));
                    return set;
                  },
                  TreeSet::new));
    }

    @Override
    void add(Totals totals, Object value, int sign) {
      values(totals).add(value);
    }

    @Override
    void merge(Totals into, Totals from) {
      values(into).addAll(values(from));
    }

    @Override
    @Nullable Object result(Totals totals) {
      Totals folded = new Totals(own.numbers, own.objects.size());
      values(totals).forEach(value -> inner.add(folded, value, 1));
      return inner.result(folded);
    }

    @SuppressWarnings("unchecked")
    private Set<Object> values(Totals totals) {
      if (totals.objects[slot] == null) {
        totals.objects[slot] = new TreeSet<>(format);
      }
      return (Set<Object>) totals.objects[slot];
    }
  }
}
