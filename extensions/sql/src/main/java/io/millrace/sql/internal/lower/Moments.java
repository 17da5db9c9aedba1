package io.millrace.sql.internal.lower;

import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Unpacker;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * The exact sums of some numbers and of their squares: what sums and means of decimals, and
 * variances, are made of.
 */
record Moments(long count, long notFinite, BigDecimal sum, BigDecimal squares) {
  private static final Moments NONE = new Moments(0, 0, BigDecimal.ZERO, BigDecimal.ZERO);
  private static final Codec<Moments> CODEC =
      Packed.immutable(
          "moments",
          (out, moments) -> {
            out.putLong(moments.count).putLong(moments.notFinite);
            Stream.of(moments.sum, moments.squares)
                .forEach(
                    number -> out.putBigInteger(number.unscaledValue()).putLong(number.scale()));
          },
          in -> new Moments(in.getLong(), in.getLong(), decimal(in), decimal(in)));

  /** For {@code SUM}, {@code AVG}, and the variances and deviations. */
  static Aggregator<Object, Moments, Object> aggregator(SqlKind kind, RelDataType result) {
    boolean squared = kind != SqlKind.SUM && kind != SqlKind.AVG;
    return summing(squared).withFinish(all -> all.finish(kind, result));
  }

  /**
   * For rows of two numbers. It is half of what the variance of their sums has more than their own.
   */
  static Aggregator<Object, ?, Object> covariance(boolean sample) {
    Aggregator<Object, Moments, Moments> xs = ofPairs(pair -> pair[0]);
    Aggregator<Object, Moments, Moments> ys = ofPairs(pair -> pair[1]);
    Aggregator<Object, Moments, Moments> sums =
        ofPairs(pair -> of(pair[0], 1, false).sum.add(of(pair[1], 1, false).sum));
    return Aggregators.<Object, Object>combine(
        List.of(xs, ys, sums),
        all -> {
          Moments x = all.of(xs);
          Moments y = all.of(ys);
          if (sample && x.count == 1) {
            return Optional.empty();
          }
          BigDecimal divisor =
              BigDecimal.valueOf(2 * x.count)
                  .multiply(BigDecimal.valueOf(sample ? x.count - 1 : x.count));
          return x.notFinite + y.notFinite > 0
              ? Double.NaN
              : all.of(sums)
                  .spread()
                  .subtract(x.spread())
                  .subtract(y.spread())
                  .divide(divisor, MathContext.DECIMAL128)
                  .doubleValue();
        });
  }

  private static Aggregator<Object, Moments, Moments> ofPairs(Function<Object[], Object> part) {
    return summing(true).from(pair -> part.apply((Object[]) pair));
  }

  private static Aggregator<Object, Moments, Moments> summing(boolean squared) {
    return Aggregator.<Object, Moments>of(
            CODEC, () -> NONE, (all, value) -> all.plus(of(value, 1, squared)), Moments::plus)
        .withRetract((all, value) -> all.plus(of(value, -1, squared)));
  }

  /** The variance, times the square of the count. */
  private BigDecimal spread() {
    return squares.multiply(BigDecimal.valueOf(count)).subtract(sum.multiply(sum));
  }

  private static Moments of(Object value, int sign, boolean squared) {
    boolean inexact = value instanceof Double || value instanceof Float;
    if (inexact && !Double.isFinite(((Number) value).doubleValue())) {
      return new Moments(sign, sign, BigDecimal.ZERO, BigDecimal.ZERO);
    }
    BigDecimal number =
        value instanceof BigDecimal exact
            ? exact
            : inexact
                ? new BigDecimal(((Number) value).doubleValue())
                : BigDecimal.valueOf(((Number) value).longValue());
    BigDecimal signed = sign > 0 ? number : number.negate();
    return new Moments(sign, 0, signed, squared ? signed.multiply(number) : BigDecimal.ZERO);
  }

  private Moments plus(Moments other) {
    return new Moments(
        count + other.count,
        notFinite + other.notFinite,
        sum.add(other.sum),
        squares.add(other.squares));
  }

  private Object finish(SqlKind kind, RelDataType type) {
    BigDecimal n = BigDecimal.valueOf(count);
    boolean sample = kind == SqlKind.VAR_SAMP || kind == SqlKind.STDDEV_SAMP;
    if (notFinite > 0 || (sample && count == 1)) {
      // The latter stands for null, which an aggregator cannot give.
      return notFinite > 0 ? (Object) Double.NaN : Optional.empty();
    }
    BigDecimal result = sum;
    if (kind == SqlKind.AVG) {
      result = sum.divide(n, type.getScale(), RoundingMode.HALF_UP);
    } else if (kind != SqlKind.SUM) {
      result =
          spread()
              .divide(n.multiply(sample ? n.subtract(BigDecimal.ONE) : n), MathContext.DECIMAL128);
      result =
          kind == SqlKind.STDDEV_POP || kind == SqlKind.STDDEV_SAMP
              ? result.sqrt(MathContext.DECIMAL128)
              : result;
    }
    if (!SqlTypeUtil.isDecimal(type)) {
      return result.doubleValue();
    }
    result = result.setScale(type.getScale(), RoundingMode.HALF_UP);
    return result.precision() > type.getPrecision()
        ? new Fold.Undefined("an aggregate is too large for its DECIMAL")
        : result;
  }

  private static BigDecimal decimal(Unpacker in) {
    return new BigDecimal(in.getBigInteger(), Math.toIntExact(in.getLong()));
  }
}
