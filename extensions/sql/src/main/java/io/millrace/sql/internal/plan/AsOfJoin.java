package io.millrace.sql.internal.plan;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.BiRel;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;

/**
 * {@code FOR SYSTEM_TIME AS OF}. It is no {@code Join}, so that no rule moves a filter into its
 * table.
 */
public final class AsOfJoin extends BiRel {
  private final RexNode condition;
  private final RexNode time;
  private final JoinRelType kind;

  AsOfJoin(
      RelNode events,
      RelNode table,
      RexNode condition,
      RexNode time,
      JoinRelType kind,
      RelDataType rowType) {
    super(events.getCluster(), events.getTraitSet(), events, table);
    this.condition = condition;
    this.time = time;
    this.kind = kind;
    this.rowType = rowType;
  }

  public RexNode condition() {
    return condition;
  }

  public RexNode time() {
    return time;
  }

  public JoinRelType kind() {
    return kind;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new AsOfJoin(inputs.get(0), inputs.get(1), condition, time, kind, getRowType());
  }

  @Override
  public RelWriter explainTerms(RelWriter out) {
    return super.explainTerms(out)
        .item("condition", condition)
        .item("time", time)
        .item("kind", kind.lowerName);
  }
}
