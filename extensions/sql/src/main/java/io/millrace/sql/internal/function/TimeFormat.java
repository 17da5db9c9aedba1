package io.millrace.sql.internal.function;

import static java.time.temporal.ChronoField.CLOCK_HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.DAY_OF_MONTH;
import static java.time.temporal.ChronoField.DAY_OF_YEAR;
import static java.time.temporal.ChronoField.HOUR_OF_AMPM;
import static java.time.temporal.ChronoField.HOUR_OF_DAY;
import static java.time.temporal.ChronoField.MINUTE_OF_HOUR;
import static java.time.temporal.ChronoField.MONTH_OF_YEAR;
import static java.time.temporal.ChronoField.NANO_OF_SECOND;
import static java.time.temporal.ChronoField.SECOND_OF_MINUTE;
import static java.time.temporal.ChronoField.YEAR;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalField;
import java.time.temporal.TemporalQueries;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A pattern for times, in the letters of Java and Spark, PostgreSQL's words or C's directives.
 *
 * @param defaultYear the year of a text that has none
 */
record TimeFormat(List<TimeFormat.Piece> pieces, int defaultYear) {
  /**
   * A number between others must have all its digits to be read. One that stands apart need not.
   */
  private enum Use {
    WRITE,
    READ_APART,
    READ_AMONG_DIGITS
  }

  record Piece(boolean isNumber, BiConsumer<DateTimeFormatterBuilder, Use> append) {}

  private static final Piece FULL_YEAR =
      new Piece(
          true, (to, use) -> to.appendValue(YEAR, 4, use == Use.WRITE ? 10 : 4, SignStyle.NORMAL));

  private static final Piece OFFSET =
      new Piece(
          false,
          (to, use) -> {
            if (use == Use.WRITE) {
              to.appendOffset("+HH:mm", "+00");
            } else {
              // Leniently, the minutes and their colon may be left out.
              to.parseLenient().appendOffset("+HH", "Z").parseStrict();
            }
          });

  private static final Map<String, Piece> DIRECTIVES =
      Map.ofEntries(
          Map.entry("%Y", FULL_YEAR),
          Map.entry("%y", shortYear(1969)),
          Map.entry("%m", number(MONTH_OF_YEAR, 2)),
          Map.entry("%-m", number(MONTH_OF_YEAR, 1)),
          Map.entry("%d", number(DAY_OF_MONTH, 2)),
          Map.entry("%-d", number(DAY_OF_MONTH, 1)),
          Map.entry("%j", number(DAY_OF_YEAR, 3)),
          Map.entry("%H", number(HOUR_OF_DAY, 2)),
          Map.entry("%-H", number(HOUR_OF_DAY, 1)),
          Map.entry("%I", number(CLOCK_HOUR_OF_AMPM, 2)),
          Map.entry("%-I", number(CLOCK_HOUR_OF_AMPM, 1)),
          Map.entry("%M", number(MINUTE_OF_HOUR, 2)),
          Map.entry("%S", number(SECOND_OF_MINUTE, 2)),
          Map.entry("%g", fraction(3)),
          Map.entry("%f", fraction(6)),
          Map.entry("%p", letters("a")),
          Map.entry("%a", letters("EEE")),
          Map.entry("%A", letters("EEEE")),
          Map.entry("%b", letters("MMM")),
          Map.entry("%B", letters("MMMM")),
          Map.entry("%F", letters("uuuu-MM-dd")),
          Map.entry("%T", letters("HH:mm:ss")),
          Map.entry("%z", OFFSET),
          Map.entry("%%", literal("%")));

  private static final Map<String, Piece> WORDS =
      Map.ofEntries(
          Map.entry("YYYY", FULL_YEAR),
          Map.entry("YY", shortYear(1970)),
          Map.entry("MM", number(MONTH_OF_YEAR, 2)),
          Map.entry("Mon", letters("MMM")),
          Map.entry("DDD", number(DAY_OF_YEAR, 3)),
          Map.entry("DD", number(DAY_OF_MONTH, 2)),
          Map.entry("Dy", letters("EEE")),
          Map.entry("HH24", number(HOUR_OF_DAY, 2)),
          Map.entry("HH12", number(CLOCK_HOUR_OF_AMPM, 2)),
          Map.entry("MI", number(MINUTE_OF_HOUR, 2)),
          Map.entry("SS", number(SECOND_OF_MINUTE, 2)),
          Map.entry("MS", fraction(3)),
          Map.entry("US", fraction(6)),
          Map.entry("AM", letters("a")),
          Map.entry("PM", letters("a")));

  private static final Pattern DIRECTIVE = Pattern.compile("(?s)%-?.?|[^%]+");
  private static final Pattern WORD =
      Pattern.compile("(?s)\"[^\"]*\"|YYYY|YY|M[MIS]|Mon|DDD?|Dy|HH24|HH12|[SU]S|[AP]M|.");
  private static final Pattern ONLY_IN_JAVA = Pattern.compile("yy|uu|dd|mm|ss|MMM|EEE|\\b[dy]\\b");
  private static final Pattern LETTERS = Pattern.compile("(?s)(?:'[^']*')++|([A-Za-z])\\1*+|.");

  static TimeFormat directives(String pattern) {
    return new TimeFormat(
        split(DIRECTIVE, pattern)
            .map(part -> part.startsWith("%") ? known(DIRECTIVES, part) : literal(part))
            .toList(),
        1900);
  }

  /** Most words of PostgreSQL are valid letters of Java too, so it is Java's only if it must be. */
  static TimeFormat postgresOrJava(String pattern) {
    String bare = pattern.replaceAll("'[^']*'|\"[^\"]*\"", "");
    if (ONLY_IN_JAVA.matcher(bare).find()) {
      if (bare.contains("m") && !bare.matches("(?s).*[HhKks].*")) {
        throw new IllegalArgumentException("mm is the minute. Write the month as MM");
      }
      return java(pattern);
    }
    return new TimeFormat(
        split(WORD, pattern)
            .map(
                part ->
                    part.matches("[A-Za-z].*")
                        ? known(WORDS, part)
                        : literal(part.replace("\"", "")))
            .toList(),
        1970);
  }

  static TimeFormat java(String pattern) {
    List<String> parts = split(LETTERS, pattern).toList();
    boolean hasWeek = parts.stream().anyMatch(part -> part.startsWith("w"));
    if (parts.contains("DD") && parts.stream().anyMatch(part -> part.startsWith("M"))) {
      throw new IllegalArgumentException(
          "DD is the day of the year. Write the day of the month as dd");
    }
    boolean hasEra = parts.stream().anyMatch(part -> part.startsWith("G"));
    return new TimeFormat(
        parts.stream().map(part -> javaPiece(part, hasWeek, hasEra)).toList(), 1970);
  }

  DateTimeFormatter writer() {
    DateTimeFormatterBuilder format = new DateTimeFormatterBuilder();
    pieces.forEach(piece -> piece.append().accept(format, Use.WRITE));
    return format.toFormatter(Locale.ENGLISH);
  }

  /** The times are in the zone, which is also that of a text that names none. */
  Function<String, ZonedDateTime> reader(ZoneId zone) {
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    for (int i = 0; i < pieces.size(); i++) {
      Use use = isNumber(i - 1) || isNumber(i + 1) ? Use.READ_AMONG_DIGITS : Use.READ_APART;
      pieces.get(i).append().accept(builder, use);
    }
    DateTimeFormatter format =
        builder
            .parseDefaulting(YEAR, defaultYear)
            .toFormatter(Locale.ENGLISH)
            .withResolverStyle(ResolverStyle.STRICT);
    return text -> {
      // Java makes no date or time of fields that are incomplete, and Spark fills them in.
      TemporalAccessor read = format.parse(text);
      LocalDateTime local =
          LocalDateTime.of(
              read.get(YEAR),
              field(read, MONTH_OF_YEAR, 1),
              field(read, DAY_OF_MONTH, 1),
              field(read, HOUR_OF_DAY, field(read, HOUR_OF_AMPM, 0)),
              field(read, MINUTE_OF_HOUR, 0),
              field(read, SECOND_OF_MINUTE, 0),
              field(read, NANO_OF_SECOND, 0));
      ZoneOffset offset = read.query(TemporalQueries.offset());
      ZoneId given = offset != null ? offset : read.query(TemporalQueries.zoneId());
      return local.atZone(given == null ? zone : given).withZoneSameInstant(zone);
    };
  }

  private boolean isNumber(int piece) {
    return piece >= 0 && piece < pieces.size() && pieces.get(piece).isNumber();
  }

  private static int field(TemporalAccessor read, ChronoField field, int otherwise) {
    return read.isSupported(field) ? read.get(field) : otherwise;
  }

  /** Java's own weeks start on Sunday in English. */
  private static Piece javaPiece(String run, boolean hasWeek, boolean hasEra) {
    int count = run.length();
    return switch (run.charAt(0)) {
      case 'y' -> letters(hasEra ? run : run.replace('y', 'u'));
      case 'S' -> fraction(count);
      case 'w' -> onlyWritten(run, number(IsoFields.WEEK_OF_WEEK_BASED_YEAR, count));
      case 'Y' -> {
        if (!hasWeek || count != 4) {
          throw new IllegalArgumentException(
              "YYYY is the year that the week ww belongs to. Write the year of a date as yyyy, and its day as dd");
        }
        yield onlyWritten(run, number(IsoFields.WEEK_BASED_YEAR, count));
      }
      case 'G', 'Q', 'q', 'F', 'B' -> onlyWritten(run, letters(run));
      case 'W', 'e', 'c', 'p' -> throw new IllegalArgumentException(run + " is not supported");
      default -> letters(run);
    };
  }

  private static Piece onlyWritten(String name, Piece piece) {
    return new Piece(
        piece.isNumber(),
        (to, use) -> {
          if (use != Use.WRITE) {
            throw new IllegalArgumentException(name + " can be written, but not read");
          }
          piece.append().accept(to, use);
        });
  }

  private static Piece number(TemporalField field, int width) {
    int most = Math.max(width, Long.toString(field.range().getMaximum()).length());
    return new Piece(
        true,
        (to, use) ->
            to.appendValue(
                field,
                use == Use.WRITE ? width : use == Use.READ_APART ? 1 : most,
                most,
                SignStyle.NOT_NEGATIVE));
  }

  private static Piece shortYear(int earliest) {
    return new Piece(true, (to, use) -> to.appendValueReduced(YEAR, 2, 2, earliest));
  }

  private static Piece fraction(int digits) {
    return new Piece(
        true,
        (to, use) ->
            to.appendFraction(NANO_OF_SECOND, use == Use.READ_APART ? 1 : digits, digits, false));
  }

  private static Piece letters(String pattern) {
    return new Piece(pattern.matches("[udDHhKkms]+|MM?"), (to, use) -> to.appendPattern(pattern));
  }

  private static Piece literal(String text) {
    return new Piece(false, (to, use) -> to.appendLiteral(text));
  }

  private static Piece known(Map<String, Piece> pieces, String name) {
    Piece piece = pieces.get(name);
    if (piece == null) {
      throw new IllegalArgumentException(name + " is none of " + new TreeSet<>(pieces.keySet()));
    }
    return piece;
  }

  private static Stream<String> split(Pattern part, String pattern) {
    return part.matcher(pattern).results().map(MatchResult::group);
  }
}
