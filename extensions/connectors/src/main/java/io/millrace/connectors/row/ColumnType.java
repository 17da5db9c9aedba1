package io.millrace.connectors.row;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The type of a column. Use the constants and the factory methods.
 *
 * @param precision a decimal's digits, or 0 if they are not declared
 * @param children a struct's fields, or a list's one element
 */
public record ColumnType(Kind kind, int precision, int scale, List<ColumnSpec> children) {
  /** The most digits that other tools read from Parquet. */
  private static final int MAX_PRECISION = 38;

  /** Each kind, with the class that its values have in a row. */
  public enum Kind {
    STRING(String.class),
    BOOLEAN(Boolean.class),
    INT(Integer.class),
    LONG(Long.class),
    FLOAT(Float.class),
    DOUBLE(Double.class),
    DECIMAL(BigDecimal.class),
    DATE(LocalDate.class),
    TIME(LocalTime.class),
    DATE_TIME(LocalDateTime.class),
    INSTANT(Instant.class),
    BYTES(byte[].class),
    LIST(List.class),
    STRUCT(Object[].class);

    private final Class<?> javaType;

    Kind(Class<?> javaType) {
      this.javaType = javaType;
    }

    public Class<?> javaType() {
      return javaType;
    }
  }

  public static final ColumnType STRING = plain(Kind.STRING);
  public static final ColumnType BOOLEAN = plain(Kind.BOOLEAN);
  public static final ColumnType INT = plain(Kind.INT);
  public static final ColumnType LONG = plain(Kind.LONG);
  public static final ColumnType FLOAT = plain(Kind.FLOAT);
  public static final ColumnType DOUBLE = plain(Kind.DOUBLE);

  /** A decimal that keeps each value's own scale. Avro and Parquet store it as (38, 18). */
  public static final ColumnType DECIMAL = plain(Kind.DECIMAL);

  public static final ColumnType DATE = plain(Kind.DATE);
  public static final ColumnType TIME = plain(Kind.TIME);
  public static final ColumnType DATE_TIME = plain(Kind.DATE_TIME);
  public static final ColumnType INSTANT = plain(Kind.INSTANT);
  public static final ColumnType BYTES = plain(Kind.BYTES);

  public ColumnType {
    children = List.copyOf(children);
    if (children.stream().map(ColumnSpec::name).distinct().count() < children.size()) {
      throw new IllegalArgumentException(
          "Two columns have the same name: " + children.stream().map(ColumnSpec::name).toList());
    }
  }

  /** A decimal of this many digits, {@code scale} of them after the point. It is never rounded. */
  public static ColumnType decimal(int precision, int scale) {
    if (precision < 1 || precision > MAX_PRECISION || scale < 0 || scale > precision) {
      throw new IllegalArgumentException(
          "A decimal has 1 to 38 digits and a scale from 0 to that, not (%d, %d)"
              .formatted(precision, scale));
    }
    return new ColumnType(Kind.DECIMAL, precision, scale, List.of());
  }

  /** A list, whose elements may be null. */
  public static ColumnType list(ColumnType element) {
    return new ColumnType(Kind.LIST, 0, 0, List.of(ColumnSpec.nullable("element", element)));
  }

  public static ColumnType struct(List<ColumnSpec> fields) {
    return new ColumnType(Kind.STRUCT, 0, 0, fields);
  }

  /** A list's element. */
  public ColumnSpec element() {
    return children.get(0);
  }

  @Override
  public String toString() {
    return switch (kind) {
      case DECIMAL -> precision == 0 ? "DECIMAL" : "DECIMAL(" + precision + ", " + scale + ")";
      case LIST -> "LIST<" + element().type() + ">";
      case STRUCT ->
          children.stream()
              .map(field -> field.name() + " " + field.type())
              .collect(Collectors.joining(", ", "STRUCT<", ">"));
      default -> kind.name();
    };
  }

  private static ColumnType plain(Kind kind) {
    return new ColumnType(kind, 0, 0, List.of());
  }
}
