package io.millrace.sql.internal.function;

import static io.millrace.sql.internal.function.Call.whole;
import static io.millrace.sql.internal.function.Library.DATE;
import static io.millrace.sql.internal.function.Library.TEXT;
import static io.millrace.sql.internal.function.Library.TIMESTAMP;
import static io.millrace.sql.internal.function.Library.WHOLE;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.CodecException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Moves and subtracts times, and computes with intervals. Nothing wraps round but a time of day.
 */
final class TimeArithmetic {
  private static final String NO_TIME_OF_DAY =
      "A DATE has no time of day to move by hours, minutes or seconds. CAST it to TIMESTAMP first";

  private TimeArithmetic() {}

  static void addTo(Library library) {
    for (String operator : List.of("+", "-", "*", "/")) {
      library.replace(operator, TimeArithmetic::operator);
    }
    library.replace("TIMESTAMPADD", call -> adding(call, call.fixed(0, Unit::named), 2, 1, 1));
    library.add("DATE_ADD", DATE, List.of(DATE, WHOLE), call -> adding(call, Unit.DAY, 0, 1, 1));
    library.add("DATE_SUB", DATE, List.of(DATE, WHOLE), call -> adding(call, Unit.DAY, 0, 1, -1));
    library.add(
        "ADD_MONTHS", DATE, List.of(DATE, WHOLE), call -> adding(call, Unit.MONTH, 0, 1, 1));
    library.add(
        "TIMESTAMPDIFF",
        ReturnTypes.explicit(WHOLE),
        OperandTypes.family(
                SqlTypeFamily.CHARACTER, SqlTypeFamily.TIMESTAMP, SqlTypeFamily.TIMESTAMP)
            .or(
                OperandTypes.family(
                    SqlTypeFamily.CHARACTER, SqlTypeFamily.TIME, SqlTypeFamily.TIME)),
        call -> difference(call, false));
    library.add(
        Library.DATE_DIFF,
        WHOLE,
        List.of(TEXT, TIMESTAMP, TIMESTAMP),
        call -> difference(call, true));
  }

  private static @Nullable Body operator(Call call) {
    if (SqlTypeUtil.isInterval(call.result())) {
      return onIntervals(call);
    }
    if (!TimeType.isTime(call.result())) {
      return null;
    }
    int interval = SqlTypeUtil.isInterval(call.type(0)) ? 0 : 1;
    call.require(SqlTypeUtil.isInterval(call.type(interval)));
    SqlTypeName length = call.type(interval).getSqlTypeName();
    int sign = call.node().isA(SqlKind.MINUS) ? -1 : 1;
    if (length.isYearMonth()) {
      return adding(call, Unit.MONTH, 1 - interval, interval, sign);
    }
    if (SqlTypeUtil.isDate(call.result()) && length.getEndUnit().compareTo(TimeUnit.DAY) > 0) {
      throw new SqlException(NO_TIME_OF_DAY);
    }
    // The usual case is a sum of two longs, which no literal is large enough to overflow.
    boolean usual =
        SqlTypeUtil.isTimestamp(call.type(0))
            && call.node().getOperands().get(1) instanceof RexLiteral;
    return usual ? null : adding(call, Unit.MILLISECOND, 1 - interval, interval, sign);
  }

  private static Body adding(Call call, Unit unit, int time, int count, int sign) {
    TimeType from = TimeType.in(call, call.type(time));
    TimeType to = TimeType.in(call, call.result());
    call.require(from.kind() != SqlTypeName.TIME || !unit.isDate());
    return values -> {
      ZonedDateTime moved =
          unit.add(from.read(values[time]), Math.multiplyExact(whole(values[count]), sign));
      if (to.kind() == SqlTypeName.DATE && !moved.toLocalTime().equals(LocalTime.MIDNIGHT)) {
        throw new CodecException(NO_TIME_OF_DAY);
      }
      return to.write(moved);
    };
  }

  private static Body difference(Call call, boolean ofBoundaries) {
    Function<Object, Unit> units = call.compiled(0, Unit::named);
    TimeType first = TimeType.in(call, call.type(1));
    TimeType second = TimeType.in(call, call.type(2));
    return values -> {
      Unit unit = units.apply(values[0]);
      ZonedDateTime from = first.read(values[1]);
      ZonedDateTime to = second.read(values[2]);
      return ofBoundaries ? unit.crossed(from, to) : unit.between(from, to);
    };
  }

  /** An interval is held as its months or its milliseconds. */
  private static Body onIntervals(Call call) {
    if (TimeType.isTime(call.type(0))) {
      throw new SqlException("To subtract two times, use TIMESTAMPDIFF or DATE_DIFF");
    }
    BinaryOperator<BigDecimal> operation =
        switch (call.node().getOperator().getName()) {
          case "+" -> BigDecimal::add;
          case "-" -> call.size() == 1 ? (a, same) -> a.negate() : BigDecimal::subtract;
          case "*" -> BigDecimal::multiply;
          default -> (a, b) -> a.divide(b, 0, RoundingMode.HALF_UP);
        };
    Function<BigDecimal, Object> narrow =
        Conversions.number(
            call.result().getSqlTypeName().isYearMonth() ? Types.of(int.class) : WHOLE);
    return values ->
        narrow.apply(
            operation.apply(
                Conversions.decimal(values[0]), Conversions.decimal(values[values.length - 1])));
  }
}
