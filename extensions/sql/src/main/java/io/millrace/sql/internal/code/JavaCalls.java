package io.millrace.sql.internal.code;

import io.millrace.sql.internal.function.Body;
import io.millrace.sql.internal.row.Types;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.adapter.enumerable.CallImplementor;
import org.apache.calcite.adapter.enumerable.NullPolicy;
import org.apache.calcite.adapter.enumerable.RexImpTable;
import org.apache.calcite.linq4j.tree.Expression;
import org.apache.calcite.linq4j.tree.Expressions;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.schema.FunctionParameter;
import org.apache.calcite.schema.ImplementableFunction;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.InferTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.validate.SqlUserDefinedFunction;
import org.jspecify.annotations.Nullable;

/** Turns calls of Java bodies into calls that Calcite can translate, and gathers the bodies. */
final class JavaCalls extends RexShuttle {
  private static final Method CALL =
      org.apache.calcite.linq4j.tree.Types.lookupMethod(Body.class, "call", Object[].class);

  private final List<Body> bodies = new ArrayList<>();

  /** A call of a body, which is left for this class to translate. */
  static RexNode of(RelDataType type, List<RexNode> arguments, Body body) {
    return Types.REX.makeCall(type, new Bound(body), arguments);
  }

  Body[] bodies() {
    return bodies.toArray(Body[]::new);
  }

  @Override
  public RexNode visitCall(RexCall original) {
    RexCall call = (RexCall) super.visitCall(original);
    if (!(call.getOperator() instanceof Bound function)) {
      return call;
    }
    SqlOperator numbered =
        new SqlUserDefinedFunction(
            new SqlIdentifier("body" + bodies.size(), SqlParserPos.ZERO),
            SqlKind.OTHER_FUNCTION,
            ReturnTypes.explicit(call.getType()),
            InferTypes.FIRST_KNOWN,
            null,
            new Numbered(bodies.size()));
    bodies.add(function.body);
    return Types.REX.makeCall(call.getType(), numbered, call.getOperands());
  }

  private static final class Bound extends SqlSpecialOperator {
    final Body body;

    Bound(Body body) {
      super("built-in", SqlKind.OTHER_FUNCTION);
      this.body = body;
    }

    /** All have one name. */
    @Override
    public boolean equals(@Nullable Object other) {
      return this == other;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(this);
    }
  }

  private record Numbered(int number) implements ImplementableFunction {
    @Override
    public List<FunctionParameter> getParameters() {
      return List.of();
    }

    @Override
    public CallImplementor getImplementor() {
      return RexImpTable.createImplementor(
          (translator, call, arguments) -> {
            Expression body =
                Expressions.arrayIndex(
                    Expressions.parameter(Body[].class, "bodies"), Expressions.constant(number));
            Expression result =
                Expressions.call(
                    body,
                    CALL,
                    Expressions.newArrayInit(
                        Object.class, arguments.stream().map(Expressions::box).toList()));
            return Expressions.convert_(
                result, Primitive.box(Types.FACTORY.getJavaClass(call.getType())));
          },
          NullPolicy.NONE,
          false);
    }
  }
}
