package io.millrace.connectors.internal;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnType.Kind;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/** Dates and times as Avro and Parquet count them: in days, or else in microseconds. */
public final class TimeCounts {
  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1_000;

  private TimeCounts() {}

  /** Nanoseconds are cut off, since few readers take them. */
  public static long of(Object time) {
    try {
      if (time instanceof LocalDate date) {
        return Math.toIntExact(date.toEpochDay());
      } else if (time instanceof LocalTime ofDay) {
        return ofDay.toNanoOfDay() / NANOS_PER_MICRO;
      }
      Instant instant =
          time instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) time;
      return Math.addExact(
          Math.multiplyExact(instant.getEpochSecond(), MICROS_PER_SECOND),
          instant.getNano() / NANOS_PER_MICRO);
    } catch (ArithmeticException e) {
      throw new BadRowException("is too far from 1970 to be stored");
    }
  }

  /** A TIME, DATE_TIME or INSTANT from a count. One that is out of range stays a number. */
  public static Object toTime(long count, TimeUnit unit, Kind kind) {
    long perSecond = unit.convert(1, TimeUnit.SECONDS);
    try {
      Instant instant =
          Instant.ofEpochSecond(
              Math.floorDiv(count, perSecond), unit.toNanos(Math.floorMod(count, perSecond)));
      return switch (kind) {
        case TIME -> LocalTime.ofNanoOfDay(unit.toNanos(count));
        case DATE_TIME -> LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
        default -> instant;
      };
    } catch (DateTimeException e) {
      return count;
    }
  }
}
