package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.function.Library;
import io.millrace.sql.internal.row.Types;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql2rel.SqlRexContext;
import org.apache.calcite.sql2rel.SqlRexConvertlet;
import org.apache.calcite.sql2rel.SqlRexConvertletTable;
import org.apache.calcite.sql2rel.StandardConvertletTable;
import org.jspecify.annotations.Nullable;

/** How a call becomes an expression of a plan, where that depends on its arguments' types. */
record Convertlets(ZoneId zone) implements SqlRexConvertletTable {
  @Override
  public @Nullable SqlRexConvertlet get(SqlCall call) {
    if (call.getOperator().equals(SqlStdOperatorTable.TIMESTAMP_ADD)) {
      return this::timestampAdd;
    }
    if (call.isA(Set.of(SqlKind.CAST, SqlKind.SAFE_CAST))) {
      return Convertlets::cast;
    }
    return call.getOperator().equals(Library.added("EPOCH_MS"))
            && zone.normalized().equals(ZoneOffset.UTC)
        ? Convertlets::epochMillisInUtc
        : StandardConvertletTable.INSTANCE.get(call);
  }

  /**
   * Calcite makes a sum with an interval of it, which joins and windows can see through. That is
   * wrong for the days of an instant, which a clock change makes shorter, and for small units.
   */
  private RexNode timestampAdd(SqlRexContext context, SqlCall call) {
    SqlIntervalQualifier qualifier = call.operand(0);
    TimeUnit unit = context.getValidator().validateTimeFrame(qualifier).unit();
    RexNode time = context.convertExpression(call.operand(2));
    boolean isInstant =
        time.getType().getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
    boolean isSum =
        unit != null
            && switch (unit) {
              case YEAR, QUARTER, MONTH, HOUR, MINUTE, SECOND -> true;
              case DAY, WEEK -> !isInstant || zone.getRules().isFixedOffset();
              case MILLISECOND -> !SqlTypeUtil.isDate(time.getType());
              default -> false;
            };
    if (!isSum && SqlTypeUtil.isDate(time.getType())) {
      throw new SqlException(
          "TIMESTAMPADD moves a DATE by seconds or longer units. CAST it to TIMESTAMP first");
    }
    if (isSum) {
      return standard(context, call);
    }
    return Types.REX.makeCall(
        context.getValidator().getValidatedNodeType(call),
        call.getOperator(),
        List.of(
            Types.REX.makeLiteral(Spellings.nameOf(qualifier)),
            context.convertExpression(call.operand(1)),
            time));
  }

  /**
   * Of two casts Calcite drops the first if it loses nothing, though 7.00 is not written as 7. They
   * may meet only when a subquery or a view is merged, so every such operand is shielded.
   */
  private static RexNode cast(SqlRexContext context, SqlCall call) {
    RexNode cast = standard(context, call);
    if (!(cast instanceof RexCall outer
        && outer.isA(Set.of(SqlKind.CAST, SqlKind.SAFE_CAST))
        && SqlTypeUtil.isCharacter(outer.getType()))) {
      return cast;
    }
    RexNode inner = outer.getOperands().get(0);
    return !SqlTypeUtil.isNumeric(inner.getType()) || SqlTypeUtil.isIntType(inner.getType())
        ? cast
        : outer.clone(outer.getType(), List.of(Shields.around(inner)));
  }

  /** In UTC a number gives the local time of its instant, and stored state is labelled that way. */
  private static RexNode epochMillisInUtc(SqlRexContext context, SqlCall call) {
    RexCall plain = (RexCall) standard(context, call);
    if (SqlTypeUtil.isNumeric(plain.getType())) {
      return plain;
    }
    RexNode seconds =
        Types.REX.makeCall(
            SqlStdOperatorTable.MULTIPLY,
            plain.getOperands().get(0),
            Types.REX.makeExactLiteral(new BigDecimal("0.001")));
    return Types.REX.makeCast(
        plain.getType(), Types.REX.makeCall(Library.added("TO_TIMESTAMP"), seconds));
  }

  private static RexNode standard(SqlRexContext context, SqlCall call) {
    return requireNonNull(StandardConvertletTable.INSTANCE.get(call)).convertCall(context, call);
  }
}
