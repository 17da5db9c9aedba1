package io.millrace.sql.internal.code;

import io.millrace.sql.internal.row.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneRules;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Computes with a {@code TIMESTAMP_LTZ} in the session's zone: it is turned into the local time,
 * and a result back again. Calcite does that for only some functions, and by way of text.
 */
final class Zones {
  private static final Set<String> BY_CALENDAR =
      Set.of("LAST_DAY", "TO_CHAR", "FORMAT_TIMESTAMP", "DATE_TRUNC", "TIMESTAMP_TRUNC");
  private static final List<SqlKind> CASTS = List.of(SqlKind.CAST, SqlKind.SAFE_CAST);

  private Zones() {}

  static RexNode inZone(RexCall call, ZoneId zone) {
    boolean takesInstant =
        call.getOperands().stream().anyMatch(operand -> isInstant(operand.getType()));
    boolean givesInstant = isInstant(call.getType());
    if (takesInstant && givesInstant && call.isA(CASTS)) {
      return call;
    }
    if (takesInstant && isEpoch(call)) {
      // The same in every zone, though Calcite would shift it.
      RexNode instant = call.getOperands().get(1);
      RexNode utc =
          converting(instant, like(instant.getType(), SqlTypeName.TIMESTAMP), millis -> millis);
      return call.clone(call.getType(), List.of(call.getOperands().get(0), utc));
    }
    if (!(takesInstant || givesInstant) || !goesByCalendar(call)) {
      return call;
    }
    if (call.isA(CASTS)
        && givesInstant
        && SqlTypeUtil.isCharacter(call.getOperands().get(0).getType())) {
      return Strictness.calling(
          call.getType(),
          call.getOperands(),
          values ->
              values[0] == null
                  ? null
                  : Conversions.timestamp((String) values[0], zone, call.isA(SqlKind.SAFE_CAST)));
    }
    List<RexNode> operands =
        call.getOperands().stream()
            .map(operand -> isInstant(operand.getType()) ? toLocal(operand, zone) : operand)
            .toList();
    RelDataType type = givesInstant ? like(call.getType(), SqlTypeName.TIMESTAMP) : call.getType();
    RexNode local =
        givesInstant && call.isA(List.of(SqlKind.PLUS, SqlKind.MINUS))
            ? moved(call.getKind(), type, operands)
            : call.clone(type, operands);
    return givesInstant
        ? converting(
            local,
            call.getType(),
            millis ->
                LocalDateTime.ofInstant(Instant.ofEpochMilli(millis), ZoneOffset.UTC)
                    .atZone(zone)
                    .toInstant()
                    .toEpochMilli())
        : local;
  }

  /** For an instant, Calcite picks the operator of numbers, which takes months for milliseconds. */
  private static RexNode moved(SqlKind kind, RelDataType type, List<RexNode> operands) {
    int time = SqlTypeUtil.isInterval(operands.get(0).getType()) ? 1 : 0;
    return Types.REX.makeCall(
        type,
        kind == SqlKind.PLUS ? SqlStdOperatorTable.DATETIME_PLUS : SqlStdOperatorTable.MINUS_DATE,
        List.of(operands.get(time), operands.get(1 - time)));
  }

  private static boolean isEpoch(RexCall call) {
    // The unit is a flag in EXTRACT, and text in DATE_PART.
    return call.isA(SqlKind.EXTRACT)
        && call.getOperands().get(0).toString().toUpperCase(Locale.ROOT).contains("EPOCH");
  }

  private static boolean goesByCalendar(RexCall call) {
    List<RexNode> operands = call.getOperands();
    return switch (call.getKind()) {
      case CAST, SAFE_CAST ->
          Stream.of(call.getType(), operands.get(0).getType())
              .allMatch(type -> SqlTypeUtil.isDatetime(type) || SqlTypeUtil.isCharacter(type));
      case FLOOR, CEIL, EXTRACT -> true;
      case PLUS, MINUS ->
          Stream.concat(Stream.of(call), operands.stream())
              .anyMatch(node -> node.getType().getSqlTypeName().isYearMonth());
      case EQUALS, NOT_EQUALS, LESS_THAN, LESS_THAN_OR_EQUAL, GREATER_THAN, GREATER_THAN_OR_EQUAL ->
          !operands.stream().allMatch(operand -> isInstant(operand.getType()));
      default -> BY_CALENDAR.contains(call.getOperator().getName());
    };
  }

  private static RexNode toLocal(RexNode instant, ZoneId zone) {
    ZoneRules rules = zone.getRules();
    return converting(
        instant,
        like(instant.getType(), SqlTypeName.TIMESTAMP),
        millis -> millis + 1000L * rules.getOffset(Instant.ofEpochMilli(millis)).getTotalSeconds());
  }

  private static RexNode converting(RexNode time, RelDataType type, LongUnaryOperator convert) {
    return Strictness.calling(
        type,
        List.of(time),
        values -> values[0] == null ? null : convert.applyAsLong((Long) values[0]));
  }

  private static RelDataType like(RelDataType type, SqlTypeName name) {
    return Types.FACTORY.createTypeWithNullability(
        Types.FACTORY.createSqlType(name), type.isNullable());
  }

  private static boolean isInstant(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
  }
}
