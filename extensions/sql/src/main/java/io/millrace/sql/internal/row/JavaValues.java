package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import io.millrace.state.CodecException;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.linq4j.tree.Primitive;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Converts between the values that queries compute with and those that Java code sees. */
public final class JavaValues {
  private static final long NANOS_PER_MILLI = 1_000_000;

  /** Converts a value, and leaves null as it is. */
  @FunctionalInterface
  public interface Conversion {
    @Nullable Object apply(@Nullable Object value);
  }

  private JavaValues() {}

  /**
   * From Java. It throws {@link CodecException} for a value that the column cannot hold exactly.
   */
  public static Conversion toSql(RelDataType type, String column) {
    Conversion present = presentToSql(type, column);
    boolean nullable = type.isNullable();
    return value -> {
      if (value == null && nullable) {
        return null;
      }
      try {
        return present.apply(value);
      } catch (ClassCastException
          | NullPointerException
          | ArithmeticException
          | IllegalArgumentException e) {
        throw misfit(column, type);
      }
    };
  }

  /** To the usual Java type. A nested row becomes a map from its fields' names. */
  public static Conversion toJava(RelDataType type) {
    return toJava(type, Object.class, ZoneOffset.UTC);
  }

  /**
   * To this Java type. A record takes the fields with its components' names. An instant and a local
   * time become each other in the zone.
   */
  public static Conversion toJava(RelDataType type, Type java, ZoneId zone) {
    Function<Object, ?> present = presentToJava(type, java, zone);
    return value -> value == null ? null : present.apply(value);
  }

  /** Reads one component of a record, at the cost of a call. */
  @SuppressWarnings("unchecked")
  public static Function<Object, @Nullable Object> accessor(RecordComponent component) {
    try {
      MethodHandles.Lookup lookup =
          MethodHandles.privateLookupIn(component.getDeclaringRecord(), MethodHandles.lookup());
      MethodHandle getter = lookup.unreflect(component.getAccessor());
      if (!lookup.hasFullPrivilegeAccess()) {
        // The record is of another module or class loader, where no class can be defined.
        return MethodHandleProxies.asInterfaceInstance(Function.class, getter);
      }
      return (Function<Object, @Nullable Object>)
          LambdaMetafactory.metafactory(
                  lookup,
                  "apply",
                  MethodType.methodType(Function.class),
                  getter.type().generic(),
                  getter,
                  getter.type().wrap())
              .getTarget()
              .invoke();
    } catch (Throwable e) {
      throw new SqlException(
          component.getDeclaringRecord().getName()
              + " cannot be read. Open its package to Millrace",
          e);
    }
  }

  static CodecException misfit(String column, RelDataType type) {
    return new CodecException(
        "the column '%s' needs a value of type %s".formatted(column, Types.name(type)));
  }

  /** With the type's scale. It throws rather than lose a digit. */
  public static BigDecimal exactly(BigDecimal number, RelDataType type) {
    // The checks come first, since rescaling 1e999999999 would take minutes.
    if (number.signum() != 0
        && ((long) number.precision() - number.scale() > type.getPrecision() - type.getScale()
            || (long) number.scale() - number.precision() > type.getScale())) {
      throw new ArithmeticException();
    }
    return number.setScale(type.getScale(), RoundingMode.UNNECESSARY);
  }

  static long millis(LocalDateTime time) {
    return time.toInstant(ZoneOffset.UTC).toEpochMilli();
  }

  @SuppressWarnings("NullAway") // A null for a column that takes none is to throw.
  private static Conversion presentToSql(RelDataType type, String column) {
    return switch (type.getSqlTypeName()) {
      case CHAR, VARCHAR -> value -> value instanceof String ? value : text(value);
      case BOOLEAN -> value -> (Boolean) requireNonNull(value);
      case TINYINT -> value -> decimal(value).byteValueExact();
      case SMALLINT -> value -> decimal(value).shortValueExact();
      case INTEGER ->
          value -> value instanceof Integer ? value : (Object) decimal(value).intValueExact();
      case BIGINT ->
          value -> value instanceof Long ? value : (Object) decimal(value).longValueExact();
      case REAL -> value -> ((Number) value).floatValue();
      case FLOAT, DOUBLE ->
          value -> value instanceof Double ? value : (Object) ((Number) value).doubleValue();
      case DECIMAL -> value -> exactly(decimal(value), type);
      case BINARY, VARBINARY -> value -> new ByteString((byte[]) value);
      case DATE -> value -> Math.toIntExact(((LocalDate) value).toEpochDay());
      case TIME -> value -> (int) (((LocalTime) value).toNanoOfDay() / NANOS_PER_MILLI);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> JavaValues::timestamp;
      case ARRAY -> each(toSql(Types.element(type), column))::apply;
      case MAP -> each(toSql(type.getKeyType(), column), toSql(type.getValueType(), column))::apply;
      case ROW -> rowToSql(type);
      default ->
          value -> {
            throw misfit(column, type);
          };
    };
  }

  private static Conversion rowToSql(RelDataType type) {
    List<String> names = type.getFieldNames();
    List<Conversion> fields =
        type.getFieldList().stream().map(field -> toSql(field.getType(), field.getName())).toList();
    Map<Class<?>, List<Function<Object, @Nullable Object>>> accessors = new ConcurrentHashMap<>();
    return value -> {
      Object[] row = new Object[names.size()];
      if (value instanceof Record) {
        var parts =
            accessors.computeIfAbsent(
                value.getClass(),
                record ->
                    Stream.of(record.getRecordComponents()).map(JavaValues::accessor).toList());
        Arrays.setAll(row, i -> fields.get(i).apply(parts.get(i).apply(value)));
      } else if (value instanceof Map<?, ?> byName) {
        Arrays.setAll(row, i -> fields.get(i).apply(byName.get(names.get(i))));
      } else {
        Arrays.setAll(row, i -> fields.get(i).apply(((Object[]) requireNonNull(value))[i]));
      }
      return row;
    };
  }

  private static Function<Object, ?> presentToJava(RelDataType type, Type java, ZoneId zone) {
    Type[] arguments =
        java instanceof ParameterizedType generic
            ? generic.getActualTypeArguments()
            : new Type[] {Object.class, Object.class};
    Class<?> wanted = java instanceof Class<?> plain ? Primitive.box(plain) : Object.class;
    return switch (type.getSqlTypeName()) {
      case CHAR, VARCHAR -> textAs(wanted);
      case TINYINT, SMALLINT, INTEGER, BIGINT, REAL, FLOAT, DOUBLE -> numberAs(wanted);
      case DECIMAL ->
          numberAs(wanted)
              .compose(
                  value -> ((BigDecimal) value).setScale(type.getScale(), RoundingMode.HALF_UP));
      case BOOLEAN, NULL -> value -> value;
      case BINARY, VARBINARY -> value -> ((ByteString) value).getBytes();
      case DATE -> value -> LocalDate.ofEpochDay((Integer) value);
      case TIME -> value -> LocalTime.ofNanoOfDay((Integer) value * NANOS_PER_MILLI);
      case TIMESTAMP ->
          wanted == Object.class || wanted == LocalDateTime.class
              ? JavaValues::local
              : instantAs(wanted, zone).compose(value -> local(value).atZone(zone).toInstant());
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          instantAs(wanted, zone).compose(value -> Instant.ofEpochMilli((Long) value));
      case ARRAY -> each(toJava(Types.element(type), arguments[0], zone));
      case MAP ->
          each(
              toJava(requireNonNull(type.getKeyType()), arguments[0], zone),
              toJava(requireNonNull(type.getValueType()), arguments[1], zone));
      case ROW -> wanted.isRecord() ? Records.from(type, wanted, zone) : rowAsMap(type);
      default -> {
        if (!SqlTypeUtil.isInterval(type)) {
          throw Types.unsupported(type);
        }
        yield value ->
            value instanceof Integer months
                ? Period.ofMonths(months)
                : Duration.ofMillis((Long) value);
      }
    };
  }

  private static Function<Object, Object> rowAsMap(RelDataType type) {
    List<String> names = type.getFieldNames();
    List<Conversion> fields =
        type.getFieldList().stream().map(field -> toJava(field.getType())).toList();
    return value -> {
      Map<String, @Nullable Object> byName = new LinkedHashMap<>();
      for (int i = 0; i < names.size(); i++) {
        byName.put(names.get(i), fields.get(i).apply(((Object[]) value)[i]));
      }
      return byName;
    };
  }

  private static Function<Object, Object> textAs(Class<?> wanted) {
    if (!wanted.isEnum()) {
      return wanted == UUID.class ? text -> UUID.fromString((String) text) : text -> text;
    }
    Map<String, Object> constants = new HashMap<>();
    Stream.of(wanted.getEnumConstants())
        .forEach(constant -> constants.put(text(constant), constant));
    return name -> requireNonNull(constants.get((String) name), "not a constant of the enum");
  }

  private static Function<Object, Object> numberAs(Class<?> wanted) {
    if (wanted == Long.class) {
      return value -> value instanceof Long ? value : (Object) decimal(value).longValueExact();
    }
    if (wanted == Integer.class) {
      return value -> value instanceof Integer ? value : (Object) decimal(value).intValueExact();
    }
    if (wanted == Short.class) {
      return value -> decimal(value).shortValueExact();
    }
    if (wanted == Byte.class) {
      return value -> decimal(value).byteValueExact();
    }
    if (wanted == Float.class) {
      return value -> ((Number) value).floatValue();
    }
    if (wanted == Double.class) {
      return value -> ((Number) value).doubleValue();
    }
    return wanted == BigDecimal.class ? JavaValues::decimal : value -> value;
  }

  private static LocalDateTime local(Object millis) {
    return LocalDateTime.ofInstant(Instant.ofEpochMilli((Long) millis), ZoneOffset.UTC);
  }

  private static Function<Instant, Object> instantAs(Class<?> wanted, ZoneId zone) {
    if (wanted == LocalDateTime.class) {
      return time -> LocalDateTime.ofInstant(time, zone);
    }
    if (wanted == OffsetDateTime.class) {
      return time -> time.atOffset(ZoneOffset.UTC);
    }
    return wanted == ZonedDateTime.class ? time -> time.atZone(ZoneOffset.UTC) : time -> time;
  }

  /** For a list. */
  public static Function<Object, Object> each(Conversion item) {
    return list -> ((List<?>) list).stream().map(item::apply).toList();
  }

  /** For a map. */
  public static Function<Object, Object> each(Conversion key, Conversion item) {
    return map -> {
      Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
      ((Map<?, ?>) map).forEach((k, v) -> converted.put(key.apply(k), item.apply(v)));
      return converted;
    };
  }

  private static String text(Object value) {
    return value instanceof Enum<?> constant ? constant.name() : ((UUID) value).toString();
  }

  private static BigDecimal decimal(Object number) {
    return number instanceof BigDecimal exact
        ? exact
        : new BigDecimal(((Number) number).toString());
  }

  private static Object timestamp(@Nullable Object time) {
    if (time instanceof LocalDateTime local) {
      return millis(local);
    }
    return (time instanceof Instant instant ? instant : Instant.from((TemporalAccessor) time))
        .toEpochMilli();
  }
}
