package io.millrace.sql.internal.code;

import com.google.common.collect.Lists;
import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/**
 * Compiles a long {@code AND}, {@code OR} or {@code CASE} in pieces. As one method it would take
 * time and memory by the square of its length, and then be too large.
 */
final class LongCalls {
  /** Even, so that a {@code WHEN} stays with its {@code THEN}. */
  private static final int OPERANDS_PER_PIECE = 20;

  private static final int MAX_OPERANDS_IN_ONE = 50;

  private static final int MAX_OPERANDS = 5000;

  private LongCalls() {}

  static boolean isLong(RexCall call) {
    return call.isA(List.of(SqlKind.AND, SqlKind.OR, SqlKind.CASE))
        && call.getOperands().size() > MAX_OPERANDS_IN_ONE;
  }

  static RexNode inPieces(RexCall call, ZoneId zone) {
    if (call.getOperands().size() > MAX_OPERANDS) {
      throw new SqlException(
          "An AND, OR or CASE may have 5,000 parts, and so may an IN of other than whole numbers or texts. Join a static table instead");
    }
    List<RexNode> columns = new ArrayList<>();
    RexCall own =
        (RexCall)
            call.accept(
                new RexShuttle() {
                  @Override
                  public RexNode visitInputRef(RexInputRef ref) {
                    if (!columns.contains(ref)) {
                      columns.add(ref);
                    }
                    return new RexInputRef(columns.indexOf(ref), ref.getType());
                  }
                });
    List<Field> fields =
        columns.stream().map(column -> new Field(column.getType(), "", null, null)).toList();
    List<FusedSteps> pieces =
        Lists.partition(own.getOperands(), OPERANDS_PER_PIECE).stream()
            .map(operands -> FusedSteps.of(fields, List.of(), piece(own, operands), zone))
            .toList();
    return JavaCalls.of(
        call.getType(),
        columns,
        call.isA(SqlKind.CASE)
            ? values -> chosen(pieces, values)
            : values -> decided(call.isA(SqlKind.OR), pieces, values));
  }

  /** Of a {@code CASE}, its value and whether that is the result. */
  private static List<RexNode> piece(RexCall call, List<RexNode> operands) {
    if (!call.isA(SqlKind.CASE)) {
      return List.of(operands.size() == 1 ? operands.get(0) : call.clone(call.getType(), operands));
    }
    List<RexNode> values = new ArrayList<>(operands);
    if (operands.size() % 2 == 1) {
      // The ELSE, as one more branch.
      values.add(values.size() - 1, Types.REX.makeLiteral(true));
    }
    List<RexNode> tests = new ArrayList<>(values);
    for (int i = 1; i < tests.size(); i += 2) {
      tests.set(i, Types.REX.makeLiteral(true));
    }
    tests.add(Types.REX.makeLiteral(false));
    values.add(Types.REX.makeNullLiteral(Types.nullable(call.getType())));
    return List.of(
        call.clone(Types.nullable(call.getType()), values),
        call.clone(Types.of(boolean.class), tests));
  }

  private static @Nullable Object chosen(List<FusedSteps> pieces, Object[] values) {
    for (FusedSteps piece : pieces) {
      Object[] result = Objects.requireNonNull(piece.apply(null, values, null));
      if ((Boolean) result[1]) {
        return result[0];
      }
    }
    return null;
  }

  private static @Nullable Boolean decided(
      Boolean decisive, List<FusedSteps> pieces, Object[] values) {
    boolean unknown = false;
    for (FusedSteps piece : pieces) {
      Object result = Objects.requireNonNull(piece.apply(null, values, null))[0];
      if (decisive.equals(result)) {
        return decisive;
      }
      unknown |= result == null;
    }
    return unknown ? null : !decisive;
  }
}
