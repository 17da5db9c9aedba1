package io.millrace.sql.internal.lower;

import io.millrace.sql.internal.plan.Plans;
import io.millrace.sql.internal.row.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableBitSet;
import org.jspecify.annotations.Nullable;

/**
 * A join's condition, taken apart. Keys are in terms of their own side's columns.
 *
 * @param nullsMatch for each key, whether it is compared by {@code IS NOT DISTINCT FROM}
 * @param rest the other conditions, on the left side's columns followed by the right's
 */
record JoinCondition(
    List<RexNode> leftKeys, List<RexNode> rightKeys, List<Boolean> nullsMatch, List<RexNode> rest) {
  /** A comparison of the left side with the right, each in terms of its own columns. */
  record Comparison(RexNode left, SqlKind kind, RexNode right) {
    static @Nullable Comparison of(RexNode condition, int leftWidth) {
      if (!(condition instanceof RexCall call)
          || call.getOperands().size() != 2
          || !(call.isA(SqlKind.BINARY_COMPARISON) || call.isA(SqlKind.IS_NOT_DISTINCT_FROM))) {
        return null;
      }
      for (int first = 0; first < 2; first++) {
        RexNode left = call.getOperands().get(first);
        RexNode right = call.getOperands().get(1 - first);
        ImmutableBitSet onLeft = Plans.refs(List.of(left));
        if (!onLeft.isEmpty()
            && onLeft.length() <= leftWidth
            && Plans.refs(List.of(right)).nextSetBit(0) >= leftWidth) {
          return new Comparison(
              left,
              first == 0 ? call.getKind() : call.getKind().reverse(),
              RexUtil.shift(right, -leftWidth));
        }
      }
      return null;
    }
  }

  static JoinCondition of(RexNode condition, int leftWidth) {
    JoinCondition parts =
        new JoinCondition(
            new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (RexNode each : RelOptUtil.conjunctions(condition)) {
      RexNode part =
          each instanceof RexCall call
              ? RelOptUtil.collapseExpandedIsNotDistinctFromExpr(call, Types.REX)
              : each;
      Comparison compared = Comparison.of(part, leftWidth);
      RelDataType common =
          compared == null
              ? null
              : Types.FACTORY.leastRestrictive(
                  List.of(compared.left().getType(), compared.right().getType()));
      ImmutableBitSet refs = Plans.refs(List.of(part));
      if (compared != null
          && common != null
          && (compared.kind() == SqlKind.EQUALS
              || compared.kind() == SqlKind.IS_NOT_DISTINCT_FROM)) {
        parts.add(
            Lowering.cast(compared.left(), common),
            Lowering.cast(compared.right(), common),
            compared.kind() != SqlKind.EQUALS);
      } else if (refs.length() <= leftWidth) {
        // As a key, a condition on one side costs nothing for each row of the other.
        parts.add(part, Types.REX.makeLiteral(true), false);
      } else if (refs.nextSetBit(0) >= leftWidth) {
        parts.add(Types.REX.makeLiteral(true), RexUtil.shift(part, -leftWidth), false);
      } else {
        parts.rest.add(part);
      }
    }
    return parts;
  }

  JoinCondition withRest(List<RexNode> other) {
    return new JoinCondition(leftKeys, rightKeys, nullsMatch, other);
  }

  /** Whether a row that starts with its keys can match none. */
  Predicate<Object[]> hasNullKey() {
    int[] strict = IntStream.range(0, nullsMatch.size()).filter(i -> !nullsMatch.get(i)).toArray();
    return row -> {
      for (int key : strict) {
        if (row[key] == null) {
          return true;
        }
      }
      return false;
    };
  }

  private void add(RexNode left, RexNode right, boolean nullMatches) {
    leftKeys.add(left);
    rightKeys.add(right);
    nullsMatch.add(nullMatches);
  }
}
