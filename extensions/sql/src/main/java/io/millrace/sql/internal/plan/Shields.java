package io.millrace.sql.internal.plan;

import io.millrace.sql.internal.row.Types;
import java.util.function.Supplier;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.type.ReturnTypes;

/**
 * Keeps Calcite from merging an expression with the one around it. Shields are taken off once a
 * plan is final, so they are neither compiled nor part of the labels of state.
 */
public final class Shields {
  private static final SqlOperator SHIELD =
      new SqlSpecialOperator(
          "AS_IS", SqlKind.OTHER_FUNCTION, 2, true, ReturnTypes.ARG0, null, null) {
        /** So that a filter on it still makes an outer join an inner one. */
        @Override
        public Supplier<Strong.Policy> getStrongPolicyInference() {
          return () -> Strong.Policy.ANY;
        }
      };

  private static final RexShuttle REMOVAL =
      new RexShuttle() {
        @Override
        public RexNode visitCall(RexCall call) {
          return call.getOperator().equals(SHIELD)
              ? call.getOperands().get(0).accept(this)
              : super.visitCall(call);
        }
      };

  private Shields() {}

  static RexNode around(RexNode expression) {
    return Types.REX.makeCall(SHIELD, expression);
  }

  public static RexNode remove(RexNode expression) {
    return expression.accept(REMOVAL);
  }

  static RelNode remove(RelNode plan) {
    return Plans.withExpressions(Plans.withInputs(plan, Shields::remove), REMOVAL);
  }
}
