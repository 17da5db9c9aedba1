package io.millrace.sql.internal.plan;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.CorrelationId;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.util.ImmutableBitSet;

/** Walks over plans. */
public final class Plans {
  private Plans() {}

  /** The node, with its inputs and its subqueries rewritten. */
  static RelNode withInputs(RelNode node, UnaryOperator<RelNode> rewrite) {
    List<RelNode> inputs = node.getInputs().stream().map(rewrite).toList();
    RelNode copy = inputs.equals(node.getInputs()) ? node : node.copy(node.getTraitSet(), inputs);
    return copy.accept(
        new RexShuttle() {
          @Override
          public RexNode visitSubQuery(RexSubQuery query) {
            RelNode rewritten = rewrite.apply(query.rel);
            return super.visitSubQuery(
                rewritten.equals(query.rel) ? query : query.clone(rewritten));
          }
        });
  }

  /** The node with its own expressions rewritten, also if it is one that Calcite does not know. */
  static RelNode withExpressions(RelNode node, RexShuttle rewrite) {
    if (node instanceof Unnest unnest) {
      return new Unnest(
          unnest.getInput(),
          unnest.items().accept(rewrite),
          unnest.isNumbered(),
          unnest.keepsEmpty(),
          unnest.getRowType());
    }
    return node instanceof AsOfJoin join
        ? new AsOfJoin(
            join.getLeft(),
            join.getRight(),
            join.condition().accept(rewrite),
            join.time().accept(rewrite),
            join.kind(),
            join.getRowType())
        : node.accept(rewrite);
  }

  /** The expression, with each reference to a column replaced. */
  public static RexNode substitute(RexNode expression, IntFunction<RexNode> columns) {
    return expression.accept(
        new RexShuttle() {
          @Override
          public RexNode visitInputRef(RexInputRef ref) {
            return columns.apply(ref.getIndex());
          }
        });
  }

  public static ImmutableBitSet refs(Collection<? extends RexNode> expressions) {
    return RelOptUtil.InputFinder.bits(List.copyOf(expressions), null);
  }

  /** An expression on a correlated row and another, as one on the two rows joined. */
  static RexNode joined(RexNode expression, Set<CorrelationId> outer, RelNode left) {
    return RexUtil.shift(expression, left.getRowType().getFieldCount())
        .accept(
            new RexShuttle() {
              @Override
              public RexNode visitFieldAccess(RexFieldAccess access) {
                return access.getReferenceExpr() instanceof RexCorrelVariable variable
                        && outer.contains(variable.id)
                    ? RexInputRef.of(access.getField().getIndex(), left.getRowType())
                    : super.visitFieldAccess(access);
              }
            });
  }
}
