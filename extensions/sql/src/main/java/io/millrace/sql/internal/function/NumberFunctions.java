package io.millrace.sql.internal.function;

import static io.millrace.sql.internal.function.Call.whole;
import static io.millrace.sql.internal.function.Library.WHOLE;

import io.millrace.state.CodecException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Functions of numbers. Calcite's let whole numbers wrap round, and go through decimals, which have
 * no NaN.
 */
final class NumberFunctions {
  /** More than any double has on either side of the point. */
  private static final int MAX_PLACES = 400;

  private static final Map<String, DoubleUnaryOperator> OF_A_DOUBLE =
      Map.ofEntries(
          Map.entry("CBRT", Math::cbrt),
          Map.entry("EXP", Math::exp),
          Map.entry("LN", x -> Math.log(positive(x))),
          Map.entry("LOG2", x -> log2(positive(x))),
          Map.entry("LOG10", x -> Math.log10(positive(x))),
          Map.entry("SIN", Math::sin),
          Map.entry("COS", Math::cos),
          Map.entry("TAN", Math::tan),
          Map.entry("ASIN", Math::asin),
          Map.entry("ACOS", Math::acos),
          Map.entry("ATAN", Math::atan),
          Map.entry("SINH", Math::sinh),
          Map.entry("COSH", Math::cosh),
          Map.entry("TANH", Math::tanh),
          Map.entry("DEGREES", Math::toDegrees),
          Map.entry("RADIANS", Math::toRadians));

  private NumberFunctions() {}

  static void addTo(Library library) {
    OF_A_DOUBLE.forEach(
        (name, function) ->
            library.replace(name, call -> values -> function.applyAsDouble(real(values[0]))));
    library.replace("ABS", call -> SqlTypeUtil.isIntType(call.result()) ? absolute(call) : null);
    library.replace(
        "SIGN",
        call ->
            call.result().getSqlTypeName() == SqlTypeName.REAL
                ? values -> Math.signum((Float) values[0])
                : null);
    library.replace("POW", call -> ofDoubles(Math::pow));
    // SQRT comes here as a power of 0.5.
    library.replace("POWER", call -> ofDoubles((x, y) -> y == 0.5 ? Math.sqrt(x) : Math.pow(x, y)));
    library.replace("ATAN2", call -> ofDoubles(Math::atan2));
    library.replace(
        "LOG",
        call -> ofDoubles((base, x) -> Math.log(positive(x)) / nonZero(Math.log(positive(base)))));
    library.replace(
        "MOD",
        call ->
            SqlTypeUtil.isApproximateNumeric(call.result()) ? ofDoubles((x, y) -> x % y) : null);
    for (String name : List.of("RAND", "RANDOM")) {
      // Calcite would draw one number for all the calls in a row.
      library.replace(
          name,
          call -> {
            call.require(call.size() == 0);
            return none -> ThreadLocalRandom.current().nextDouble();
          });
    }
    library.replace("ROUND", call -> rounding(call, RoundingMode.HALF_UP));
    library.replace("TRUNCATE", call -> rounding(call, RoundingMode.DOWN));
    library.add(
        "DIV",
        WHOLE,
        List.of(WHOLE, WHOLE),
        call ->
            values ->
                whole(values[1]) == -1
                    ? Math.negateExact(whole(values[0]))
                    : whole(values[0]) / whole(values[1]));
  }

  private static Body absolute(Call call) {
    Function<BigDecimal, Object> narrow = Conversions.number(call.result());
    return values ->
        whole(values[0]) >= 0 ? values[0] : narrow.apply(Conversions.decimal(values[0]).negate());
  }

  private static Body ofDoubles(DoubleBinaryOperator function) {
    return values -> function.applyAsDouble(real(values[0]), real(values[1]));
  }

  private static double real(Object number) {
    return ((Number) number).doubleValue();
  }

  private static double positive(double number) {
    if (number <= 0) {
      throw new CodecException("a logarithm needs a positive number");
    }
    return number;
  }

  private static double nonZero(double divisor) {
    if (divisor == 0) {
      throw new CodecException("a logarithm cannot have the base 1");
    }
    return divisor;
  }

  /** Exact for powers of two, which a quotient of logarithms is not. */
  private static double log2(double number) {
    int exponent = Math.getExponent(number);
    return Double.isFinite(number) && number == Math.scalb(1.0, exponent)
        ? exponent
        : Math.log(number) / Math.log(2);
  }

  private static Body rounding(Call call, RoundingMode mode) {
    Function<BigDecimal, Object> narrow = Conversions.number(call.result());
    return values -> {
      if (!Double.isFinite(((Number) values[0]).doubleValue())) {
        return values[0];
      }
      long places = values.length > 1 ? whole(values[1]) : 0;
      BigDecimal rounded =
          Conversions.decimal(values[0])
              .setScale((int) Math.max(-MAX_PLACES, Math.min(places, MAX_PLACES)), mode);
      // A decimal keeps its type, though 9.99 gains a digit as 10.
      return values[0] instanceof BigDecimal number
          ? rounded.setScale(number.scale(), mode)
          : narrow.apply(rounded);
    };
  }
}
