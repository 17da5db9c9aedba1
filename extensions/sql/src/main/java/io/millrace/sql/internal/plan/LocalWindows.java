package io.millrace.sql.internal.plan;

import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeName;

/** Places the windows of a query or a data frame on the session's calendar. */
public final class LocalWindows {
  private static final Duration DAY = Duration.ofDays(1);
  private static final long WEEK_MILLIS = Duration.ofDays(7).toMillis();

  /** Windows of several weeks are counted from the Monday that DuckDB counts from. */
  private static final Duration TO_MONDAY = Duration.ofDays(LocalDate.of(2000, 1, 3).toEpochDay());

  private LocalWindows() {}

  /** A {@code TIMESTAMP} is a local time already, and is counted as if it were UTC. */
  public static ZoneId zoneOf(RelDataType time, ZoneId session) {
    return time.getSqlTypeName() == SqlTypeName.TIMESTAMP ? ZoneOffset.UTC : session;
  }

  /** Sessions have no place, and calendar windows have their own zone. */
  public static Windows of(Windows windows, ZoneId zone) {
    if (!(windows instanceof Windows.Hopping plain)) {
      return windows;
    }
    // An offset of a day or more chooses the day of the week, as it does in Spark.
    boolean fromMonday =
        plain.slideMillis() % WEEK_MILLIS == 0
            && Math.min(plain.offsetMillis(), plain.slideMillis() - plain.offsetMillis())
                < DAY.toMillis();
    Windows.Fixed local =
        (fromMonday ? plain.withOffset(TO_MONDAY.plusMillis(plain.offsetMillis())) : plain)
            .inZone(zone);
    return local instanceof Windows.Zoned && plain.equals(Windows.tumbling(DAY))
        ? Windows.daily(zone)
        : local;
  }
}
