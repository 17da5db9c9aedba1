package io.millrace.sql.internal.code;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.function.Body;
import io.millrace.sql.internal.function.Orders;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import java.time.ZoneId;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.jspecify.annotations.Nullable;

/**
 * Makes comparisons agree with sorting, grouping and joining: text is in the order of its code
 * points, and NaN equals itself and is greater than any other number.
 */
final class Comparisons {
  private Comparisons() {}

  /** Null for a call that Calcite's own code is right for. */
  static @Nullable Body bodyFor(RexCall call, ZoneId zone) {
    IntPredicate holds =
        switch (call.getKind()) {
          case EQUALS -> sign -> sign == 0;
          case NOT_EQUALS -> sign -> sign != 0;
          case LESS_THAN -> sign -> sign < 0;
          case LESS_THAN_OR_EQUAL -> sign -> sign <= 0;
          case GREATER_THAN -> sign -> sign > 0;
          case GREATER_THAN_OR_EQUAL -> sign -> sign >= 0;
          default -> null;
        };
    Comparator<Object> order = holds == null ? null : orderOf(call, zone);
    return holds == null || order == null
        ? null
        : values -> holds.test(order.compare(values[0], values[1]));
  }

  private static @Nullable Comparator<Object> orderOf(RexCall call, ZoneId zone) {
    List<RelDataType> types = RexUtil.types(call.getOperands());
    if (types.stream().allMatch(SqlTypeUtil::isNumeric)
        && types.stream().anyMatch(SqlTypeUtil::isApproximateNumeric)) {
      return Comparisons::compareNumbers;
    }
    boolean equality = call.isA(List.of(SqlKind.EQUALS, SqlKind.NOT_EQUALS));
    boolean nested = types.stream().anyMatch(Types::isNested);
    if (nested && !equality) {
      throw new SqlException("Arrays, maps and rows can be compared only with = and <>");
    }
    if (nested
        || (types.stream().anyMatch(SqlTypeUtil::isDatetime)
            && types.get(0).getSqlTypeName() != types.get(1).getSqlTypeName())) {
      return Orders.of(types.get(0), types.get(1), zone);
    }
    return types.stream().allMatch(SqlTypeUtil::isCharacter)
            && !equality
            && call.getOperands().stream().noneMatch(Comparisons::sortsAlikeInUtf16)
        ? ValueFormat.of(types.get(0))
        : null;
  }

  /** Adding zero makes -0.0 positive. */
  private static int compareNumbers(Object left, Object right) {
    return left instanceof Double || right instanceof Double
        ? Double.compare(((Number) left).doubleValue() + 0.0, ((Number) right).doubleValue() + 0.0)
        : Float.compare(((Number) left).floatValue() + 0f, ((Number) right).floatValue() + 0f);
  }

  private static boolean sortsAlikeInUtf16(RexNode text) {
    return text instanceof RexLiteral literal
        && literal.getValue() instanceof NlsString constant
        && constant.getValue().chars().allMatch(unit -> unit < Character.MIN_SURROGATE);
  }
}
