package io.millrace.sql.internal.code;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import io.millrace.sql.internal.function.Body;
import io.millrace.sql.internal.function.Call;
import io.millrace.sql.internal.function.Library;
import io.millrace.sql.internal.row.Types;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUnknownAs;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.NlsString;
import org.apache.calcite.util.Sarg;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites an expression where Calcite's translation would go wrong in silence, or fail where it
 * should not: whole numbers do not wrap round, decimals keep their declared scale, and {@code b <>
 * 0 AND a / b > 1} does not divide by zero.
 */
final class Strictness extends RexShuttle {
  private static final int MANY_POINTS = 8;
  private static final Set<String> JOINING = Set.of("||", "CONCAT", "CONCAT_WS", "ARRAY_CONCAT");

  private static final Map<SqlOperator, SqlOperator> CHECKED =
      Map.of(
          SqlStdOperatorTable.PLUS, SqlStdOperatorTable.CHECKED_PLUS,
          SqlStdOperatorTable.MINUS, SqlStdOperatorTable.CHECKED_MINUS,
          SqlStdOperatorTable.MULTIPLY, SqlStdOperatorTable.CHECKED_MULTIPLY,
          SqlStdOperatorTable.DIVIDE, SqlStdOperatorTable.CHECKED_DIVIDE,
          SqlStdOperatorTable.UNARY_MINUS, SqlStdOperatorTable.CHECKED_UNARY_MINUS);

  private final ZoneId zone;

  Strictness(ZoneId zone) {
    this.zone = zone;
  }

  /** Joining two results can double a value at each level, so then its size is checked. */
  @Override
  public RexNode visitCall(RexCall original) {
    RexNode call = rewritten(original);
    return JOINING.contains(original.getOperator().getName())
            && original.getOperands().stream().filter(RexCall.class::isInstance).count() > 1
        ? JavaCalls.of(call.getType(), List.of(call), Library.WITHIN_LIMITS)
        : call;
  }

  private RexNode rewritten(RexCall original) {
    if (original.isA(SqlKind.SEARCH)) {
      return search(original);
    }
    if (SqlTypeUtil.isNull(original.getType())) {
      return Types.REX.makeNullLiteral(original.getType());
    }
    RexNode listed =
        original.isA(List.of(SqlKind.OR, SqlKind.AND))
                && original.getOperands().size() >= MANY_POINTS
            ? asSearch(original)
            : original;
    if (listed.getKind() != original.getKind()) {
      return listed.accept(this);
    }
    if (LongCalls.isLong(original)) {
      return LongCalls.inPieces(original, zone);
    }
    RexCall call = (RexCall) super.visitCall(original);
    RelDataType type = call.getType();
    Body body = Library.bodyFor(new Call(original, zone, this::constant));
    if (body != null) {
      return JavaCalls.of(type, call.getOperands(), body);
    }
    SqlOperator checked = CHECKED.get(call.getOperator());
    if (checked != null && SqlTypeUtil.isIntType(type)) {
      return Types.REX.makeCall(type, checked, call.getOperands());
    }
    if (call.isA(SqlKind.DIVIDE)
        && SqlTypeUtil.isApproximateNumeric(type)
        && call.getOperands().stream()
            .allMatch(operand -> SqlTypeUtil.isIntType(operand.getType()))) {
      return JavaCalls.of(type, call.getOperands(), Strictness::quotient);
    }

    if (checked != null && SqlTypeUtil.isDecimal(type) && !call.isA(SqlKind.MINUS_PREFIX)) {
      return decimal(call);
    }

    if (call.isA(SqlKind.MOD)
        && RexUtil.types(call.getOperands()).stream().allMatch(SqlTypeUtil::isIntType)) {
      return remainder(call);
    }
    if (call.isA(SqlKind.AND) || call.isA(SqlKind.OR)) {
      return shortCircuit(call, original.getOperands());
    }
    Body comparison = Comparisons.bodyFor(call, zone);
    return comparison == null ? call : JavaCalls.of(type, call.getOperands(), comparison.strict());
  }

  /** The value of an expression that depends on no row, or else null. */
  private @Nullable Object constant(RexNode expression) {
    if (expression instanceof RexLiteral literal && literal.getValue() instanceof NlsString text) {
      return text.getValue();
    }
    if (!RexUtil.isConstant(expression)) {
      return null;
    }
    FusedSteps stage = FusedSteps.of(List.of(), List.of(), List.of(expression), zone);
    return requireNonNull(stage.apply(null, new Object[0], null))[0];
  }

  /** Calcite goes through decimals unless both numbers are of one type. */
  private static RexNode remainder(RexCall call) {
    RelDataType wide =
        Types.FACTORY.createTypeWithNullability(Types.of(long.class), call.getType().isNullable());
    List<RexNode> operands =
        call.getOperands().stream()
            .map(each -> Types.REX.makeAbstractCast(wide, each, false))
            .toList();
    return Types.REX.makeAbstractCast(
        call.getType(), Types.REX.makeCall(wide, call.getOperator(), operands), false);
  }

  private static @Nullable Object quotient(Object[] wholes) {
    if (!(wholes[0] instanceof Number dividend && wholes[1] instanceof Number divisor)) {
      return null;
    }
    if (divisor.longValue() == 0) {
      throw new ArithmeticException("division by zero");
    }
    return dividend.doubleValue() / divisor.doubleValue();
  }

  /** Calcite divides to 16 digits, and keeps whatever scale comes out. */
  private static RexNode decimal(RexCall call) {
    int scale = call.getType().getScale();
    int wholeDigits = call.getType().getPrecision() - scale;
    BinaryOperator<BigDecimal> operation =
        switch (call.getKind()) {
          case PLUS -> BigDecimal::add;
          case MINUS -> BigDecimal::subtract;
          case TIMES -> BigDecimal::multiply;
          default -> (a, b) -> a.divide(b, scale, RoundingMode.HALF_UP);
        };
    return JavaCalls.of(
        call.getType(),
        call.getOperands(),
        values -> {
          if (values[0] == null || values[1] == null) {
            return null;
          }
          BigDecimal result =
              operation
                  .apply(SqlFunctions.toBigDecimal(values[0]), SqlFunctions.toBigDecimal(values[1]))
                  .setScale(scale, RoundingMode.HALF_UP);
          if (result.precision() - scale > wholeDigits && result.signum() != 0) {
            throw new ArithmeticException("decimal overflow");
          }
          return result;
        });
  }

  /** What may fail is told from the operands as they were written, before they got bodies. */
  private static RexNode shortCircuit(RexCall call, List<RexNode> written) {
    List<RexNode> operands = call.getOperands();
    int risky =
        IntStream.range(1, operands.size())
            .filter(i -> mayFail(written.get(i)))
            .findFirst()
            .orElse(0);
    if (risky == 0) {
      return call;
    }
    boolean decisive = call.isA(SqlKind.OR);
    List<RexNode> cases = new ArrayList<>();
    for (RexNode operand : operands) {
      cases.add(
          Types.REX.makeCall(
              decisive ? SqlStdOperatorTable.IS_TRUE : SqlStdOperatorTable.IS_FALSE, operand));
      cases.add(Types.REX.makeLiteral(decisive));
    }
    cases.add(call);
    return Types.REX.makeCall(call.getType(), SqlStdOperatorTable.CASE, cases);
  }

  private static boolean mayFail(RexNode expression) {
    return expression instanceof RexCall call
        && (!(call.isA(SqlKind.COMPARISON)
                || call.isA(
                    List.of(
                        SqlKind.IS_NULL,
                        SqlKind.IS_NOT_NULL,
                        SqlKind.NOT,
                        SqlKind.AND,
                        SqlKind.OR)))
            || call.getOperands().stream().anyMatch(Strictness::mayFail));
  }

  /** A long IN list is looked up, since a chain of tests would be slow or too large to compile. */
  private RexNode search(RexCall call) {
    RexNode operand = call.getOperands().get(0);
    Sarg<?> sarg = sargOf(call);
    boolean whole = SqlTypeUtil.isIntType(operand.getType());
    if (sarg.pointCount < MANY_POINTS
        || !(whole || SqlTypeUtil.isCharacter(operand.getType()))
        || !(sarg.isPoints() || sarg.isComplementedPoints())) {
      return RexUtil.expandSearch(Types.REX, null, call).accept(this);
    }
    boolean listed = sarg.isPoints();
    Set<Object> points = new HashSet<>();
    for (Range<?> point : (listed ? sarg.rangeSet : sarg.rangeSet.complement()).asRanges()) {
      Object value = point.lowerEndpoint();
      points.add(
          value instanceof NlsString text
              ? text.getValue()
              : ((BigDecimal) value).stripTrailingZeros());
    }
    Boolean ofNull = sarg.nullAs == RexUnknownAs.UNKNOWN ? null : sarg.nullAs.toBoolean();
    return JavaCalls.of(
        call.getType(),
        List.of(operand.accept(this)),
        values ->
            values[0] == null
                ? ofNull
                : (Boolean)
                    (listed
                        == points.contains(
                            whole
                                ? BigDecimal.valueOf(((Number) values[0]).longValue())
                                    .stripTrailingZeros()
                                : values[0])));
  }

  /**
   * The same alternatives as one search, if they all compare one text or whole number with
   * constants. An {@code AND} of {@code <>} is its negation.
   */
  private static RexNode asSearch(RexCall any) {
    Set<RexNode> operands = new HashSet<>();
    Set<RexNode> constants = new LinkedHashSet<>();
    for (RexNode each : any.getOperands()) {
      if (!(each instanceof RexCall test
          && test.isA(any.isA(SqlKind.OR) ? SqlKind.EQUALS : SqlKind.NOT_EQUALS)
          && test.getOperands().get(1) instanceof RexLiteral constant
          && !constant.isNull())) {
        return any;
      }
      operands.add(test.getOperands().get(0));
      constants.add(constant);
    }
    RexNode operand = operands.iterator().next();
    boolean plain =
        SqlTypeUtil.isIntType(operand.getType()) || SqlTypeUtil.isCharacter(operand.getType());
    RexNode search =
        operands.size() == 1 && plain ? Types.REX.makeIn(operand, List.copyOf(constants)) : any;
    // Fewer points would be expanded into these alternatives again.
    if (!(search instanceof RexCall call
        && call.isA(SqlKind.SEARCH)
        && sargOf(call).pointCount >= MANY_POINTS)) {
      return any;
    }
    return any.isA(SqlKind.OR) ? call : Types.REX.makeCall(SqlStdOperatorTable.NOT, call);
  }

  private static Sarg<?> sargOf(RexCall search) {
    return requireNonNull(((RexLiteral) search.getOperands().get(1)).getValueAs(Sarg.class));
  }
}
