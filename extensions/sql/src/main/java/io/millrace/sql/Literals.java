package io.millrace.sql;

import static org.apache.calcite.sql.parser.SqlParserPos.ZERO;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.DateString;
import org.apache.calcite.util.TimeString;
import org.apache.calcite.util.TimestampString;
import org.jspecify.annotations.Nullable;

/** Java values as nodes of a query. They never pass through the parser. */
final class Literals {
  private static final int MILLISECONDS = 3;
  private static final int NANOS_PER_MILLI = 1_000_000;
  private static final Pattern LENGTH =
      Pattern.compile("(?i)\\s*(\\d{1,9})\\s*(millisecond|second|minute|hour|day|week)s?\\s*");

  private Literals() {}

  static Column of(@Nullable Object value) {
    if (value instanceof Instant time) {
      return Column.of(
              "?", "TO_TIMESTAMP(?)", BigDecimal.valueOf(time.toEpochMilli(), MILLISECONDS))
          .as(time.toString());
    }
    if (value instanceof Long || value instanceof Double || value instanceof Float) {
      String type = value instanceof Long ? "BIGINT" : value instanceof Double ? "DOUBLE" : "REAL";
      Object digits = value instanceof Long whole ? BigDecimal.valueOf(whole) : value.toString();
      return Column.of("?", "CAST(? AS " + type + ")", digits);
    }
    SqlNode node = node(value);
    return new Column(String.valueOf(value), new Column.Role.Plain(), scope -> node.clone(ZERO));
  }

  /** Reads a length such as {@code 10 minutes} or {@code 1 hour 30 minutes}. */
  static Duration duration(String text) {
    Matcher part = LENGTH.matcher(text.replaceFirst("(?i)^\\s*interval", ""));
    Duration sum = Duration.ZERO;
    do {
      if (!part.lookingAt()) {
        throw new SqlException(
            "'"
                + text
                + "' is no length of time. Write it as '10 seconds', in milliseconds to weeks");
      }
      String unit = part.group(2).toUpperCase(Locale.ROOT).replace("MILLISECOND", "MILLI") + "S";
      sum =
          sum.plus(
              ChronoUnit.valueOf(unit).getDuration().multipliedBy(Long.parseLong(part.group(1))));
    } while (part.region(part.end(), part.regionEnd()).regionStart() < part.regionEnd());
    return sum;
  }

  private static SqlNode node(@Nullable Object value) {
    if (value == null) {
      return SqlLiteral.createNull(ZERO);
    } else if (value instanceof String || value instanceof Character || value instanceof UUID) {
      return SqlLiteral.createCharString(value.toString(), ZERO);
    } else if (value instanceof Enum<?> constant) {
      return node(constant.name());
    } else if (value instanceof Boolean truth) {
      return SqlLiteral.createBoolean(truth, ZERO);
    } else if (value instanceof BigDecimal number) {
      SqlNumericLiteral digits = SqlLiteral.createExactNumeric(number.abs().toPlainString(), ZERO);
      return number.signum() < 0 ? SqlLiteral.createNegative(digits, ZERO) : digits;
    } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return node(new BigDecimal(value.toString()));
    } else if (value instanceof byte[] bytes) {
      return SqlLiteral.createBinaryString(bytes, ZERO);
    } else if (value instanceof LocalDate date) {
      return SqlLiteral.createDate(DateString.fromDaysSinceEpoch((int) date.toEpochDay()), ZERO);
    } else if (value instanceof LocalTime time) {
      int millis = (int) (time.toNanoOfDay() / NANOS_PER_MILLI);
      return SqlLiteral.createTime(TimeString.fromMillisOfDay(millis), MILLISECONDS, ZERO);
    } else if (value instanceof LocalDateTime time) {
      long millis = time.toInstant(ZoneOffset.UTC).toEpochMilli();
      return SqlLiteral.createTimestamp(
          SqlTypeName.TIMESTAMP, TimestampString.fromMillisSinceEpoch(millis), MILLISECONDS, ZERO);
    } else if (value instanceof Duration length) {
      return SqlLiteral.createInterval(
          length.isNegative() ? -1 : 1,
          BigDecimal.valueOf(length.abs().toMillis(), MILLISECONDS).toPlainString(),
          new SqlIntervalQualifier(
              org.apache.calcite.avatica.util.TimeUnit.SECOND, 10, null, MILLISECONDS, ZERO),
          ZERO);
    }
    throw new SqlException(
        "A "
            + value.getClass().getName()
            + " is no SQL value. Use text, a number, a boolean, bytes or a java.time value");
  }
}
