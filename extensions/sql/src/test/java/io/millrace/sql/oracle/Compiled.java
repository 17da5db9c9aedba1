package io.millrace.sql.oracle;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import io.millrace.sql.internal.code.Field;
import io.millrace.sql.internal.code.FusedSteps;
import io.millrace.sql.internal.plan.QueryPlanner;
import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.Packer;
import io.millrace.sql.internal.row.Types;
import io.millrace.sql.internal.row.ValueFormat;
import io.millrace.state.CodecException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.jspecify.annotations.Nullable;

/** An expression, planned and compiled as a query's is, without the engine around it. */
final class Compiled {
  /** The result on a row that would be a dead letter. */
  static final String FAILURE = "(failure)";

  private final FusedSteps stage;
  private final RelDataType rowType;

  Compiled(String expression, RelDataType columns, ZoneId zone) {
    QueryPlanner planner = new QueryPlanner(zone);
    planner.addTable(
        "t",
        new QueryPlanner.Named() {
          @Override
          public RelDataType getRowType(RelDataTypeFactory types) {
            return columns;
          }
        });
    // The test for null shows whether planning takes a result that may be null for one that is not.
    RelNode plan =
        planner.optimize(
            planner.plan("SELECT %1$s AS v, (%1$s) IS NULL AS n FROM t".formatted(expression)));
    rowType = plan.getRowType();
    stage =
        FusedSteps.of(
            columns.getFieldList().stream()
                .map(column -> new Field(column.getType(), "", null, null))
                .toList(),
            List.of(),
            ((Project) plan).getProjects(),
            zone);
  }

  static Compiled constant(String expression, ZoneId zone) {
    return new Compiled(
        expression, Types.row(List.of("unused"), List.of(Types.of(int.class))), zone);
  }

  RelDataType type() {
    return rowType.getFieldList().get(0).getType();
  }

  /** As a query holds it. */
  @Nullable Object held(Object... row) {
    Object[] result = requireNonNull(stage.apply(null, row, null));
    assertEquals(result[0] == null, result[1], "IS NULL");
    return result[0];
  }

  /** As Java code gets it. Other exceptions are internal errors, and fail the test. */
  @Nullable Object on(Object... row) {
    Object held;
    try {
      held = held(row);
    } catch (CodecException
        | ArithmeticException
        | DateTimeException
        | IllegalArgumentException e) {
      return FAILURE;
    }
    ValueFormat.of(type()).write(new Packer(), held);
    if (held != null && !type().isStruct()) {
      assertInstanceOf((Class<?>) Primitive.box(Types.FACTORY.getJavaClass(type())), held);
    }
    return JavaValues.toJava(type()).apply(held);
  }
}
