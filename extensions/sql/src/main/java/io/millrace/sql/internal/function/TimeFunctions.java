package io.millrace.sql.internal.function;

import static io.millrace.sql.internal.function.Call.whole;
import static io.millrace.sql.internal.function.Library.DATE;
import static io.millrace.sql.internal.function.Library.INSTANT;
import static io.millrace.sql.internal.function.Library.NUMBER;
import static io.millrace.sql.internal.function.Library.TEXT;
import static io.millrace.sql.internal.function.Library.TIMESTAMP;
import static io.millrace.sql.internal.function.Library.WHOLE;

import io.millrace.sql.internal.row.JsonValues;
import java.math.RoundingMode;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalField;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * The parts of times, and times as numbers and as text. An instant is seen in the session's zone.
 */
final class TimeFunctions {
  private static final Map<String, TemporalField> PARTS =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("YEAR", ChronoField.YEAR),
              Map.entry("ISOYEAR", IsoFields.WEEK_BASED_YEAR),
              Map.entry("QUARTER", IsoFields.QUARTER_OF_YEAR),
              Map.entry("MONTH", ChronoField.MONTH_OF_YEAR),
              Map.entry("WEEK", IsoFields.WEEK_OF_WEEK_BASED_YEAR),
              Map.entry("DOY", ChronoField.DAY_OF_YEAR),
              Map.entry("DAY", ChronoField.DAY_OF_MONTH),
              Map.entry("ISODOW", ChronoField.DAY_OF_WEEK),
              Map.entry("HOUR", ChronoField.HOUR_OF_DAY),
              Map.entry("MINUTE", ChronoField.MINUTE_OF_HOUR),
              Map.entry("SECOND", ChronoField.SECOND_OF_MINUTE),
              Map.entry("MILLISECOND", ChronoField.MILLI_OF_SECOND),
              Map.entry("MICROSECOND", ChronoField.MICRO_OF_SECOND),
              Map.entry("EPOCH", ChronoField.INSTANT_SECONDS)));

  private static final Pattern SECONDS = Pattern.compile("-?[0-9]{1,18}(\\.[0-9]{1,18})?");

  private TimeFunctions() {}

  static void addTo(Library library) {
    library.replace("EXTRACT", TimeFunctions::extracting);
    library.replace("DATE_PART", TimeFunctions::extracting);
    library.replace("FLOOR", call -> rounding(call, Unit::floor));
    library.replace("CEIL", call -> rounding(call, Unit::ceiling));
    library.replace("DATE_TRUNC", call -> rounding(call, Unit::floor));
    library.replace("TIMESTAMP_TRUNC", call -> rounding(call, Unit::floor));
    library.replace(
        "LAST_DAY",
        call -> {
          TimeType from = TimeType.in(call, call.type(0));
          TimeType to = TimeType.in(call, DATE);
          return values -> to.write(from.read(values[0]).with(TemporalAdjusters.lastDayOfMonth()));
        });
    // With one argument it is a cast, and does not come here.
    library.replace(
        "DATE",
        call -> {
          throw call.refuse("takes one argument. For a date of parts, use TO_DATE");
        });
    addNumbers(library);
    addTexts(library);
  }

  private static void addNumbers(Library library) {
    library.add("EPOCH", NUMBER, List.of(TIMESTAMP), call -> values -> whole(values[0]) / 1000.0);
    library.add(
        "EPOCH_MS",
        call -> SqlTypeUtil.isNumeric(call.getOperandType(0)) ? TIMESTAMP : WHOLE,
        OperandTypes.NUMERIC.or(OperandTypes.TIMESTAMP),
        call -> values -> millis(values[0], 0));
    library.add(
        "TO_TIMESTAMP",
        ReturnTypes.explicit(INSTANT),
        OperandTypes.NUMERIC.or(OperandTypes.CHARACTER),
        call ->
            values ->
                values[0] instanceof String text && !SECONDS.matcher(text).matches()
                    ? JsonValues.timestamp(text.strip(), call.zone())
                    : millis(values[0], 3));
    library.add(
        "TIMESTAMP_SECONDS", INSTANT, List.of(NUMBER), call -> values -> millis(values[0], 3));
    library.add("TIMESTAMP_MILLIS", INSTANT, List.of(WHOLE), call -> values -> whole(values[0]));
    library.add(
        "TIMESTAMP_MICROS",
        INSTANT,
        List.of(WHOLE),
        call -> values -> Math.floorDiv(whole(values[0]), 1000));
    library.replace("UNIX_SECONDS", call -> values -> Math.floorDiv(whole(values[0]), 1000));
    library.replace("UNIX_MILLIS", call -> values -> values[0]);
    library.replace("UNIX_MICROS", call -> values -> Math.multiplyExact(whole(values[0]), 1000));
  }

  private static void addTexts(Library library) {
    List<RelDataType> timeAndText = List.of(TIMESTAMP, TEXT);
    library.add("DATE_FORMAT", TEXT, timeAndText, call -> writing(call, 0, TimeFormat::java));
    library.add("STRFTIME", TEXT, timeAndText, call -> writing(call, 0, TimeFormat::directives));
    library.replace("TO_CHAR", call -> writing(call, 0, TimeFormat::postgresOrJava));
    library.replace("FORMAT_DATE", call -> writing(call, 1, TimeFormat::directives));
    library.replace("FORMAT_TIMESTAMP", call -> writing(call, 1, TimeFormat::directives));
    List<RelDataType> texts = List.of(TEXT, TEXT);
    library.add(
        "STRPTIME",
        TIMESTAMP,
        texts,
        call -> reading(call, ZoneOffset.UTC, TimeFormat::directives));
    library.add(
        "TO_DATE", DATE, texts, call -> reading(call, call.zone(), TimeFormat::postgresOrJava));
    library.add(
        "TO_TIMESTAMP",
        INSTANT,
        texts,
        call -> reading(call, call.zone(), TimeFormat::postgresOrJava));
  }

  private static long millis(Object number, int placesToMove) {
    return Conversions.decimal(number)
        .movePointRight(placesToMove)
        .setScale(0, RoundingMode.HALF_UP)
        .longValueExact();
  }

  private static Body extracting(Call call) {
    TemporalField part = call.fixed(0, TimeFunctions::part);
    TimeType type = TimeType.in(call, call.type(1));
    call.require(type.kind() != SqlTypeName.TIME || !part.isDateBased());
    if (part == ChronoField.MILLI_OF_SECOND || part == ChronoField.MICRO_OF_SECOND) {
      // As in PostgreSQL and DuckDB, these count from the start of the minute.
      long perSecond = part.range().getMaximum() + 1;
      return values -> {
        ZonedDateTime time = type.read(values[1]);
        return time.getSecond() * perSecond + time.getLong(part);
      };
    }
    return values -> type.read(values[1]).getLong(part);
  }

  private static TemporalField part(String name) {
    TemporalField part = PARTS.get(Unit.singular(name));
    if (part == null) {
      throw new IllegalArgumentException("the parts are DOW and " + PARTS.keySet());
    }
    return part;
  }

  /** Null for a number, which Calcite rounds. */
  private static @Nullable Body rounding(
      Call call, BiFunction<Unit, ZonedDateTime, ZonedDateTime> round) {
    if (call.size() == 1) {
      call.require(SqlTypeUtil.isNumeric(call.result()));
      return null;
    }
    Unit unit = call.fixed(1, Unit::named);
    TimeType from = TimeType.in(call, call.type(0));
    TimeType to = TimeType.in(call, call.result());
    call.require(from.kind() != SqlTypeName.TIME || !unit.isDate());
    return values -> to.write(round.apply(unit, from.read(values[0])));
  }

  private static Body writing(Call call, int time, Function<String, TimeFormat> dialect) {
    call.require(call.size() == 2);
    TimeType type = TimeType.in(call, call.type(time));
    Function<Object, DateTimeFormatter> formats =
        call.compiled(1 - time, pattern -> dialect.apply(pattern).writer());
    return values -> formats.apply(values[1 - time]).format(type.read(values[time]));
  }

  private static Body reading(Call call, ZoneId zone, Function<String, TimeFormat> dialect) {
    TimeType type = new TimeType(call.result().getSqlTypeName(), zone);
    Function<Object, Function<String, ZonedDateTime>> formats =
        call.compiled(1, pattern -> dialect.apply(pattern).reader(zone));
    return values -> type.write(formats.apply(values[1]).apply((String) values[0]));
  }
}
