package io.millrace.sql.internal.row;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.calcite.adapter.java.JavaTypeFactory;
import org.apache.calcite.jdbc.JavaTypeFactoryImpl;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rel.type.RelDataTypeSystemImpl;
import org.apache.calcite.rel.type.StructKind;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** SQL's types as Millrace has them, and the Java types that stand for them. */
public final class Types {
  public static final int MAX_DIGITS = 38;
  static final int MAX_NESTING = 32;

  /** A {@code BigDecimal} declares no scale, and this one leaves room for a product of two. */
  static final int DEFAULT_SCALE = 9;

  private static final int MILLISECONDS = 3;
  private static final int MORE_DIGITS_FOR_A_MEAN = 10;

  public static final JavaTypeFactory FACTORY =
      new JavaTypeFactoryImpl(new Rules()) {
        @Override
        public Charset getDefaultCharset() {
          return UTF_8;
        }

        @Override
        public Type getJavaClass(RelDataType type) {
          return type.isStruct() ? Object[].class : super.getJavaClass(type);
        }
      };

  public static final RexBuilder REX =
      new RexBuilder(FACTORY) {
        /**
         * Calcite would turn a constant to or from an instant at once, as if the zone were UTC, and
         * between REAL and DOUBLE as if they had the same digits.
         */
        @Override
        public RexNode makeCast(
            SqlParserPos at,
            RelDataType type,
            RexNode value,
            boolean matchNullability,
            boolean safe,
            RexLiteral format) {
          Set<SqlTypeName> kinds =
              EnumSet.of(value.getType().getSqlTypeName(), type.getSqlTypeName());
          boolean changes =
              kinds.equals(EnumSet.of(SqlTypeName.REAL, SqlTypeName.DOUBLE))
                  ? !(value instanceof RexLiteral number && isFloat(number))
                  : kinds.size() > 1 && kinds.contains(SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
          return value instanceof RexLiteral constant && !constant.isNull() && changes
              ? makeAbstractCast(at, type, value, safe, format)
              : super.makeCast(at, type, value, matchNullability, safe, format);
        }
      };

  private static final Map<Class<?>, SqlTypeName> BY_CLASS =
      Map.ofEntries(
          Map.entry(String.class, SqlTypeName.VARCHAR),
          Map.entry(UUID.class, SqlTypeName.VARCHAR),
          Map.entry(Boolean.class, SqlTypeName.BOOLEAN),
          Map.entry(Byte.class, SqlTypeName.TINYINT),
          Map.entry(Short.class, SqlTypeName.SMALLINT),
          Map.entry(Integer.class, SqlTypeName.INTEGER),
          Map.entry(Long.class, SqlTypeName.BIGINT),
          Map.entry(Float.class, SqlTypeName.REAL),
          Map.entry(Double.class, SqlTypeName.DOUBLE),
          Map.entry(byte[].class, SqlTypeName.VARBINARY),
          Map.entry(LocalDate.class, SqlTypeName.DATE),
          Map.entry(LocalTime.class, SqlTypeName.TIME),
          Map.entry(LocalDateTime.class, SqlTypeName.TIMESTAMP),
          Map.entry(Instant.class, SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE),
          Map.entry(OffsetDateTime.class, SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE),
          Map.entry(ZonedDateTime.class, SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE));

  private Types() {}

  public static RelDataType nullable(RelDataType type) {
    return FACTORY.createTypeWithNullability(type, true);
  }

  public static RelDataType nullable(SqlTypeName name) {
    return nullable(FACTORY.createSqlType(name));
  }

  /** The type of a Java value, which may be null unless it is primitive. */
  public static RelDataType of(Type java) {
    return of(java, 0);
  }

  /** A row whose fields can be named without their table: {@code address.city}. */
  public static RelDataType row(List<String> names, List<RelDataType> types) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (!seen.add(name)) {
        throw new SqlException(
            "Two columns are called '" + name + "'. Rename one: case does not tell them apart");
      }
    }
    return FACTORY.createStructType(StructKind.PEEK_FIELDS_NO_EXPAND, types, names);
  }

  /** As a schema spells it. Stored state is labelled with this, so it must not change. */
  public static String name(RelDataType type) {
    return switch (type.getSqlTypeName()) {
      case CHAR -> "VARCHAR";
      case BINARY -> "VARBINARY";
      case INTEGER -> "INT";
      case FLOAT -> "DOUBLE";
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> "TIMESTAMP_LTZ";
      case DECIMAL -> "DECIMAL(" + type.getPrecision() + ", " + type.getScale() + ")";
      case ARRAY -> "ARRAY<" + name(element(type)) + ">";
      case MAP ->
          "MAP<%s, %s>"
              .formatted(
                  name(requireNonNull(type.getKeyType())),
                  name(requireNonNull(type.getValueType())));
      case ROW ->
          type.getFieldList().stream()
              .map(field -> field.getName() + " " + name(field.getType()))
              .collect(Collectors.joining(", ", "ROW(", ")"));
      default -> type.getSqlTypeName().getSpaceName();
    };
  }

  public static boolean isNested(RelDataType type) {
    return type.isStruct() || SqlTypeUtil.isCollection(type) || SqlTypeUtil.isMap(type);
  }

  public static RelDataType element(RelDataType array) {
    return requireNonNull(array.getComponentType());
  }

  static SqlException unsupported(RelDataType type) {
    return new SqlException(
        "Values of type " + name(type) + " cannot be stored or written. CAST them to another type");
  }

  private static boolean isFloat(RexLiteral number) {
    return number.getValue() instanceof Number real && real.floatValue() == real.doubleValue();
  }

  private static RelDataType of(Type java, int depth) {
    if (depth > MAX_NESTING) {
      throw new SqlException(
          java.getTypeName() + " holds itself, or is nested more than " + MAX_NESTING + " deep");
    }
    if (java instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      if (generic.getRawType() == List.class) {
        return nullable(FACTORY.createArrayType(of(arguments[0], depth + 1), -1));
      }
      if (generic.getRawType() == Map.class) {
        return nullable(
            FACTORY.createMapType(of(arguments[0], depth + 1), of(arguments[1], depth + 1)));
      }
    } else if (java instanceof Class<?> type) {
      SqlTypeName name = type.isEnum() ? SqlTypeName.VARCHAR : BY_CLASS.get(Primitive.box(type));
      if (name != null) {
        return FACTORY.createTypeWithNullability(FACTORY.createSqlType(name), !type.isPrimitive());
      }
      if (type == BigDecimal.class) {
        return nullable(FACTORY.createSqlType(SqlTypeName.DECIMAL, MAX_DIGITS, DEFAULT_SCALE));
      }
      if (type.isRecord()) {
        return nullable(rowOf(type, depth + 1));
      }
    }
    throw new SqlException(
        java.getTypeName()
            + " has no SQL type. Use numbers, text, enums, java.time values, byte[], List, Map and records");
  }

  /** A column for each component of a record. */
  public static RelDataType rowOf(Class<? extends Record> record) {
    return rowOf(record, 0);
  }

  private static RelDataType rowOf(Class<?> record, int depth) {
    List<RecordComponent> parts = List.of(record.getRecordComponents());
    return row(
        parts.stream().map(RecordComponent::getName).toList(),
        parts.stream().map(part -> of(part.getGenericType(), depth)).toList());
  }

  private static final class Rules extends RelDataTypeSystemImpl {
    @Override
    public int getMaxPrecision(SqlTypeName name) {
      return name == SqlTypeName.DECIMAL ? MAX_DIGITS : super.getMaxPrecision(name);
    }

    @Override
    public int getMaxScale(SqlTypeName name) {
      return name == SqlTypeName.DECIMAL ? MAX_DIGITS : super.getMaxScale(name);
    }

    @Override
    public int getDefaultPrecision(SqlTypeName name) {
      return switch (name) {
        case TIME, TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> MILLISECONDS;
        default -> super.getDefaultPrecision(name);
      };
    }

    @Override
    public RoundingMode roundingMode() {
      return RoundingMode.HALF_UP;
    }

    /** Otherwise the shorter texts of a CASE are padded with spaces. */
    @Override
    public boolean shouldConvertRaggedUnionTypesToVarying() {
      return true;
    }

    /** As in DuckDB and Spark, 7 / 2 is 3.5. */
    @Override
    public @Nullable RelDataType deriveDecimalDivideType(
        RelDataTypeFactory types, RelDataType dividend, RelDataType divisor) {
      return SqlTypeUtil.isIntType(dividend) && SqlTypeUtil.isIntType(divisor)
          ? types.createTypeWithNullability(
              types.createSqlType(SqlTypeName.DOUBLE),
              dividend.isNullable() || divisor.isNullable())
          : super.deriveDecimalDivideType(types, dividend, divisor);
    }

    @Override
    public RelDataType deriveSumType(RelDataTypeFactory types, RelDataType argument) {
      return widened(
          types,
          argument,
          SqlTypeUtil.isIntType(argument) ? SqlTypeName.BIGINT : SqlTypeName.DOUBLE,
          0);
    }

    @Override
    public RelDataType deriveAvgAggType(RelDataTypeFactory types, RelDataType argument) {
      return widened(types, argument, SqlTypeName.DOUBLE, MORE_DIGITS_FOR_A_MEAN);
    }

    @Override
    public RelDataType deriveCovarType(
        RelDataTypeFactory types, RelDataType first, RelDataType second) {
      return types.createTypeWithNullability(types.createSqlType(SqlTypeName.DOUBLE), true);
    }

    private static RelDataType widened(
        RelDataTypeFactory types, RelDataType argument, SqlTypeName unlessDecimal, int moreDigits) {
      int room = MAX_DIGITS / 2 - 1;
      RelDataType type =
          SqlTypeUtil.isDecimal(argument)
              ? types.createSqlType(
                  SqlTypeName.DECIMAL,
                  MAX_DIGITS,
                  Math.max(argument.getScale(), Math.min(room, argument.getScale() + moreDigits)))
              : types.createSqlType(unlessDecimal);
      return types.createTypeWithNullability(type, argument.isNullable());
    }
  }
}
