package io.millrace.sql.internal.row;

import io.millrace.state.EpochTime;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.Period;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Base64;
import org.apache.calcite.avatica.util.ByteString;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * What JSON's scalars are as values of one type, whoever has parsed them. One that does not fit
 * exactly throws.
 *
 * @param zone that of a {@code TIMESTAMP_LTZ} whose text has no offset
 */
record JsonScalars(RelDataType type, SqlTypeName kind, ZoneId zone) {
  JsonScalars(RelDataType type, ZoneId zone) {
    this(type, type.getSqlTypeName(), zone);
  }

  Object ofText(String text) {
    return switch (kind) {
      case CHAR, VARCHAR -> text;
      case TIMESTAMP -> JsonValues.timestamp(text, ZoneOffset.UTC);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> JsonValues.timestamp(text, zone);
      case DATE -> Math.toIntExact(LocalDate.parse(text).toEpochDay());
      case TIME -> LocalTime.parse(text).get(ChronoField.MILLI_OF_DAY);
      case BINARY, VARBINARY -> new ByteString(Base64.getDecoder().decode(text));
      case DECIMAL -> {
        require(text.length() <= 4 * Types.MAX_DIGITS);
        yield JavaValues.exactly(new BigDecimal(text), type);
      }
      case REAL, FLOAT, DOUBLE -> {
        require(text.matches("NaN|-?Infinity"));
        yield real(Double.parseDouble(text));
      }
      default -> {
        require(SqlTypeUtil.isInterval(type));
        yield kind.isYearMonth()
            ? (Object) Math.toIntExact(Period.parse(text).toTotalMonths())
            : (Object) Duration.parse(text).toMillis();
      }
    };
  }

  Object ofWhole(long number) {
    return switch (kind) {
      case BIGINT -> number;
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> EpochTime.of(number).toEpochMilli();
      case INTEGER -> Math.toIntExact(number);
      case SMALLINT -> BigDecimal.valueOf(number).shortValueExact();
      case TINYINT -> BigDecimal.valueOf(number).byteValueExact();
      case DECIMAL -> JavaValues.exactly(BigDecimal.valueOf(number), type);
      case CHAR, VARCHAR -> Long.toString(number);
      default -> ofDouble((double) number);
    };
  }

  /** Digits with a point. */
  Object ofFraction(String number) {
    return switch (kind) {
      case CHAR, VARCHAR, DECIMAL -> ofText(number);
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          EpochTime.of(new BigDecimal(number)).toEpochMilli();
      default -> ofDouble(Double.parseDouble(number));
    };
  }

  Object ofDouble(double number) {
    require(SqlTypeName.APPROX_TYPES.contains(kind));
    require(Math.abs(number) <= (kind == SqlTypeName.REAL ? Float.MAX_VALUE : Double.MAX_VALUE));
    return real(number);
  }

  Object ofBoolean(boolean value) {
    require(kind == SqlTypeName.BOOLEAN);
    return value;
  }

  private Object real(double number) {
    return kind == SqlTypeName.REAL ? (Object) (float) number : (Object) number;
  }

  private static void require(boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException();
    }
  }
}
