package io.millrace.sql.internal.lower;

import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.Unpacker;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** All the aggregate functions of one {@code GROUP BY}. Each takes one field of a row. */
final class Folds {
  /**
   * One function.
   *
   * @param argument a field; -1 for {@code COUNT(*)}
   */
  record Call(
      SqlKind kind,
      int argument,
      boolean distinct,
      RelDataType argumentType,
      RelDataType resultType,
      Gathered.@Nullable Finish gathered) {}

  final List<Call> calls;
  final Fold[] folds;
  final int[] arguments;
  final Codec<Totals> codec;
  private final Fold.Layout layout = new Fold.Layout();
  private final int live;

  /**
   * Lays the accumulators out.
   *
   * @param live a field that is null in rows that only make their group exist, or -1
   * @param holdsSets whether distinct values are to lie in the accumulator, and not in state of
   *     their own
   */
  Folds(List<Call> calls, int live, boolean holdsSets, String meaning) {
    this.calls = calls;
    this.live = live;
    this.arguments = calls.stream().mapToInt(Call::argument).toArray();
    this.folds =
        calls.stream()
            .map(
                call ->
                    call.distinct() && holdsSets
                        ? new Fold.Distinct(layout, call.argumentType(), own -> fold(call, own))
                        : fold(call, layout))
            .toArray(Fold[]::new);
    this.codec = new Packed<>("SQL totals " + meaning, this::write, this::read, this::copy);
  }

  Totals create() {
    return new Totals(layout.numbers, layout.objects.size());
  }

  boolean counts(Object[] row) {
    return live < 0 || row[live] != null;
  }

  /** Its results are finished one by one, by {@link #result}, as they are read. */
  Aggregator<Object[], Totals, Totals> aggregator() {
    return Aggregator.of(codec, this::create, this::add, this::merge);
  }

  /** Throws for a result that is undefined. */
  static @Nullable Object defined(@Nullable Object result) {
    if (result instanceof Fold.Undefined undefined) {
      throw new CodecException(undefined.why());
    }
    return result;
  }

  @Nullable Object result(Totals totals, int call) {
    Object result = arguments[call] < 0 ? (Object) totals.rows() : folds[call].result(totals);
    return result instanceof Optional ? null : result;
  }

  private Totals add(Totals totals, Object[] row) {
    if (counts(row)) {
      totals.numbers[0]++;
      for (int i = 0; i < folds.length; i++) {
        if (arguments[i] >= 0 && row[arguments[i]] != null) {
          folds[i].add(totals, row[arguments[i]], 1);
        }
      }
    }
    return totals;
  }

  private Totals merge(Totals into, Totals from) {
    into.numbers[0] += from.rows();
    for (Fold fold : folds) {
      fold.merge(into, from);
    }
    return into;
  }

  private static Fold fold(Call call, Fold.Layout layout) {
    RelDataType type = call.argumentType();
    if (call.gathered() != null) {
      return new Gathered(layout, type, call.gathered());
    }
    boolean mean = call.kind() == SqlKind.AVG;
    return switch (call.kind()) {
      case COUNT -> new Fold.Count(layout);
      case COVAR_POP, COVAR_SAMP ->
          new Fold.Borrowed<>(layout, Moments.covariance(call.kind() == SqlKind.COVAR_SAMP));
      case MIN, MAX, SINGLE_VALUE ->
          new Fold.Extreme(
              layout, type, call.kind() == SqlKind.MAX, call.kind() == SqlKind.SINGLE_VALUE);
      case SUM, AVG -> {
        ToDoubleFunction<Object> number = value -> ((Number) value).doubleValue();
        yield SqlTypeUtil.isIntType(type)
            ? new Fold.WholeSum(layout, mean)
            : SqlTypeUtil.isDecimal(type)
                ? new Fold.Borrowed<>(layout, Moments.aggregator(call.kind(), call.resultType()))
                : mean
                    ? new Fold.Borrowed<>(layout, Aggregators.mean(number))
                    : new Fold.Borrowed<>(layout, Aggregators.sumDoubles(number));
      }
      default -> new Fold.Borrowed<>(layout, Moments.aggregator(call.kind(), call.resultType()));
    };
  }

  private void write(Packer out, Totals totals) {
    for (long number : totals.numbers) {
      out.putLong(number);
    }
    for (int i = 0; i < totals.objects.length; i++) {
      out.putBytes(
          totals.objects[i] == null
              ? new byte[0]
              : layout.objects.get(i).encode(totals.objects[i]));
    }
  }

  private Totals read(Unpacker in) {
    Totals totals = create();
    for (int i = 0; i < totals.numbers.length; i++) {
      totals.numbers[i] = in.getLong();
    }
    for (int i = 0; i < totals.objects.length; i++) {
      byte[] bytes = in.getBytes();
      totals.objects[i] = bytes.length == 0 ? null : layout.objects.get(i).decode(bytes);
    }
    return totals;
  }

  private Totals copy(Totals totals) {
    Object[] objects = totals.objects.length == 0 ? totals.objects : totals.objects.clone();
    for (int i = 0; i < objects.length; i++) {
      objects[i] = objects[i] == null ? null : layout.objects.get(i).copy(objects[i]);
    }
    return new Totals(totals.numbers.clone(), objects);
  }
}
