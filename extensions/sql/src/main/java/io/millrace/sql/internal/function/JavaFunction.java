package io.millrace.sql.internal.function;

import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.Types;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.InferTypes;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * A SQL function that Calcite does not have. Its body is Java code, which is made for each call.
 */
public final class JavaFunction extends SqlFunction {
  private final Function<Call, Body> bodyFor;

  public JavaFunction(
      String name, RelDataType result, List<RelDataType> parameters, Function<Call, Body> bodyFor) {
    super(
        name,
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.explicit(result),
        InferTypes.explicit(parameters),
        OperandTypes.family(parameters.stream().map(JavaFunction::family).toList()),
        SqlFunctionCategory.SYSTEM);
    this.bodyFor = bodyFor;
  }

  /** For one that takes several types. */
  JavaFunction(
      String name,
      SqlReturnTypeInference result,
      SqlOperandTypeChecker parameters,
      Function<Call, Body> bodyFor) {
    super(name, SqlKind.OTHER_FUNCTION, result, null, parameters, SqlFunctionCategory.SYSTEM);
    this.bodyFor = bodyFor;
  }

  /** A function of Java values, which is null if an argument is. */
  public static JavaFunction of(
      String name, Class<?> result, List<Class<?>> parameters, Body body) {
    RelDataType resultType = Types.nullable(Types.of(result));
    JavaValues.Conversion toSql = JavaValues.toSql(resultType, name);
    return new JavaFunction(
        name,
        resultType,
        parameters.stream().map(type -> Types.nullable(Types.of(type))).toList(),
        call -> {
          JavaValues.Conversion[] toJava = new JavaValues.Conversion[call.size()];
          Arrays.setAll(
              toJava, i -> JavaValues.toJava(call.type(i), parameters.get(i), call.zone()));
          Body present =
              arguments -> {
                for (int i = 0; i < arguments.length; i++) {
                  arguments[i] = toJava[i].apply(arguments[i]);
                }
                return toSql.apply(body.call(arguments));
              };
          return present.strict();
        });
  }

  Body bodyFor(Call call) {
    return bodyFor.apply(call);
  }

  /** Functions of one name may have different bodies. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return getName().hashCode();
  }

  private static SqlTypeFamily family(RelDataType type) {
    if (SqlTypeUtil.isIntType(type)) {
      return SqlTypeFamily.INTEGER;
    }
    return Objects.requireNonNullElse(type.getSqlTypeName().getFamily(), SqlTypeFamily.ANY);
  }
}
