package io.millrace.sql.internal.function;

import static java.util.Objects.requireNonNull;

import io.millrace.sql.SqlException;
import io.millrace.sql.internal.row.JavaValues;
import io.millrace.sql.internal.row.JsonValues;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/** Casts. A value that the other type cannot hold throws, and other pairs of types are refused. */
final class Conversions {
  private static final DateTimeFormatter TIMESTAMP = withMillis("uuuu-MM-dd HH:mm:ss");
  private static final DateTimeFormatter TIME = withMillis("HH:mm:ss");
  private static final DateTimeFormatter LOOSE_DATE =
      DateTimeFormatter.ofPattern("uuuu-M-d", Locale.ROOT).withResolverStyle(ResolverStyle.STRICT);
  private static final int DATE_LENGTH = "2000-01-01".length();

  // Java's parsers take more than SQL's numbers: other scripts' digits, 1d and hexadecimal.
  private static final Pattern WHOLE = Pattern.compile("[+-]?[0-9]++");
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?([0-9]++\\.?[0-9]*+|\\.[0-9]++)([eE][+-]?[0-9]++)?");
  private static final int MAX_NUMBER_LENGTH = 1000;

  private Conversions() {}

  /** Null for the casts that cannot fail, where Calcite's code needs no boxes. */
  static @Nullable Body cast(Call call) {
    call.require(call.size() == 1);
    RelDataType from = call.type(0);
    RelDataType to = call.result();
    boolean tries = call.node().isA(SqlKind.SAFE_CAST);
    if (!tries && widens(from, to)) {
      return null;
    }
    JavaValues.Conversion conversion = between(from, to, call.zone());
    if (!tries
        && SqlTypeUtil.isCharacter(from)
        && call.node().getOperands().get(0) instanceof RexLiteral
        && call.constant(0) instanceof String text) {
      Object value = call.check(text, () -> requireNonNull(conversion.apply(text)));
      return same -> value;
    }
    return values -> {
      try {
        return conversion.apply(values[0]);
      } catch (IllegalArgumentException
          | ArithmeticException
          | DateTimeException
          | CodecException e) {
        if (tries) {
          return null;
        }
        throw e;
      }
    };
  }

  static JavaValues.Conversion between(RelDataType from, RelDataType to, ZoneId zone) {
    Function<Object, ?> present =
        SqlTypeUtil.isNull(from) ? value -> value : present(from, to, zone);
    if (present == null) {
      boolean ofTime = SqlTypeUtil.isDatetime(from) || SqlTypeUtil.isDatetime(to);
      throw new SqlException(
          "A value of type %s cannot be cast to %s%s"
              .formatted(
                  Types.name(from),
                  Types.name(to),
                  ofTime
                      ? ". Between times and numbers, use TO_TIMESTAMP, EPOCH or EPOCH_MS"
                      : ""));
    }
    return value -> value == null ? null : present.apply(value);
  }

  /** Rounds half away from zero. */
  static Function<BigDecimal, Object> number(RelDataType to) {
    return switch (to.getSqlTypeName()) {
      case TINYINT -> number -> rounded(number, 0).byteValueExact();
      case SMALLINT -> number -> rounded(number, 0).shortValueExact();
      case INTEGER -> number -> rounded(number, 0).intValueExact();
      case BIGINT -> number -> rounded(number, 0).longValueExact();
      case DECIMAL -> number -> JavaValues.exactly(rounded(number, to.getScale()), to);
      case REAL -> number -> finite(number.floatValue());
      default -> number -> finite(number.doubleValue());
    };
  }

  /** A float is taken as the digits that it is written with, and as it is if it is whole. */
  static BigDecimal decimal(Object number) {
    if (number instanceof BigDecimal exact) {
      return exact;
    }
    if (number instanceof Double || number instanceof Float) {
      double real = ((Number) number).doubleValue();
      return real == Math.rint(real) ? new BigDecimal(real) : new BigDecimal(number.toString());
    }
    return number instanceof String text
        ? parsed(text, NUMBER)
        : BigDecimal.valueOf(((Number) number).longValue());
  }

  private static boolean widens(RelDataType from, RelDataType to) {
    SqlTypeName source = from.getSqlTypeName();
    SqlTypeName target = to.getSqlTypeName();
    if (SqlTypeUtil.isIntType(from)) {
      return SqlTypeUtil.isApproximateNumeric(to)
          || (SqlTypeUtil.isIntType(to) && source.compareTo(target) <= 0);
    }
    return source == target
        && (SqlTypeUtil.isBoolean(to)
            || SqlTypeUtil.isApproximateNumeric(to)
            || (target == SqlTypeName.VARCHAR && to.getPrecision() < 0));
  }

  private static @Nullable Function<Object, ?> present(
      RelDataType from, RelDataType to, ZoneId zone) {
    if (SqlTypeUtil.isCharacter(to)) {
      Function<Object, String> text = toText(from, zone);
      boolean fits =
          to.getPrecision() < 0
              || (SqlTypeUtil.isCharacter(from)
                  && from.getPrecision() >= 0
                  && from.getPrecision() <= to.getPrecision());
      return text == null || fits
          ? text
          : text.andThen(all -> TextFunctions.left(all, to.getPrecision()));
    }
    if (SqlTypeUtil.isNumeric(to)) {
      return toNumber(from, to);
    }
    if (TimeType.isTime(to)) {
      return toTime(from, to, zone);
    }
    if (SqlTypeUtil.isCharacter(from)) {
      return switch (to.getSqlTypeName()) {
        case BOOLEAN -> text -> truth((String) text);
        case VARBINARY -> text -> new ByteString(Codec.string().encode((String) text));
        default -> null;
      };
    }
    if (SqlTypeUtil.isNumeric(from) && SqlTypeUtil.isBoolean(to)) {
      return number -> ((Number) number).doubleValue() != 0;
    }
    if (!Types.isNested(from)) {
      return from.getFamily() == to.getFamily() ? value -> value : null;
    }
    return from.getSqlTypeName() == to.getSqlTypeName() ? eachPart(from, to, zone) : null;
  }

  private static @Nullable Function<Object, ?> eachPart(
      RelDataType from, RelDataType to, ZoneId zone) {
    if (SqlTypeUtil.isArray(to)) {
      return JavaValues.each(between(Types.element(from), Types.element(to), zone));
    }
    if (SqlTypeUtil.isMap(to)) {
      return JavaValues.each(
          between(requireNonNull(from.getKeyType()), requireNonNull(to.getKeyType()), zone),
          between(requireNonNull(from.getValueType()), requireNonNull(to.getValueType()), zone));
    }
    if (!to.isStruct()) {
      return null;
    }
    List<JavaValues.Conversion> fields =
        to.getFieldList().stream()
            .map(
                field ->
                    between(
                        from.getFieldList().get(field.getIndex()).getType(), field.getType(), zone))
            .toList();
    return row ->
        IntStream.range(0, fields.size())
            .mapToObj(i -> fields.get(i).apply(((Object[]) row)[i]))
            .toArray();
  }

  private static @Nullable Function<Object, String> toText(RelDataType from, ZoneId zone) {
    TimeType time =
        new TimeType(from.getSqlTypeName(), TimeType.isInstant(from) ? zone : ZoneOffset.UTC);
    return switch (from.getSqlTypeName()) {
      case CHAR, VARCHAR, BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, REAL, FLOAT, DOUBLE ->
          Object::toString;
      case DECIMAL ->
          number ->
              ((BigDecimal) number).setScale(from.getScale(), RoundingMode.HALF_UP).toPlainString();
      case BINARY, VARBINARY -> bytes -> Codec.string().decode(((ByteString) bytes).getBytes());
      case DATE -> date -> time.read(date).toLocalDate().toString();
      case TIME -> held -> TIME.format(time.read(held));
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> held -> TIMESTAMP.format(time.read(held));
      default -> null;
    };
  }

  private static @Nullable Function<Object, ?> toNumber(RelDataType from, RelDataType to) {
    Function<BigDecimal, Object> narrow = number(to);
    if (SqlTypeUtil.isBoolean(from)) {
      return truth -> narrow.apply((Boolean) truth ? BigDecimal.ONE : BigDecimal.ZERO);
    }
    if (!SqlTypeUtil.isNumeric(from) && !SqlTypeUtil.isCharacter(from)) {
      return null;
    }
    if (SqlTypeUtil.isApproximateNumeric(to)) {
      boolean single = to.getSqlTypeName() == SqlTypeName.REAL;
      return value -> {
        double real = value instanceof String text ? real(text) : ((Number) value).doubleValue();
        return !single
            ? (Object) real
            : Double.isFinite(real) ? finite((float) real) : (Object) (float) real;
      };
    }
    return SqlTypeUtil.isCharacter(from) && SqlTypeUtil.isIntType(to)
        ? text -> narrow.apply(parsed((String) text, WHOLE))
        : narrow.compose(Conversions::decimal);
  }

  private static @Nullable Function<Object, ?> toTime(
      RelDataType from, RelDataType to, ZoneId session) {
    ZoneId zone = TimeType.isInstant(from) || TimeType.isInstant(to) ? session : ZoneOffset.UTC;
    SqlTypeName source = from.getSqlTypeName();
    TimeType target = new TimeType(to.getSqlTypeName(), zone);
    if (SqlTypeUtil.isCharacter(from)) {
      return switch (target.kind()) {
        case DATE -> text -> Math.toIntExact(date(((String) text).strip()).toEpochDay());
        case TIME -> text -> LocalTime.parse(((String) text).strip()).get(ChronoField.MILLI_OF_DAY);
        default -> text -> timestamp(((String) text).strip(), zone);
      };
    }
    if (source == target.kind()) {
      return time -> time;
    }
    boolean hasParts =
        SqlTypeUtil.isTimestamp(from)
            || (source == SqlTypeName.DATE && SqlTypeUtil.isTimestamp(to));
    TimeType given = new TimeType(source, zone);
    return hasParts ? time -> target.write(given.read(time)) : null;
  }

  private static long timestamp(String text, ZoneId zone) {
    return JsonValues.timestamp(text.length() < DATE_LENGTH ? date(text).toString() : text, zone);
  }

  /** Of a time, it is the date as it is written. */
  private static LocalDate date(String text) {
    if (text.length() <= DATE_LENGTH) {
      return LocalDate.parse(text, LOOSE_DATE);
    }
    long unused = JsonValues.timestamp(text, ZoneOffset.UTC);
    return LocalDate.parse(text.substring(0, DATE_LENGTH));
  }

  private static boolean truth(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new IllegalArgumentException("not a truth value");
    };
  }

  private static double real(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "infinity", "+infinity", "inf", "+inf" -> Double.POSITIVE_INFINITY;
      case "-infinity", "-inf" -> Double.NEGATIVE_INFINITY;
      default -> Double.parseDouble(checked(text, NUMBER));
    };
  }

  private static BigDecimal parsed(String text, Pattern form) {
    return new BigDecimal(checked(text, form));
  }

  private static String checked(String text, Pattern form) {
    String digits = text.strip();
    if (digits.length() > MAX_NUMBER_LENGTH || !form.matcher(digits).matches()) {
      throw new NumberFormatException("not a number");
    }
    return digits;
  }

  /** The size is looked at first, since rescaling 1e99999999 would take minutes. */
  private static BigDecimal rounded(BigDecimal number, int scale) {
    long wholeDigits = (long) number.precision() - number.scale();
    if (number.signum() == 0 || wholeDigits < -scale) {
      return BigDecimal.valueOf(0, scale);
    }
    if (wholeDigits > Types.MAX_DIGITS) {
      throw new ArithmeticException("overflow");
    }
    return number.setScale(scale, RoundingMode.HALF_UP);
  }

  private static Object finite(Number real) {
    if (Double.isInfinite(real.doubleValue())) {
      throw new ArithmeticException("overflow");
    }
    return real;
  }

  private static DateTimeFormatter withMillis(String pattern) {
    return new DateTimeFormatterBuilder()
        .appendPattern(pattern)
        .appendFraction(ChronoField.MILLI_OF_SECOND, 0, 3, true)
        .toFormatter(Locale.ROOT);
  }
}
