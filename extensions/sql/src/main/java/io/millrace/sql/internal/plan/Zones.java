package io.millrace.sql.internal.plan;

import java.time.ZoneId;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Tells what may depend on the session's zone. Any instant may: it is read from text without an
 * offset in that zone, and every local time that is made of it is seen there.
 */
public final class Zones {
  private Zones() {}

  /** What an operator whose state depends on the zone assumes. Manifests hold this text. */
  public static String assumption(ZoneId zone) {
    return "the session's zone " + zone.normalized();
  }

  public static boolean matterTo(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE
        || (type.isStruct()
            && type.getFieldList().stream().anyMatch(field -> matterTo(field.getType())))
        || Stream.of(type.getComponentType(), type.getKeyType(), type.getValueType())
            .filter(Objects::nonNull)
            .anyMatch(Zones::matterTo);
  }

  /** Of the calls in a plan. Its tables' columns count only if they are read. */
  public static boolean matterTo(RelNode plan) {
    AtomicBoolean found = new AtomicBoolean();
    Plans.withExpressions(
        plan,
        new RexShuttle() {
          @Override
          public RexNode visitCall(RexCall call) {
            if (matterTo(call.getType())
                || call.getOperands().stream().anyMatch(operand -> matterTo(operand.getType()))
                || call.getOperator().isDynamicFunction()
                || call.getOperator().getName().equals("TO_DATE")) {
              found.set(true);
            }
            return super.visitCall(call);
          }
        });
    return found.get() || plan.getInputs().stream().anyMatch(Zones::matterTo);
  }
}
