package io.millrace.sql.internal.plan;

import java.util.List;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexNode;

/** Each row once for each item of a list or a map in it, followed by that item's columns. */
public final class Unnest extends SingleRel {
  private final RexNode items;
  private final boolean numbered;
  private final boolean keepsEmpty;

  Unnest(RelNode input, RexNode items, boolean numbered, boolean keepsEmpty, RelDataType rowType) {
    super(input.getCluster(), input.getTraitSet(), input);
    this.items = items;
    this.numbered = numbered;
    this.keepsEmpty = keepsEmpty;
    this.rowType = rowType;
  }

  public RexNode items() {
    return items;
  }

  /** Whether the last column counts the items, from 1. */
  public boolean isNumbered() {
    return numbered;
  }

  /** Whether a row without items is kept, as in a left join. */
  public boolean keepsEmpty() {
    return keepsEmpty;
  }

  @Override
  public RelNode copy(RelTraitSet traits, List<RelNode> inputs) {
    return new Unnest(sole(inputs), items, numbered, keepsEmpty, getRowType());
  }

  @Override
  public RelWriter explainTerms(RelWriter out) {
    return super.explainTerms(out)
        .item("items", items)
        .item("numbered", numbered)
        .item("keepsEmpty", keepsEmpty);
  }
}
