package io.millrace.sql.internal.function;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;

/**
 * Turns the numbers that hold one type's dates or times into times on a calendar, and back.
 *
 * @param zone where an instant is seen, or where a local time is taken to be
 */
record TimeType(SqlTypeName kind, ZoneId zone) {
  /**
   * The type of one of a call's values. Local times have no clock changes, unless they meet an
   * instant: then they are in the session's zone.
   */
  static TimeType in(Call call, RelDataType type) {
    call.require(isTime(type) || SqlTypeUtil.isNull(type));
    boolean zoned = RexUtil.types(call.node().getOperands()).stream().anyMatch(TimeType::isInstant);
    return new TimeType(type.getSqlTypeName(), zoned ? call.zone() : ZoneOffset.UTC);
  }

  static boolean isTime(RelDataType type) {
    return SqlTypeUtil.isDate(type)
        || type.getSqlTypeName() == SqlTypeName.TIME
        || type.getSqlTypeName() == SqlTypeName.TIMESTAMP
        || isInstant(type);
  }

  static boolean isInstant(RelDataType type) {
    return type.getSqlTypeName() == SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
  }

  /** A {@code TIME} is on the first day of 1970. */
  ZonedDateTime read(Object held) {
    long number = ((Number) held).longValue();
    return switch (kind) {
      case DATE -> LocalDate.ofEpochDay(number).atStartOfDay(zone);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> Instant.ofEpochMilli(number).atZone(zone);
      default -> LocalDateTime.ofInstant(Instant.ofEpochMilli(number), ZoneOffset.UTC).atZone(zone);
    };
  }

  Object write(ZonedDateTime time) {
    return switch (kind) {
      case DATE -> (Object) Math.toIntExact(time.toLocalDate().toEpochDay());
      case TIME -> (Object) time.get(ChronoField.MILLI_OF_DAY);
      case TIMESTAMP -> (Object) time.toLocalDateTime().toInstant(ZoneOffset.UTC).toEpochMilli();
      default -> (Object) time.toInstant().toEpochMilli();
    };
  }
}
