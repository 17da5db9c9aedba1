package io.millrace.sql.internal.lower;

import io.millrace.sql.internal.row.Packed;
import io.millrace.sql.internal.row.Unpacker;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Optional;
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
    return Aggregator.<Object, Moments>of(
            CODEC, () -> NONE, (all, value) -> all.plus(of(value, 1, squared)), Moments::plus)
        .withRetract((all, value) -> all.plus(of(value, -1, squared)))
        .withFinish(all -> all.finish(kind, result));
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
          squares
              .multiply(n)
              .subtract(sum.multiply(sum))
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
