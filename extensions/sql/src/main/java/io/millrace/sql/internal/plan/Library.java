package io.millrace.sql.internal.plan;

import io.millrace.sql.internal.code.JavaFunction;
import io.millrace.sql.internal.code.Texts;
import io.millrace.sql.internal.row.Types;
import io.millrace.state.CodecException;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.runtime.SqlFunctions;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.fun.SqlLibraryOperators;
import org.apache.calcite.sql.type.SqlTypeName;

/** The functions of DuckDB and Spark that Calcite lacks, or has with another meaning. */
final class Library {
  private static final RelDataType TEXT = Types.nullable(SqlTypeName.VARCHAR);
  private static final RelDataType WHOLE = Types.nullable(SqlTypeName.BIGINT);
  private static final RelDataType NUMBER = Types.nullable(SqlTypeName.DOUBLE);
  private static final RelDataType TRUTH = Types.nullable(SqlTypeName.BOOLEAN);
  private static final RelDataType TIME = Types.nullable(SqlTypeName.TIMESTAMP);
  private static final RelDataType INSTANT =
      Types.nullable(SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
  private static final RelDataType TEXTS = Types.nullable(Types.FACTORY.createArrayType(TEXT, -1));

  private static final Pattern DIRECTIVE = Pattern.compile("(?s)%-?.?|[^%]+");
  private static final Map<String, String> DIRECTIVES =
      Stream.of(
              ("%Y uuuu,%y uu,%m MM,%-m M,%d dd,%-d d,%H HH,%-H H,%I hh,%-I h,%M mm,%S ss,%g SSS,%f SSSSSS,"
                      + "%p a,%j DDD,%a EEE,%A EEEE,%b MMM,%B MMMM,%z x,%% '%'")
                  .split(","))
          .collect(Collectors.toMap(pair -> pair.split(" ", 2)[0], pair -> pair.split(" ", 2)[1]));

  private final ZoneId zone;

  Library(ZoneId zone) {
    this.zone = zone;
  }

  List<SqlOperator> functions() {
    return List.of(
        formatting("DATE_FORMAT", pattern -> pattern),
        formatting("STRFTIME", Library::javaPattern),
        withPattern("STRPTIME", TIME, pattern -> formatter(javaPattern(pattern)), Library::parse),
        withPattern(
            "REGEXP_MATCHES", TRUTH, Pattern::compile, (text, regex) -> regex.matcher(text).find()),
        withPattern(
            "REGEXP_SPLIT_TO_ARRAY",
            TEXTS,
            Pattern::compile,
            (text, regex) -> List.of(regex.split(text, -1))),
        withPattern("CONTAINS", TRUTH, part -> part, String::contains),
        strict(
            "DIV",
            WHOLE,
            List.of(WHOLE, WHOLE),
            types ->
                values ->
                    whole(values[1]) == -1
                        ? Math.negateExact(whole(values[0]))
                        : whole(values[0]) / whole(values[1])),
        padding("LPAD", true),
        padding("RPAD", false),
        SqlLibraryOperators.TRY_CAST,
        strict("EPOCH", NUMBER, List.of(TIME), types -> values -> whole(values[0]) / 1000.0),
        strict(
            "TO_TIMESTAMP",
            INSTANT,
            List.of(NUMBER),
            types ->
                values ->
                    SqlFunctions.toBigDecimal(values[0])
                        .movePointRight(3)
                        .setScale(0, RoundingMode.HALF_UP)
                        .longValueExact()),
        strict(
            "UNITS_TO",
            WHOLE,
            List.of(TEXT, TIME, TIME),
            types ->
                values -> {
                  String unit =
                      ((String) values[0]).toLowerCase(Locale.ROOT).replaceFirst("s$", "");
                  return unitsTo(unit, local(values[2], types.get(2)))
                      - unitsTo(unit, local(values[1], types.get(1)));
                }));
  }

  /** Calcite's own are declared never to be null. */
  private static SqlOperator padding(String name, boolean atStart) {
    return strict(
        name,
        TEXT,
        List.of(TEXT, WHOLE, TEXT),
        types ->
            values ->
                Texts.pad(
                    (String) values[0],
                    Math.toIntExact(whole(values[1])),
                    (String) values[2],
                    atStart));
  }

  private SqlOperator formatting(String name, UnaryOperator<String> toJava) {
    return strict(
        name,
        TEXT,
        List.of(TIME, TEXT),
        types -> {
          Function<String, DateTimeFormatter> formats =
              remembering(pattern -> formatter(toJava.apply(pattern)));
          return values -> formats.apply((String) values[1]).format(local(values[0], types.get(0)));
        });
  }

  private ZonedDateTime local(Object millis, RelDataType type) {
    return Instant.ofEpochMilli(whole(millis))
        .atZone(type.getSqlTypeName() == SqlTypeName.TIMESTAMP ? ZoneOffset.UTC : zone);
  }

  /**
   * A difference counts the boundaries that are crossed, so each time is counted from one start.
   */
  private static long unitsTo(String unit, ZonedDateTime time) {
    return switch (unit) {
      case "year" -> time.getYear();
      case "quarter" -> Math.floorDiv(time.getLong(ChronoField.PROLEPTIC_MONTH), 3);
      case "month" -> time.getLong(ChronoField.PROLEPTIC_MONTH);
      case "day" -> time.getLong(ChronoField.EPOCH_DAY);
      case "hour" -> Math.floorDiv(time.toEpochSecond(), 3600);
      case "minute" -> Math.floorDiv(time.toEpochSecond(), 60);
      case "second" -> time.toEpochSecond();
      case "millisecond" -> time.toInstant().toEpochMilli();
      default ->
          throw new CodecException(
              "DATE_DIFF takes year, quarter, month, day, hour, minute, second or millisecond");
    };
  }

  private static long parse(String text, DateTimeFormatter format) {
    TemporalAccessor time =
        format
            .withResolverStyle(ResolverStyle.STRICT)
            .parseBest(text, OffsetDateTime::from, LocalDateTime::from, LocalDate::from);
    if (time instanceof OffsetDateTime instant) {
      return instant.toInstant().toEpochMilli();
    }
    return (time instanceof LocalDate day ? day.atStartOfDay() : (LocalDateTime) time)
        .toInstant(ZoneOffset.UTC)
        .toEpochMilli();
  }

  private static DateTimeFormatter formatter(String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH);
  }

  private static String javaPattern(String directives) {
    return DIRECTIVE
        .matcher(directives)
        .replaceAll(
            part -> {
              String text = part.group();
              String java =
                  text.startsWith("%") ? DIRECTIVES.get(text) : "'" + text.replace("'", "''") + "'";
              if (java == null) {
                throw new CodecException(
                    "a time's format may have only " + new TreeSet<>(DIRECTIVES.keySet()));
              }
              return Matcher.quoteReplacement(java);
            });
  }

  private static <P> SqlOperator withPattern(
      String name,
      RelDataType result,
      Function<String, P> compile,
      BiFunction<String, P, Object> body) {
    return strict(
        name,
        result,
        List.of(TEXT, TEXT),
        types -> {
          Function<String, P> patterns = remembering(compile);
          return values -> body.apply((String) values[0], patterns.apply((String) values[1]));
        });
  }

  /** A pattern is nearly always a constant, so the last one is enough. */
  private static <P> Function<String, P> remembering(Function<String, P> compile) {
    AtomicReference<Map.Entry<String, P>> last = new AtomicReference<>();
    return text -> {
      Map.Entry<String, P> known = last.get();
      if (known == null || !known.getKey().equals(text)) {
        known = Map.entry(text, compile.apply(text));
        last.set(known);
      }
      return known.getValue();
    };
  }

  /** Null if an argument is. */
  private static SqlOperator strict(
      String name,
      RelDataType result,
      List<RelDataType> parameters,
      Function<List<RelDataType>, JavaFunction.Body> bodyFor) {
    return new JavaFunction(
        name,
        result,
        parameters,
        types -> {
          JavaFunction.Body body = bodyFor.apply(types);
          return values -> Arrays.asList(values).contains(null) ? null : body.call(values);
        });
  }

  private static long whole(Object number) {
    return ((Number) number).longValue();
  }
}
