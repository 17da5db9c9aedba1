package io.millrace.sql.internal.code;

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
import org.apache.calcite.sql.type.SqlTypeFamily;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** A SQL function whose body is Java code. The body gets and gives values as queries hold them. */
public final class JavaFunction extends SqlFunction {
  /** What generated code calls. */
  @FunctionalInterface
  public interface Body {
    @Nullable Object call(Object[] arguments);
  }

  private final Function<List<RelDataType>, Body> bodyFor;
  private final List<RelDataType> parameters;

  /** The body is made for the types of one call's arguments. */
  public JavaFunction(
      String name,
      RelDataType result,
      List<RelDataType> parameters,
      Function<List<RelDataType>, Body> bodyFor) {
    super(
        name,
        SqlKind.OTHER_FUNCTION,
        ReturnTypes.explicit(result),
        InferTypes.explicit(parameters),
        OperandTypes.family(parameters.stream().map(JavaFunction::family).toList()),
        SqlFunctionCategory.SYSTEM);
    this.bodyFor = bodyFor;
    this.parameters = parameters;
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
        types -> {
          JavaValues.Conversion[] toJava = new JavaValues.Conversion[types.size()];
          Arrays.setAll(toJava, i -> JavaValues.toJava(types.get(i), parameters.get(i)));
          return arguments -> {
            for (int i = 0; i < arguments.length; i++) {
              if (arguments[i] == null) {
                return null;
              }
              arguments[i] = toJava[i].apply(arguments[i]);
            }
            return toSql.apply(body.call(arguments));
          };
        });
  }

  Body bodyFor(List<RelDataType> arguments) {
    return bodyFor.apply(arguments);
  }

  /** Functions of one name may have different bodies. */
  @Override
  public boolean equals(@Nullable Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return Objects.hash(getName(), parameters);
  }

  private static SqlTypeFamily family(RelDataType type) {
    if (SqlTypeUtil.isIntType(type)) {
      return SqlTypeFamily.INTEGER;
    }
    return Objects.requireNonNullElse(type.getSqlTypeName().getFamily(), SqlTypeFamily.ANY);
  }
}
