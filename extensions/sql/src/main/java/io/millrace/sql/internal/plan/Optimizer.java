package io.millrace.sql.internal.plan;

import io.millrace.sql.SqlException;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.sql2rel.RelDecorrelator;
import org.apache.calcite.tools.RelBuilder;

/**
 * Rewrites a plan by rules alone. With no costs and no reordering, a query always gives the same
 * operators, and so keeps its state.
 */
final class Optimizer {
  private static final int MAX_NODES = 2000;

  private Optimizer() {}

  /** A plan with no subqueries and no correlation, which can be built on. */
  static RelNode flatten(RelNode plan, RelBuilder builder, ZoneId zone) {
    checkSize(plan, new AtomicInteger());
    RelNode flat = SemiJoins.rewrite(Laterals.rewrite(plan, zone));
    flat =
        apply(
            flat,
            CoreRules.FILTER_SUB_QUERY_TO_CORRELATE,
            CoreRules.PROJECT_SUB_QUERY_TO_CORRELATE,
            CoreRules.JOIN_SUB_QUERY_TO_CORRELATE);
    return RelDecorrelator.decorrelateQuery(flat, builder);
  }

  static RelNode optimize(RelNode flat) {
    RelNode plan =
        apply(
            CountedSets.rewrite(flat),
            CoreRules.UNION_TO_DISTINCT,
            CoreRules.INTERSECT_TO_DISTINCT,
            CoreRules.MINUS_TO_DISTINCT,
            CoreRules.AGGREGATE_GROUPING_SETS_TO_UNION);
    return apply(
        plan,
        CoreRules.FILTER_PROJECT_TRANSPOSE,
        CoreRules.FILTER_INTO_JOIN,
        CoreRules.JOIN_CONDITION_PUSH);
  }

  private static RelNode apply(RelNode plan, RelOptRule... rules) {
    HepPlanner planner =
        new HepPlanner(
            HepProgram.builder().addRuleCollection(List.of(rules)).build(),
            null,
            true,
            null,
            RelOptCostImpl.FACTORY);
    planner.setRoot(plan);
    return planner.findBestExp();
  }

  /** Views of views can double a plan at each step. */
  private static RelNode checkSize(RelNode node, AtomicInteger seen) {
    if (seen.incrementAndGet() > MAX_NODES) {
      throw new SqlException(
          "The query has more than 2,000 steps, with its views written out. Split it, and join the parts by a topic");
    }
    return Plans.withInputs(node, input -> checkSize(input, seen));
  }
}
