package io.millrace.sql.internal.function;

import io.millrace.sql.internal.row.Types;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.type.SqlOperandTypeChecker;
import org.apache.calcite.sql.type.SqlReturnTypeInference;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/**
 * The built-in functions that have a Java body. Where Calcite has the function, a plan keeps
 * Calcite's operator and only the body is replaced, because state is labelled with its plan's text.
 */
public final class Library {
  /** What {@code DATE_DIFF} is called in a plan, since the parser has its own rules for that. */
  public static final String DATE_DIFF = "UNITS_TO";

  /**
   * Gives its argument, and fails on a text or an array that is larger than a function may make.
   */
  public static final Body WITHIN_LIMITS =
      values -> {
        TextFunctions.checkLength(values[0] instanceof String text ? text.length() : 0);
        TextFunctions.checkParts(values[0] instanceof List<?> items ? items.size() : 0);
        return values[0];
      };

  static final RelDataType TEXT = Types.nullable(SqlTypeName.VARCHAR);
  static final RelDataType WHOLE = Types.nullable(SqlTypeName.BIGINT);
  static final RelDataType NUMBER = Types.nullable(SqlTypeName.DOUBLE);
  static final RelDataType TRUTH = Types.nullable(SqlTypeName.BOOLEAN);
  static final RelDataType DATE = Types.nullable(SqlTypeName.DATE);
  static final RelDataType TIMESTAMP = Types.nullable(SqlTypeName.TIMESTAMP);
  static final RelDataType INSTANT = Types.nullable(SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  static final RelDataType TEXTS = Types.nullable(Types.FACTORY.createArrayType(TEXT, -1));

  private static final Library ALL = new Library();

  private final List<SqlOperator> added = new ArrayList<>();
  private final Map<String, Function<Call, @Nullable Body>> replaced = new HashMap<>();

  private Library() {
    NumberFunctions.addTo(this);
    TextFunctions.addTo(this);
    PatternFunctions.addTo(this);
    TimeFunctions.addTo(this);
    TimeArithmetic.addTo(this);
    JsonFunctions.addTo(this);
    CollectionFunctions.addTo(this);
  }

  /** The functions that Calcite lacks, or has with other types. */
  public static List<SqlOperator> added() {
    return List.copyOf(ALL.added);
  }

  /** The first of them with this name. */
  public static SqlOperator added(String name) {
    return ALL.added.stream().filter(each -> each.getName().equals(name)).findFirst().orElseThrow();
  }

  /** Null if Calcite's own code is right for the call. */
  public static @Nullable Body bodyFor(Call call) {
    if (call.node().getOperator() instanceof JavaFunction function) {
      return function.bodyFor(call);
    }
    if (call.node().isA(List.of(SqlKind.CAST, SqlKind.SAFE_CAST))) {
      return Conversions.cast(call);
    }
    return ALL.replaced.getOrDefault(call.node().getOperator().getName(), none -> null).apply(call);
  }

  /** The name by which queries know an operator. */
  public static String publicName(String operator) {
    return switch (operator) {
      case DATE_DIFF -> "DATE_DIFF";
      case "TRANSLATE3" -> "TRANSLATE";
      default -> operator;
    };
  }

  /** Adds a function that is null if an argument is. */
  void add(
      String name, RelDataType result, List<RelDataType> parameters, Function<Call, Body> bodyFor) {
    added.add(new JavaFunction(name, result, parameters, bodyFor.andThen(Body::strict)));
  }

  void add(
      String name,
      SqlReturnTypeInference result,
      SqlOperandTypeChecker parameters,
      Function<Call, Body> bodyFor) {
    added.add(new JavaFunction(name, result, parameters, bodyFor.andThen(Body::strict)));
  }

  /** Gives one of Calcite's a body that is null if an argument is, for calls that get one. */
  void replace(String name, Function<Call, @Nullable Body> bodyFor) {
    replaceWithNulls(
        name,
        call -> {
          Body body = bodyFor.apply(call);
          return body == null ? null : body.strict();
        });
  }

  /** The same with a body that gets nulls too. */
  void replaceWithNulls(String name, Function<Call, @Nullable Body> bodyFor) {
    replaced.put(name, bodyFor);
  }
}
