package io.millrace.sql.internal.plan;

import io.millrace.sql.SqlException;
import java.util.List;
import java.util.Locale;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.jspecify.annotations.Nullable;

/** Refuses a short query that planning would write out at such length that it seemed to hang. */
final class PlanSizeLimit {
  private static final int MAX_COPIES = 1024;
  private static final int MAX_GROUPING_SETS = 500;

  private PlanSizeLimit() {}

  static void check(SqlNode query) {
    checkCopies(query, 1);
    for (SqlCall call : Syntax.calls(query).toList()) {
      if (call instanceof SqlSelect select && sets(select.getGroup()) > MAX_GROUPING_SETS) {
        throw new SqlException(
            "A GROUP BY may have at most 500 grouping sets, and so a CUBE 8 keys. List those you need in GROUPING SETS");
      }
    }
  }

  private static void checkCopies(@Nullable SqlNode node, long copies) {
    if (copies > MAX_COPIES) {
      throw new SqlException(
          "COALESCE, NULLIF, GREATEST and the like test an argument and then use it, and are nested so that one would be written out more than 1,024 times. Give one COALESCE all the arguments");
    }
    List<? extends @Nullable SqlNode> parts = Syntax.parts(node);
    for (int i = 0; i < parts.size(); i++) {
      checkCopies(parts.get(i), copies * (node instanceof SqlCall call ? uses(call, i) : 1));
    }
  }

  /** How often Calcite's plan of a call has one of its arguments. */
  private static int uses(SqlCall call, int argument) {
    return switch (call.getOperator().getName().toUpperCase(Locale.ROOT)) {
      case "COALESCE", "IFNULL", "NVL", "NULLIF" -> argument < call.operandCount() - 1 ? 2 : 1;
      case "GREATEST", "LEAST" -> call.operandCount() + 1;
      case "IS DISTINCT FROM", "IS NOT DISTINCT FROM" -> 2;
      default -> call.getKind() == SqlKind.BETWEEN && argument == 0 ? 2 : 1;
    };
  }

  private static double sets(@Nullable SqlNode keys) {
    List<? extends @Nullable SqlNode> parts = Syntax.parts(keys);
    return switch (keys == null ? SqlKind.OTHER : keys.getKind()) {
      case CUBE -> Math.pow(2, parts.size());
      case ROLLUP -> parts.size() + 1;
      case GROUPING_SETS -> parts.stream().mapToDouble(PlanSizeLimit::sets).sum();
      default -> parts.stream().mapToDouble(PlanSizeLimit::sets).reduce(1, (a, b) -> a * b);
    };
  }
}
