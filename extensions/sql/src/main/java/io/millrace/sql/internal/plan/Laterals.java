package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.row.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Uncollect;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.jspecify.annotations.Nullable;

/**
 * Replaces windows, {@code UNNEST} and as-of joins by nodes of their own, which hold no
 * correlation.
 */
final class Laterals {
  private Laterals() {}

  static RelNode rewrite(RelNode original, ZoneId zone) {
    RelNode node = Plans.withInputs(original, input -> rewrite(input, zone));
    if (node instanceof TableFunctionScan scan
        && ((RexCall) scan.getCall()).getOperator() instanceof WindowFunction) {
      return WindowFunction.lower(scan, zone);
    }
    if (node instanceof Project project) {
      return WindowFunction.lowerGrouped(project, zone);
    }
    if (node instanceof Join join
        && join.getJoinType() == JoinRelType.INNER
        && join.getCondition().isAlwaysTrue()
        && listOf(join.getRight()) != null) {
      return new Unnest(
          join.getLeft(),
          requireNonNull(listOf(join.getRight())),
          ((Uncollect) bare(join.getRight())).withOrdinality,
          false,
          join.getRowType());
    }
    return node instanceof Correlate correlate ? lateral(correlate) : node;
  }

  private static RelNode lateral(Correlate join) {
    RelNode left = join.getLeft();
    Set<CorrelationId> outer = Set.of(join.getCorrelationId());
    RelNode right = join.getRight();
    List<RexNode> conditions = new ArrayList<>();
    while (right instanceof Filter
        || (right instanceof Project project
            && RexUtil.isIdentity(project.getProjects(), project.getInput().getRowType()))) {
      if (right instanceof Filter filter) {
        conditions.add(Plans.joined(filter.getCondition(), outer, left));
      }
      right = right.getInput(0);
    }
    RexNode condition = RexUtil.composeConjunction(Types.REX, conditions);
    if (right instanceof Snapshot table) {
      return new AsOfJoin(
          left,
          table.getInput(),
          condition,
          Plans.joined(table.getPeriod(), outer, left),
          join.getJoinType(),
          join.getRowType());
    }
    boolean keepsEmpty = join.getJoinType() == JoinRelType.LEFT;
    RexNode list = listOf(right);
    if (right instanceof Uncollect items && list != null && (conditions.isEmpty() || !keepsEmpty)) {
      RelNode rows =
          new Unnest(
              left,
              Plans.joined(list, outer, left),
              items.withOrdinality,
              keepsEmpty,
              join.getRowType());
      return conditions.isEmpty()
          ? rows
          : LogicalFilter.create(rows, RexUtil.flatten(Types.REX, condition));
    }
    Double least = join.getCluster().getMetadataQuery().getMinRowCount(join.getRight());
    if (join.getJoinType() == JoinRelType.INNER && least != null && least >= 1) {
      // An aggregate of no rows is still a row, which Calcite keeps only in a left join.
      RelNode outerJoin =
          join.copy(
              join.getTraitSet(),
              left,
              join.getRight(),
              join.getCorrelationId(),
              join.getRequiredColumns(),
              JoinRelType.LEFT);
      return RelOptUtil.createCastRel(outerJoin, join.getRowType(), false);
    }
    return join;
  }

  /** The one list whose elements these rows are, if they are. */
  private static @Nullable RexNode listOf(RelNode rows) {
    return bare(rows) instanceof Uncollect items
            && items.getInput() instanceof Project list
            && list.getProjects().size() == 1
            && list.getInput() instanceof Values
        ? list.getProjects().get(0)
        : null;
  }

  private static RelNode bare(RelNode node) {
    return node instanceof Project project
            && RexUtil.isIdentity(project.getProjects(), project.getInput().getRowType())
        ? bare(project.getInput())
        : node;
  }
}
