package io.millrace.sql.internal.lower;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.internal.code.Field;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Works out how an expression lies to its record's event time. */
final class Leads {
  private Leads() {}

  static Field.@Nullable Lead of(RexNode expression, List<Field> fields, ZoneId zone) {
    if (expression instanceof RexInputRef ref) {
      return fields.get(ref.getIndex()).time();
    }
    if (!(expression instanceof RexCall call)
        || !SqlTypeUtil.isTimestamp(call.getType())
        || call.getOperands().isEmpty()) {
      return null;
    }
    RexNode time = call.getOperands().get(0);
    Field.Lead lead = of(time, fields, zone);
    if (lead == null) {
      return null;
    }
    if (call.isA(SqlKind.CAST)) {
      boolean sameClock =
          time.getType().getSqlTypeName() == call.getType().getSqlTypeName()
              || zone.normalized().equals(ZoneOffset.UTC);
      return sameClock && call.getType().getPrecision() >= time.getType().getPrecision()
          ? lead
          : null;
    }
    if (call.getOperands().size() != 2
        || !(call.getOperands().get(1) instanceof RexLiteral interval)
        || interval.isNull()
        || !SqlTypeName.DAY_INTERVAL_TYPES.contains(interval.getTypeName())) {
      return null;
    }
    long millis = requireNonNull(interval.getValueAs(Long.class));
    return switch (call.getKind()) {
      case PLUS -> lead.plus(millis, millis);
      case MINUS -> lead.plus(-millis, -millis);
      case TUMBLE -> new Field.Lead(lead.least() + 1 - millis, lead.most(), true);
      default -> null;
    };
  }
}
