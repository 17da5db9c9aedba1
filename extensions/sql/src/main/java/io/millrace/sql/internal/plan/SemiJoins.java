package io.millrace.sql.internal.plan;

import io.millrace.sql.internal.row.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.jspecify.annotations.Nullable;

/**
 * Turns {@code IN}, {@code EXISTS} and their negations in a filter into semi and anti joins.
 * Calcite's general rewrite joins with counts instead, which makes every result an updating one,
 * and for {@code NOT IN} revisits all rows whenever a count changes.
 */
final class SemiJoins {
  private SemiJoins() {}

  static RelNode rewrite(RelNode original) {
    RelNode node = Plans.withInputs(original, SemiJoins::rewrite);
    if (!(node instanceof Filter filter) || !RexUtil.SubQueryFinder.containsSubQuery(filter)) {
      return node;
    }
    RelNode rows = filter.getInput();
    List<RexNode> rest = new ArrayList<>();
    for (RexNode condition : RelOptUtil.conjunctions(filter.getCondition())) {
      boolean negated = condition.isA(SqlKind.NOT);
      RexNode test = negated ? ((RexCall) condition).getOperands().get(0) : condition;
      RelNode joined =
          test instanceof RexSubQuery query ? join(rows, query, negated, filter) : null;
      if (joined == null) {
        rest.add(condition);
      } else {
        rows = joined;
      }
    }
    return rest.isEmpty()
        ? rows
        : filter.copy(filter.getTraitSet(), rows, RexUtil.composeConjunction(Types.REX, rest));
  }

  /**
   * Null unless all correlation is with this filter's row, and lies in the subquery's last filters.
   */
  private static @Nullable RelNode join(
      RelNode left, RexSubQuery query, boolean negated, Filter filter) {
    if (!query.isA(SqlKind.EXISTS)
        && !(query.isA(SqlKind.IN) && !(negated && query.getOperands().size() > 1))) {
      return null;
    }
    RelNode right = query.rel;
    List<RexNode> columns = new ArrayList<>(Types.REX.identityProjects(right.getRowType()));
    List<RexNode> conditions = new ArrayList<>();
    while (!RelOptUtil.getVariablesUsed(right).isEmpty()) {
      if (right instanceof Filter inner) {
        conditions.addAll(RelOptUtil.conjunctions(inner.getCondition()));
      } else if (right instanceof Project project && !project.containsOver()) {
        columns.replaceAll(column -> Plans.substitute(column, project.getProjects()::get));
        conditions.replaceAll(condition -> Plans.substitute(condition, project.getProjects()::get));
      } else {
        return null;
      }
      right = right.getInput(0);
    }
    columns.replaceAll(column -> Plans.joined(column, filter.getVariablesSet(), left));
    conditions.replaceAll(condition -> Plans.joined(condition, filter.getVariablesSet(), left));
    List<RexNode> values = query.getOperands();
    if (Stream.of(columns, conditions, values)
        .flatMap(List::stream)
        .anyMatch(
            part ->
                RexUtil.containsCorrelation(part) || RexUtil.SubQueryFinder.find(part) != null)) {
      return null;
    }
    List<RexNode> matches = new ArrayList<>(conditions);
    for (int i = 0; i < values.size(); i++) {
      matches.add(Types.REX.makeCall(SqlStdOperatorTable.EQUALS, values.get(i), columns.get(i)));
    }
    RelNode rows =
        join(left, right, matches, negated ? JoinRelType.ANTI : JoinRelType.SEMI, filter);
    if (negated && !values.isEmpty()) {
      // A null on either side makes NOT IN unknown, as long as the subquery has a row.
      for (RexNode side : List.of(values.get(0), columns.get(0))) {
        if (side.getType().isNullable()) {
          RexNode isNull = Types.REX.makeCall(SqlStdOperatorTable.IS_NULL, side);
          rows =
              join(
                  rows,
                  right,
                  Stream.concat(conditions.stream(), Stream.of(isNull)).toList(),
                  JoinRelType.ANTI,
                  filter);
        }
      }
    }
    return rows;
  }

  private static RelNode join(
      RelNode left, RelNode right, List<RexNode> conditions, JoinRelType kind, Filter from) {
    return LogicalJoin.create(
        left,
        right,
        from.getHints(),
        RexUtil.composeConjunction(Types.REX, conditions),
        Set.of(),
        kind);
  }
}
