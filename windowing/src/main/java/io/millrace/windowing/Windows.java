package io.millrace.windowing;

import static java.util.Objects.requireNonNull;

import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.stream.Stream;

/**
 * How records are grouped by time. A window includes its start and not its end.
 *
 * <pre>{@code
 * clicks.window(Windows.hopping(Duration.ofHours(1), Duration.ofMinutes(5))).count("clicks-per-hour")
 * }</pre>
 *
 * <p>Lengths are whole milliseconds, up to 1,000 years. {@code toString} names all that defines the
 * windows, and is recorded with their state.
 */
public sealed interface Windows {
  /** The most windows that one record may be in. A day that hops every second takes 86,400. */
  int MAX_OVERLAP = 100_000;

  /** Windows back to back, one of which starts at 1970-01-01T00:00Z. */
  static Hopping tumbling(Duration size) {
    return hopping(size, size);
  }

  /** Windows that start every {@code slide}. The size need not be a multiple of it. */
  static Hopping hopping(Duration size, Duration slide) {
    return new Hopping(millis("size", size), millis("slide", slide), 0);
  }

  /** Days from midnight to midnight in a time zone, however long a clock change makes them. */
  static Calendar daily(ZoneId zone) {
    return new Calendar(ChronoUnit.DAYS, zone, DayOfWeek.MONDAY);
  }

  static Calendar weekly(ZoneId zone, DayOfWeek firstDay) {
    return new Calendar(ChronoUnit.WEEKS, zone, firstDay);
  }

  static Calendar monthly(ZoneId zone) {
    return new Calendar(ChronoUnit.MONTHS, zone, DayOfWeek.MONDAY);
  }

  /**
   * One window for each set of a key's records that a window of this size can hold: one that ends
   * just after each record, and one that starts just after it, unless that is empty.
   */
  static Sliding sliding(Duration size) {
    return new Sliding(millis("size", size));
  }

  /** Runs of a key's records less than {@code gap} apart. Each ends {@code gap} after its last. */
  static Session session(Duration gap) {
    return new Session(millis("gap", gap), Session.UNLIMITED);
  }

  /** Each {@code size} records of a key, in the order of their arrival. */
  static Count count(long size) {
    return count(size, size);
  }

  /** A key's last {@code size} records, once it has as many, and then after every {@code slide}. */
  static Count count(long size, long slide) {
    return new Count(size, slide);
  }

  /**
   * Windows that are the same for all keys, whatever the records. They are numbered in order, and
   * times are epoch milliseconds. The windows that hold a time are those from {@link #firstWindow}
   * to {@link #lastWindow}, both included, and there is always one.
   */
  sealed interface Fixed extends Windows {
    long firstWindow(long timeMillis);

    long lastWindow(long timeMillis);

    long startMillis(long window);

    long endMillis(long window);

    /** Whether the watermark has closed any window that holds the time. */
    default boolean isLate(long timeMillis, long watermarkMillis) {
      return endMillis(firstWindow(timeMillis)) <= watermarkMillis;
    }
  }

  /** See {@link #tumbling} and {@link #hopping}. */
  record Hopping(long sizeMillis, long slideMillis, long offsetMillis) implements Fixed {
    public Hopping {
      checkLength("size", sizeMillis);
      checkLength("slide", slideMillis);
      checkSlide(sizeMillis, slideMillis, " ms");
      offsetMillis = Math.floorMod(offsetMillis, slideMillis);
    }

    /** Moves every window later by this much, or earlier if it is negative. */
    public Hopping withOffset(Duration offset) {
      return new Hopping(sizeMillis, slideMillis, millis("offset", offset));
    }

    /**
     * The same windows on a zone's clocks, so that one starts at midnight of 1970-01-01 there.
     *
     * <p>If the slide divides every change of those clocks since 1970, the windows keep their exact
     * length, and an hour that is repeated has windows of its own. Otherwise they start and end at
     * the same local times whatever the season, and one that holds a change is shorter or longer.
     */
    public Fixed inZone(ZoneId zone) {
      ZoneRules rules = zone.getRules();
      long ahead = Zoned.aheadMillis(rules, 0);
      boolean even =
          Stream.concat(
                  rules.getTransitions().stream().filter(change -> change.toEpochSecond() > 0),
                  Zoned.yearlyChanges(rules))
              .allMatch(change -> change.getDuration().toMillis() % slideMillis == 0);
      return even
          ? new Hopping(sizeMillis, slideMillis, offsetMillis - ahead)
          : new Zoned(this, zone);
    }

    @Override
    public long firstWindow(long timeMillis) {
      return lastWindow(timeMillis - sizeMillis) + 1;
    }

    @Override
    public long lastWindow(long timeMillis) {
      return Math.floorDiv(timeMillis - offsetMillis, slideMillis);
    }

    @Override
    public long startMillis(long window) {
      return window * slideMillis + offsetMillis;
    }

    @Override
    public long endMillis(long window) {
      return startMillis(window) + sizeMillis;
    }

    @Override
    public String toString() {
      return (sizeMillis == slideMillis
              ? "tumbling " + text(sizeMillis)
              : "hopping " + text(sizeMillis) + " every " + text(slideMillis))
          + (offsetMillis == 0 ? "" : " offset by " + text(offsetMillis));
    }
  }

  /**
   * See {@link Hopping#inZone}. A local time is reached when the clocks first show it or skip it.
   *
   * @param local the windows in local time, which is counted as if it were UTC
   */
  record Zoned(Hopping local, ZoneId zone) implements Fixed {
    /** No clock has gone back by more. */
    private static final long DAY_MILLIS = 86_400_000;

    public Zoned {
      long slide = local.slideMillis();
      if (local.sizeMillis() > slide
          && yearlyChanges(zone.getRules())
              .anyMatch(change -> change.getDuration().toMillis() >= slide)) {
        throw new IllegalArgumentException(
            "Windows that overlap and start every %s would start twice at once when the clocks of %s go forward. Use a slide that divides that change, or a longer one"
                .formatted(text(slide), zone));
      }
    }

    /** The latest local time that has been reached, which unlike the clocks never goes back. */
    public long reachedMillis(long timeMillis) {
      ZoneRules rules = zone.getRules();
      long ahead = aheadMillis(rules, timeMillis);
      long aheadBefore = aheadMillis(rules, timeMillis - DAY_MILLIS);
      if (aheadBefore <= ahead) {
        return timeMillis + ahead;
      }
      ZoneOffsetTransition back =
          rules.previousTransition(Instant.ofEpochMilli(timeMillis).plusMillis(1));
      return Math.max(timeMillis + ahead, back.getInstant().toEpochMilli() + aheadBefore - 1);
    }

    @Override
    public long firstWindow(long timeMillis) {
      return local.firstWindow(reachedMillis(timeMillis));
    }

    @Override
    public long lastWindow(long timeMillis) {
      return local.lastWindow(reachedMillis(timeMillis));
    }

    @Override
    public long startMillis(long window) {
      return whenReached(local.startMillis(window));
    }

    @Override
    public long endMillis(long window) {
      return whenReached(local.endMillis(window));
    }

    @Override
    public String toString() {
      return local + " in " + zone;
    }

    private long whenReached(long localMillis) {
      LocalDateTime time =
          LocalDateTime.ofInstant(Instant.ofEpochMilli(localMillis), ZoneOffset.UTC);
      ZoneOffsetTransition change = zone.getRules().getTransition(time);
      return (change != null && change.isGap()
              ? change.getInstant()
              : time.atZone(zone).toInstant())
          .toEpochMilli();
    }

    private static long aheadMillis(ZoneRules rules, long timeMillis) {
      return 1000L * rules.getOffset(Instant.ofEpochMilli(timeMillis)).getTotalSeconds();
    }

    /** The changes that go on for good, as they are in any one year. */
    private static Stream<ZoneOffsetTransition> yearlyChanges(ZoneRules rules) {
      return rules.getTransitionRules().stream().map(rule -> rule.createTransition(2000));
    }
  }

  /** See {@link #daily}, {@link #weekly} and {@link #monthly}. Only weeks have a first day. */
  record Calendar(ChronoUnit unit, ZoneId zone, DayOfWeek firstDay) implements Fixed {
    public Calendar {
      requireNonNull(zone, "zone");
      requireNonNull(firstDay, "firstDay");
      if (unit != ChronoUnit.DAYS && unit != ChronoUnit.WEEKS && unit != ChronoUnit.MONTHS) {
        throw new IllegalArgumentException(
            "Calendar windows are days, weeks or months, not " + unit);
      }
    }

    @Override
    public long firstWindow(long timeMillis) {
      LocalDate date = LocalDate.ofInstant(Instant.ofEpochMilli(timeMillis), zone);
      long window =
          switch (unit) {
            case DAYS -> date.toEpochDay();
            case WEEKS -> Math.floorDiv(date.toEpochDay() - firstEpochDay(), 7);
            default -> date.getLong(ChronoField.PROLEPTIC_MONTH);
          };
      // Clocks that go back across midnight repeat a date after the next has begun.
      return timeMillis < endMillis(window) ? window : window + 1;
    }

    @Override
    public long lastWindow(long timeMillis) {
      return firstWindow(timeMillis);
    }

    @Override
    public long startMillis(long window) {
      LocalDate first =
          switch (unit) {
            case DAYS -> LocalDate.ofEpochDay(window);
            case WEEKS -> LocalDate.ofEpochDay(7 * window + firstEpochDay());
            default -> LocalDate.of(0, 1, 1).plusMonths(window);
          };
      return first.atStartOfDay(zone).toInstant().toEpochMilli();
    }

    @Override
    public long endMillis(long window) {
      return startMillis(window + 1);
    }

    @Override
    public String toString() {
      return switch (unit) {
        case DAYS -> "daily in " + zone;
        case WEEKS -> "weekly from " + firstDay + " in " + zone;
        default -> "monthly in " + zone;
      };
    }

    private int firstEpochDay() {
      return firstDay.getValue() - LocalDate.EPOCH.getDayOfWeek().getValue();
    }
  }

  /** See {@link #sliding}. */
  record Sliding(long sizeMillis) implements Windows {
    public Sliding {
      checkLength("size", sizeMillis);
    }

    @Override
    public String toString() {
      return "sliding " + text(sizeMillis);
    }
  }

  /** See {@link #session}. */
  record Session(long gapMillis, long maxLengthMillis) implements Windows {
    /** Longer than the whole range of event times, and still safe to add to one. */
    private static final long UNLIMITED = 1L << 60;

    public Session {
      checkLength("gap", gapMillis);
      if (maxLengthMillis != UNLIMITED) {
        checkLength("longest length", maxLengthMillis);
      }
    }

    /** Ends a session this long after its first record at the latest. The next starts a new one. */
    public Session withMaxLength(Duration length) {
      return new Session(gapMillis, millis("longest length", length));
    }

    public boolean hasMaxLength() {
      return maxLengthMillis != UNLIMITED;
    }

    @Override
    public String toString() {
      return "sessions with gap "
          + text(gapMillis)
          + (hasMaxLength() ? " of at most " + text(maxLengthMillis) : "");
    }
  }

  /** See {@link #count}. The size is at most 10^12 records. */
  record Count(long size, long slide) implements Windows {
    public Count {
      if (Math.min(size, slide) < 1 || size > 1_000_000_000_000L) {
        throw new IllegalArgumentException(
            "A count window's size and slide must be from 1 to 10^12 records, not %d and %d"
                .formatted(size, slide));
      }
      checkSlide(size, slide, " records");
    }

    @Override
    public String toString() {
      return size + " records every " + slide;
    }
  }

  private static long millis(String what, Duration length) {
    if (length.compareTo(longest()) > 0
        || length.compareTo(longest().negated()) < 0
        || !length.truncatedTo(ChronoUnit.MILLIS).equals(length)) {
      throw new IllegalArgumentException(
          "A window's " + what + " must be whole milliseconds, up to 1,000 years, not " + length);
    }
    return length.toMillis();
  }

  private static void checkLength(String what, long millis) {
    if (millis < 1 || millis > longest().toMillis()) {
      throw new IllegalArgumentException(
          "A window's " + what + " must be from 1 ms to 1,000 years, not " + text(millis));
    }
  }

  private static void checkSlide(long size, long slide, String unit) {
    String windows = "Windows of " + size + unit + " every " + slide + unit;
    if (slide > size) {
      throw new IllegalArgumentException(
          windows + " would leave records out. Give the size first, and a slide no greater");
    }
    if ((size - 1) / slide >= MAX_OVERLAP) {
      throw new IllegalArgumentException(
          windows
              + " would put a record in more than 100,000 windows, which is the limit. Use a greater slide");
    }
  }

  private static Duration longest() {
    return Duration.ofDays(365_000);
  }

  private static String text(long millis) {
    return Duration.ofMillis(millis).toString();
  }
}
