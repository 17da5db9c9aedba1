package io.millrace.connectors.internal;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnType.Kind;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads dates and times in any spelling that has one meaning. Other spellings are rewritten with
 * the year first, which is read directly.
 *
 * @param dayFirst how to read 01/02/2024, or null to refuse it
 * @param pattern tried before the usual spellings
 * @param zone of times that name none
 * @param epochUnit of times that are numbers, or null to refuse them
 */
public record Times(
    @Nullable Boolean dayFirst,
    @Nullable DateTimeFormatter pattern,
    ZoneId zone,
    @Nullable TimeUnit epochUnit) {
  public static final Times STANDARD = new Times(null, null, ZoneOffset.UTC, null);

  private static final int MAX_LENGTH = 100;
  private static final Pattern EPOCH = Pattern.compile("-?\\d{1,19}");
  private static final Pattern COMPACT =
      Pattern.compile("(\\d{4})(\\d\\d)(\\d\\d)(?:T(\\d\\d)(\\d\\d)(\\d\\d)?(.*))?");
  private static final Pattern YEAR_LAST =
      Pattern.compile("(\\d\\d?)([-/.]) ?(\\d\\d?)\\2 ?(\\d{4})((?:\\D.*)?)");
  private static final String DAY = "(?<day>\\d\\d?)(?:st|nd|rd|th|\\.)?";
  private static final String MONTH = "(?<month>[a-z]{3,9})\\.?";
  private static final List<Pattern> NAMED_MONTH =
      Stream.of(DAY + "[-/ ]?" + MONTH, MONTH + "[-/ ]" + DAY)
          .map(
              date ->
                  Pattern.compile(
                      "(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
                          + date
                          + ",?[-/ ]?(?<year>\\d{4})(?<rest>(?:\\D.*)?)"))
          .toList();

  /** A date or a time of either kind, as the kind that a column wants. Nothing is cut off. */
  public Object convert(Object moment, Kind kind) {
    if (kind.javaType().isInstance(moment)) {
      return moment;
    }
    LocalDateTime local =
        moment instanceof Instant instant
            ? LocalDateTime.ofInstant(instant, zone)
            : moment instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) moment;
    if (kind == Kind.DATE && !local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new BadRowException("has a time of day, which a DATE would lose");
    }
    return switch (kind) {
      case DATE -> local.toLocalDate();
      case INSTANT -> local.atZone(zone).toInstant();
      default -> local;
    };
  }

  Instant sinceEpoch(long count) {
    if (epochUnit == null) {
      throw new BadRowException("is a number, not a time: give its unit with epochTimes");
    }
    try {
      Instant instant = Instant.EPOCH.plus(count, epochUnit.toChronoUnit());
      int year = instant.atZone(zone).getYear();
      if (year >= 0 && year <= 9999) {
        return instant;
      }
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadRowException("is out of range in the unit given to epochTimes");
    }
    throw new BadRowException(
        "is before the year 0 or after the year 9999 in the unit given to epochTimes");
  }

  /** A LocalDate, a LocalDateTime or an Instant. */
  Object moment(String text) {
    if (text.length() > MAX_LENGTH) {
      throw unknown();
    }
    Object declared = byPattern(text);
    if (declared != null) {
      return declared;
    }
    try {
      Object usual = new TimeScanner(text).moment();
      if (usual != null) {
        return usual;
      }
      String rewritten =
          epochUnit != null && EPOCH.matcher(text).matches() ? null : yearFirst(text);
      if (rewritten == null && EPOCH.matcher(text).matches()) {
        return sinceEpoch(Long.parseLong(text));
      }
      Object other = rewritten == null ? null : new TimeScanner(rewritten).moment();
      if (other == null) {
        throw unknown();
      }
      return other;
    } catch (DateTimeException | NumberFormatException e) {
      throw new BadRowException("is a date or time that does not exist");
    }
  }

  static LocalTime timeOfDay(String text) {
    try {
      LocalTime time = new TimeScanner(text).timeAlone();
      if (time != null) {
        return time;
      }
    } catch (DateTimeException e) {
      throw new BadRowException("is a time of day that does not exist");
    }
    throw new BadRowException("is not a time of day such as 13:45:00");
  }

  private @Nullable Object byPattern(String text) {
    try {
      return pattern == null
          ? null
          : pattern.parseBest(text, Instant::from, LocalDateTime::from, Times::dateAlone);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /** A pattern with "hh" and no "a" resolves no time, and must not pass for a date. */
  private static LocalDate dateAlone(TemporalAccessor parsed) {
    if (Stream.of(ChronoField.values()).anyMatch(f -> f.isTimeBased() && parsed.isSupported(f))) {
      throw new DateTimeException("Incomplete time of day");
    }
    return LocalDate.from(parsed);
  }

  private @Nullable String yearFirst(String text) {
    Matcher numbers = YEAR_LAST.matcher(text);
    if (numbers.matches()) {
      if (dayFirst == null) {
        // Also 13/02/2024: else a file would be read in part, by the day of the month.
        throw new BadRowException(
            "has day and month as numbers, in an unknown order: say which with dayFirst or monthFirst");
      }
      return numbers.replaceFirst(dayFirst ? "$4-$3-$1$5" : "$4-$1-$3$5");
    }
    Matcher compact = COMPACT.matcher(text);
    if (compact.matches()) {
      return compact.replaceFirst(
          compact.group(4) == null
              ? "$1-$2-$3"
              : compact.group(6) == null ? "$1-$2-$3T$4:$5$7" : "$1-$2-$3T$4:$5:$6$7");
    }
    for (Pattern form : NAMED_MONTH) {
      Matcher named = form.matcher(text);
      if (named.matches()) {
        for (Month month : Month.values()) {
          if (month.name().startsWith(named.group("month").toUpperCase(Locale.ROOT))) {
            return named.replaceFirst("${year}-" + month.getValue() + "-${day}${rest}");
          }
        }
      }
    }
    return null;
  }

  private static BadRowException unknown() {
    return new BadRowException(
        "is not a date in a known spelling, such as 2024-01-31 13:45: give its datePattern");
  }
}
