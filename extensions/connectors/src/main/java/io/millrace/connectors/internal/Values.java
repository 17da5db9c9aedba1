package io.millrace.connectors.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnSpec;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.ColumnType.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Fits what a typed source yields to a column: exactly, or not at all. It takes the classes that
 * columns hold, any {@code Number}, and a {@code Map} of names for a struct.
 */
public final class Values {
  /** The most digits that other tools read from Parquet. */
  private static final ColumnType WIDEST_DECIMAL = ColumnType.decimal(38, 18);

  private Values() {}

  /** The type for a format that needs every decimal's digits declared. */
  public static ColumnType declared(ColumnType type) {
    return type.equals(ColumnType.DECIMAL) ? WIDEST_DECIMAL : type;
  }

  /** Nulls and faults are judged here, and said of the column. */
  public static @Nullable Object convert(
      @Nullable Object value, ColumnSpec column, Spelling spelling) {
    try {
      Object converted =
          value == null
              ? null
              : value instanceof String text
                  ? spelling.parse(text, column.type())
                  : typed(value, column.type(), spelling);
      if (converted == null && !column.isNullable()) {
        throw new BadRowException("has no value");
      }
      return converted;
    } catch (BadRowException e) {
      throw e.in(column);
    }
  }

  /**
   * The row as it is to be written, if all of it can be. The array is copied if a value changes.
   *
   * @param binary whether decimals need declared digits, and times a count of microseconds
   */
  public static @Nullable Object[] checked(
      @Nullable Object[] row, List<ColumnSpec> columns, boolean binary) {
    if (row.length != columns.size()) {
      throw new BadRowException("has " + row.length + " values for " + columns.size() + " columns");
    }
    @Nullable Object[] result = row;
    for (int i = 0; i < row.length; i++) {
      Object value = checked(row[i], columns.get(i), binary);
      if (value != row[i]) {
        result = result == row ? row.clone() : result;
        result[i] = value;
      }
    }
    return result;
  }

  private static @Nullable Object checked(
      @Nullable Object value, ColumnSpec column, boolean binary) {
    ColumnType type = column.type();
    try {
      if (value == null) {
        if (!column.isNullable()) {
          throw new BadRowException("has no value");
        }
        return null;
      } else if (!type.kind().javaType().isInstance(value)) {
        throw new BadRowException(
            "holds a " + value.getClass().getSimpleName() + ", not a " + type);
      }
      return switch (type.kind()) {
        case STRING -> encodable((String) value);
        case DECIMAL -> fit((BigDecimal) value, binary ? declared(type) : type);
        case DATE, DATE_TIME, INSTANT -> {
          if (binary) {
            TimeCounts.of(value);
          }
          yield value;
        }
        case STRUCT -> checked((Object[]) value, type.children(), binary);
        case LIST ->
            ((List<?>) value).stream().map(each -> checked(each, type.element(), binary)).toList();
        default -> value;
      };
    } catch (BadRowException e) {
      throw e.in(column);
    }
  }

  private static Object typed(Object value, ColumnType type, Spelling spelling) {
    Kind kind = type.kind();
    if (kind == Kind.LIST && value instanceof List<?> list) {
      return list.stream().map(element -> convert(element, type.element(), spelling)).toList();
    } else if (kind == Kind.STRUCT && value instanceof Map<?, ?> fields) {
      return struct(fields, type.children(), spelling);
    } else if (kind != Kind.DECIMAL && kind.javaType().isInstance(value)) {
      return value;
    } else if (value instanceof Number number) {
      return number(number, type, spelling);
    } else if (kind == Kind.STRING && value instanceof byte[] bytes) {
      return text(ByteBuffer.wrap(bytes));
    } else if (kind == Kind.STRING && !(value instanceof List || value instanceof Map)) {
      return Spelling.print(value);
    } else if ((kind == Kind.DATE || kind == Kind.DATE_TIME || kind == Kind.INSTANT)
        && (value instanceof LocalDate
            || value instanceof LocalDateTime
            || value instanceof Instant)) {
      return spelling.times().convert(value, kind);
    }
    throw new BadRowException("is not a " + kind);
  }

  private static Object number(Number number, ColumnType type, Spelling spelling) {
    return switch (type.kind()) {
      case STRING -> Spelling.print(number instanceof BigDecimal exact ? fit(exact, type) : number);
      case INT -> narrow(whole(number));
      case LONG -> whole(number);
      case DOUBLE -> finite(number.doubleValue(), number, type);
      case FLOAT -> finite(number.floatValue(), number, type);
      case DECIMAL -> fit(exact(number), type);
      case DATE, DATE_TIME, INSTANT ->
          spelling.times().convert(spelling.instant(number), type.kind());
      case BOOLEAN -> requireNonNull(spelling.parse(number.toString(), type));
      default -> throw new BadRowException("is a number, not a " + type.kind());
    };
  }

  private static Number finite(Number narrowed, Number given, ColumnType type) {
    boolean wasInfinite =
        (given instanceof Double || given instanceof Float)
            && Double.isInfinite(given.doubleValue());
    if (Double.isInfinite(narrowed.doubleValue()) && !wasInfinite) {
      throw new BadRowException("is out of range for a " + type);
    }
    return narrowed;
  }

  private static @Nullable Object[] struct(
      Map<?, ?> fields, List<ColumnSpec> columns, Spelling spelling) {
    @Nullable Object[] row = new Object[columns.size()];
    List<String> names = fields.keySet().stream().map(Object::toString).toList();
    int[] found = null;
    for (int i = 0; i < row.length; i++) {
      ColumnSpec column = columns.get(i);
      String name = column.name();
      if (!fields.containsKey(name)) {
        found = found != null ? found : Names.match(columns, names);
        if (found[i] == Names.AMBIGUOUS) {
          throw new BadRowException("matches more than one field").in(column);
        }
        name = found[i] == Names.ABSENT ? name : names.get(found[i]);
      }
      row[i] = convert(fields.get(name), column, spelling);
    }
    return row;
  }

  /** Refuses the text that UTF-8 would store with a question mark in it. */
  public static String encodable(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (Character.isSurrogate(c)
          && (++i == text.length() || !Character.isSurrogatePair(c, text.charAt(i)))) {
        throw new BadRowException("has half of a surrogate pair, as when an emoji is cut in two");
      }
    }
    return text;
  }

  /** Bytes that are not UTF-8 stay bytes, and are then a fault of their row. */
  public static Object textOrBytes(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return text.indexOf('\ufffd') < 0 || Arrays.equals(text.getBytes(UTF_8), bytes) ? text : bytes;
  }

  public static String uuid(byte[] bytes) {
    ByteBuffer halves = ByteBuffer.wrap(bytes);
    return new UUID(halves.getLong(), halves.getLong()).toString();
  }

  private static String text(ByteBuffer bytes) {
    try {
      return UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      throw new BadRowException("is not UTF-8 text");
    }
  }

  static int narrow(long whole) {
    if (whole != (int) whole) {
      throw new BadRowException("is out of range for an INT");
    }
    return (int) whole;
  }

  static long whole(Number number) {
    if (number instanceof Integer || number instanceof Long) {
      return number.longValue();
    }
    try {
      return (number instanceof Double wide && Double.isFinite(wide)
              ? new BigDecimal(wide.doubleValue())
              : exact(number))
          .longValueExact();
    } catch (ArithmeticException e) {
      throw new BadRowException("is not a whole number, or is out of range");
    }
  }

  static BigDecimal exact(Number number) {
    try {
      return number instanceof BigDecimal decimal ? decimal : new BigDecimal(number.toString());
    } catch (NumberFormatException e) {
      throw new BadRowException("is not a finite number");
    }
  }

  /** At the type's scale, if it declares one. */
  public static BigDecimal fit(BigDecimal number, ColumnType type) {
    if (Math.abs((long) number.scale()) > Numbers.MAX_DIGITS) {
      throw new BadRowException("is a number of more than " + Numbers.MAX_DIGITS + " digits");
    } else if (type.precision() == 0) {
      return number;
    }
    BigDecimal scaled = number.setScale(type.scale(), RoundingMode.DOWN);
    if (scaled.precision() > type.precision() || scaled.compareTo(number) != 0) {
      throw new BadRowException(
          "has more digits than " + type + " holds: round it, or declare more with @Decimal");
    }
    return scaled;
  }

  /** Roughly how many bytes a value or a row holds. */
  public static int size(@Nullable Object value) {
    if (value instanceof String text) {
      return Long.BYTES + text.length();
    } else if (value instanceof Object[] row) {
      int sum = Long.BYTES;
      for (Object field : row) {
        sum += size(field);
      }
      return sum;
    } else if (value instanceof Collection<?> elements) {
      return size(elements.toArray());
    } else if (value instanceof Map<?, ?> fields) {
      return size(fields.values());
    }
    return Long.BYTES + (value instanceof byte[] bytes ? bytes.length : 0);
  }
}
