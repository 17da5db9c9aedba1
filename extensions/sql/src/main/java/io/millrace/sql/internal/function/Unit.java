package io.millrace.sql.internal.function;

import java.time.DayOfWeek;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The units by which times are moved, truncated and subtracted. */
enum Unit {
  NANOSECOND(ChronoUnit.NANOS, 1),
  MICROSECOND(ChronoUnit.MICROS, 1),
  MILLISECOND(ChronoUnit.MILLIS, 1),
  SECOND(ChronoUnit.SECONDS, 1),
  MINUTE(ChronoUnit.MINUTES, 1),
  HOUR(ChronoUnit.HOURS, 1),
  DAY(ChronoUnit.DAYS, 1),
  WEEK(ChronoUnit.WEEKS, 1),
  MONTH(ChronoUnit.MONTHS, 1),
  QUARTER(ChronoUnit.MONTHS, 3),
  YEAR(ChronoUnit.MONTHS, 12),
  DECADE(ChronoUnit.MONTHS, 120);

  private final ChronoUnit base;
  private final int multiple;

  Unit(ChronoUnit base, int multiple) {
    this.base = base;
    this.multiple = multiple;
  }

  static Unit named(String name) {
    String plain = singular(name).replaceFirst("^SQL_TSI_|^ISO(?=WEEK$)", "");
    return Stream.of(values())
        .filter(unit -> unit.name().equals(plain))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("the units are " + List.of(values())));
  }

  static String singular(String name) {
    return name.toUpperCase(Locale.ROOT).replaceFirst("S$", "");
  }

  /** Whether it is counted on the calendar, and so may be longer or shorter at a clock change. */
  boolean isDate() {
    return base.isDateBased();
  }

  ZonedDateTime add(ZonedDateTime time, long count) {
    return time.plus(Math.multiplyExact(count, multiple), base);
  }

  /** The whole units that have passed. */
  long between(ZonedDateTime from, ZonedDateTime to) {
    return base.between(from, to) / multiple;
  }

  /** The boundaries that are crossed. */
  long crossed(ZonedDateTime from, ZonedDateTime to) {
    return isDate()
        ? base.between(floor(from.toLocalDate()), floor(to.toLocalDate())) / multiple
        : between(floor(from), floor(to));
  }

  /** A time in an hour that is repeated stays in its own pass through that hour. */
  ZonedDateTime floor(ZonedDateTime time) {
    return isDate()
        ? floor(time.toLocalDate()).atStartOfDay(time.getZone())
        : time.truncatedTo(base);
  }

  ZonedDateTime ceiling(ZonedDateTime time) {
    ZonedDateTime floor = floor(time);
    return floor.isEqual(time) ? time : floor(add(floor, 1));
  }

  private LocalDate floor(LocalDate date) {
    return switch (base) {
      case WEEKS -> date.with(DayOfWeek.MONDAY);
      case MONTHS ->
          date.withDayOfMonth(1)
              .minusMonths(Math.floorMod(date.getLong(ChronoField.PROLEPTIC_MONTH), multiple));
      default -> date;
    };
  }
}
