package io.millrace.sql.internal.plan;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.TimeUnit;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlDescriptorOperator;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.util.SqlShuttle;
import org.jspecify.annotations.Nullable;

/** Rewrites other dialects' spellings as Calcite's. */
final class Spellings extends SqlShuttle {
  @Override
  public @Nullable SqlNode visit(SqlCall original) {
    SqlCall call = (SqlCall) requireNonNull(super.visit(original));
    List<SqlNode> operands = call.getOperandList();
    String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
    SqlParserPos at = call.getParserPosition();
    if (name.equals("SESSION")
        && operands.size() == 3
        && operands.get(0) instanceof SqlCall table
        && table.getKind() == SqlKind.SET_SEMANTICS_TABLE) {
      SqlNode keys =
          new SqlDescriptorOperator().createCall(at, table.<SqlNodeList>operand(1).getList());
      return call.getOperator()
          .createCall(at, table.operand(0), operands.get(1), keys, operands.get(2));
    }
    if (name.equals("DATE_TRUNC")
        && operands.size() == 2
        && operands.get(0) instanceof SqlCharStringLiteral unit) {
      String upper = unit.getValueAs(String.class).toUpperCase(Locale.ROOT);
      SqlNode to =
          Stream.of(TimeUnit.values())
              .filter(known -> known.name().equals(upper))
              .findFirst()
              .map(known -> new SqlIntervalQualifier(known, null, at))
              .orElseGet(() -> new SqlIntervalQualifier(upper, at));
      return SqlStdOperatorTable.FLOOR.createCall(at, operands.get(1), to);
    }
    return call;
  }
}
