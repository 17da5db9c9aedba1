package io.millrace.sql.internal.plan;

import io.millrace.windowing.Windows;
import org.apache.calcite.plan.RelOptCostImpl;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.plan.hep.HepMatchOrder;
import org.apache.calcite.plan.hep.HepPlanner;
import org.apache.calcite.plan.hep.HepProgram;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.rules.CoreRules;

/**
 * Splits an aggregate with {@code DISTINCT} over fixed windows in two: first by the values, then by
 * the window alone. Each value is then a key of its own, so a window may hold any number of them.
 */
public final class DistinctInWindows {
  private DistinctInWindows() {}

  /** The same aggregate if it is not of that kind. */
  public static RelNode split(Aggregate aggregate) {
    RelNode below = aggregate.getInput();
    while (below instanceof Filter || below instanceof Project) {
      below = below.getInput(0);
    }
    boolean splits =
        aggregate.containsDistinctCall()
            && below instanceof WindowScan scan
            && scan.windows() instanceof Windows.Fixed
            && aggregate.getAggCallList().stream()
                .allMatch(
                    call ->
                        call.getCollation().getFieldCollations().isEmpty()
                            && call.rexList.isEmpty());
    return splits
        ? once(
            once(aggregate, CoreRules.AGGREGATE_EXPAND_DISTINCT_AGGREGATES),
            CoreRules.AGGREGATE_GROUPING_SETS_TO_UNION)
        : aggregate;
  }

  private static RelNode once(RelNode plan, RelOptRule rule) {
    HepProgram program =
        HepProgram.builder()
            .addMatchOrder(HepMatchOrder.TOP_DOWN)
            .addMatchLimit(1)
            .addRuleInstance(rule)
            .build();
    HepPlanner planner = new HepPlanner(program, null, true, null, RelOptCostImpl.FACTORY);
    planner.setRoot(plan);
    return planner.findBestExp();
  }
}
