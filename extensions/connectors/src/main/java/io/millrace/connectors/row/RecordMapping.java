package io.millrace.connectors.row;

import io.millrace.connectors.internal.Names;
import io.millrace.connectors.row.ColumnType.Kind;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a Java record apart into a row, and builds one from a row. */
final class RecordMapping {
  private static final Map<Class<?>, Class<?>> BOXES =
      Map.of(
          boolean.class,
          Boolean.class,
          byte.class,
          Byte.class,
          short.class,
          Short.class,
          int.class,
          Integer.class,
          long.class,
          Long.class,
          float.class,
          Float.class,
          double.class,
          Double.class);

  /** What tells "A-" from "A" and "C#" from "C", and would be ignored in a column's name. */
  private static final Pattern SIGN = Pattern.compile("[#*<>=\\p{Sc}]|^\\s*[-!]|[-\u2212]\\s*$");

  /** A Java type as a column's type. Null functions leave the value as it is. */
  private record Mapping(
      ColumnType type,
      @Nullable Function<Object, Object> read,
      @Nullable Function<Object, Object> write) {
    @Nullable Object fromColumn(@Nullable Object value) {
      return value == null || read == null ? value : read.apply(value);
    }

    @Nullable Object toColumn(@Nullable Object value) {
      return value == null || write == null ? value : write.apply(value);
    }
  }

  private record Part(ColumnSpec column, Mapping mapping, Method accessor, boolean wrapped) {}

  private final List<Class<?>> path;
  private final Part[] parts;
  private final Constructor<?> constructor;

  RecordMapping(Class<?> type, List<Class<?>> enclosing) {
    if (enclosing.contains(type)) {
      throw new IllegalArgumentException(
          type.getSimpleName() + " contains itself, which a row of columns cannot");
    }
    path = Stream.concat(enclosing.stream(), Stream.of(type)).toList();
    RecordComponent[] components = type.getRecordComponents();
    parts = Stream.of(components).map(this::part).toArray(Part[]::new);
    try {
      constructor =
          type.getDeclaredConstructor(
              Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
    } catch (NoSuchMethodException e) {
      throw new IllegalStateException("A record has a canonical constructor", e);
    }
    constructor.setAccessible(true);
  }

  List<ColumnSpec> columns() {
    return Stream.of(parts).map(Part::column).toList();
  }

  Object fromRow(@Nullable Object[] row) {
    @Nullable Object[] arguments = new Object[parts.length];
    for (int i = 0; i < parts.length; i++) {
      Part part = parts[i];
      try {
        Object value = part.mapping.fromColumn(row[i]);
        arguments[i] = part.wrapped ? Optional.ofNullable(value) : value;
      } catch (BadRowException e) {
        throw e.in(part.column);
      }
    }
    try {
      return constructor.newInstance(arguments);
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      // Not its message, which may quote the row.
      throw new BadRowException(
          "is refused by the constructor of %s (%s)"
              .formatted(
                  constructor.getDeclaringClass().getSimpleName(),
                  e.getTargetException().getClass().getSimpleName()));
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
  }

  @Nullable Object[] toRow(Object record) {
    @Nullable Object[] row = new Object[parts.length];
    try {
      for (int i = 0; i < parts.length; i++) {
        Object value = parts[i].accessor.invoke(record);
        row[i] =
            parts[i].mapping.toColumn(
                value instanceof Optional<?> held ? held.orElse(null) : value);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(e);
    }
    return row;
  }

  private Part part(RecordComponent component) {
    boolean wrapped = component.getType() == Optional.class;
    Type type =
        wrapped ? argumentOf(component.getGenericType(), component) : component.getGenericType();
    ColumnSpec.Presence presence =
        wrapped || component.getAnnotatedType().isAnnotationPresent(Nullable.class)
            ? ColumnSpec.Presence.OPTIONAL
            : component.getType().isPrimitive()
                ? ColumnSpec.Presence.REQUIRED
                : ColumnSpec.Presence.NULLABLE;
    Mapping mapping = mapping(type, component);
    Method accessor = component.getAccessor();
    accessor.setAccessible(true);
    return new Part(
        new ColumnSpec(component.getName(), mapping.type, presence), mapping, accessor, wrapped);
  }

  private Mapping mapping(Type generic, RecordComponent component) {
    if (generic instanceof ParameterizedType list && list.getRawType() == List.class) {
      Mapping element = mapping(argumentOf(list, component), component);
      return new Mapping(
          ColumnType.list(element.type),
          values -> ((List<?>) values).stream().map(element::fromColumn).toList(),
          values -> ((List<?>) values).stream().map(element::toColumn).toList());
    }
    if (!(generic instanceof Class<?> declared)) {
      throw unsupported(component);
    }
    Class<?> type = BOXES.getOrDefault(declared, declared);
    Decimal digits = component.getAnnotation(Decimal.class);
    if (type == BigDecimal.class && digits != null) {
      return new Mapping(ColumnType.decimal(digits.precision(), digits.scale()), null, null);
    } else if (type.isRecord()) {
      RecordMapping nested = new RecordMapping(type, path);
      return new Mapping(
          ColumnType.struct(nested.columns()),
          row -> nested.fromRow((Object[]) row),
          nested::toRow);
    } else if (type.isEnum()) {
      return constants(type);
    } else if (type == UUID.class) {
      return new Mapping(ColumnType.STRING, text -> uuid((String) text), Object::toString);
    } else if (type == Short.class) {
      return narrow(Integer::shortValue);
    } else if (type == Byte.class) {
      return narrow(Integer::byteValue);
    }
    return new Mapping(plain(type).orElseThrow(() -> unsupported(component)), null, null);
  }

  static Optional<ColumnType> plain(Class<?> type) {
    return Stream.of(Kind.values())
        .filter(kind -> kind.javaType() == type && kind != Kind.LIST && kind != Kind.STRUCT)
        .map(kind -> new ColumnType(kind, 0, 0, List.of()))
        .findFirst();
  }

  private static Mapping constants(Class<?> type) {
    Object[] constants = type.getEnumConstants();
    List<String> spelled = Stream.of(constants).map(each -> ((Enum<?>) each).name()).toList();
    Names names = new Names(spelled);
    return new Mapping(
        ColumnType.STRING,
        text -> {
          int index = names.indexOf((String) text);
          if (index < 0
              || (!spelled.get(index).equals(text) && SIGN.matcher((String) text).find())) {
            throw new BadRowException("is none of " + spelled);
          }
          return constants[index];
        },
        constant -> ((Enum<?>) constant).name());
  }

  private static Mapping narrow(Function<Integer, Number> cut) {
    return new Mapping(
        ColumnType.INT,
        wide -> {
          Number narrow = cut.apply((Integer) wide);
          if (narrow.intValue() != (Integer) wide) {
            throw new BadRowException("is out of range for a " + narrow.getClass().getSimpleName());
          }
          return narrow;
        },
        narrow -> ((Number) narrow).intValue());
  }

  private static UUID uuid(String text) {
    try {
      UUID parsed = UUID.fromString(text.strip());
      // The parser alone also takes one that is cut short.
      if (parsed.toString().equalsIgnoreCase(text.strip())) {
        return parsed;
      }
    } catch (IllegalArgumentException e) {
      throw new BadRowException("is not a UUID");
    }
    throw new BadRowException("is not a whole UUID");
  }

  private static Type argumentOf(Type type, RecordComponent component) {
    if (type instanceof ParameterizedType generic) {
      return generic.getActualTypeArguments()[0];
    }
    throw unsupported(component);
  }

  private static IllegalArgumentException unsupported(RecordComponent component) {
    return new IllegalArgumentException(
        ("%s.%s is a %s, which no column can hold. Use String, a primitive number or its box,"
                + " boolean, BigDecimal, LocalDate, LocalTime, LocalDateTime, Instant, UUID, byte[],"
                + " an enum, a record, or a List or Optional of those.")
            .formatted(
                component.getDeclaringRecord().getSimpleName(),
                component.getName(),
                component.getGenericType().getTypeName()));
  }
}
