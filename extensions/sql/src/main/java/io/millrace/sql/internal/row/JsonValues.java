package io.millrace.sql.internal.row;

import static java.util.Objects.requireNonNull;

import java.io.StringWriter;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.InputCoercionException;

/** Reads single values from JSON. One that does not fit its type exactly is an error. */
public final class JsonValues {
  /** Reads the value that the parser is at. */
  @FunctionalInterface
  interface ValueReader {
    @Nullable Object read(JsonParser in);
  }

  private JsonValues() {}

  /** The zone is that of a {@code TIMESTAMP_LTZ} whose text has no offset. */
  static ValueReader reader(RelDataType type, String column, ZoneId zone) {
    ValueReader present = presentReader(type, column, zone);
    return in -> {
      try {
        return in.currentToken() == JsonToken.VALUE_NULL ? null : present.read(in);
      } catch (InputCoercionException
          | ArithmeticException
          | IllegalArgumentException
          | DateTimeException
          | IndexOutOfBoundsException e) {
        throw JavaValues.misfit(column, type);
      }
    };
  }

  private static ValueReader presentReader(RelDataType type, String column, ZoneId zone) {
    JsonScalars scalars = new JsonScalars(type, zone);
    return switch (type.getSqlTypeName()) {
      case CHAR, VARCHAR -> JsonValues::textOf;
      case BOOLEAN, NULL -> JsonParser::getBooleanValue;
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          in ->
              in.currentToken() == JsonToken.VALUE_NUMBER_FLOAT
                  ? scalars.ofFraction(in.getString())
                  : isText(in) ? scalars.ofText(in.getString()) : scalars.ofWhole(whole(in));
      case TINYINT, SMALLINT, INTEGER, BIGINT ->
          in -> isText(in) ? scalars.ofText(in.getString()) : scalars.ofWhole(whole(in));
      case REAL, FLOAT, DOUBLE ->
          in -> isText(in) ? scalars.ofText(in.getString()) : scalars.ofDouble(in.getDoubleValue());
      case DECIMAL ->
          in ->
              isText(in)
                  ? scalars.ofText(in.getString())
                  : JavaValues.exactly(in.getDecimalValue(), type);
      case ARRAY -> listReader(reader(Types.element(type), column, zone));
      case MAP ->
          mapReader(
              requireNonNull(type.getKeyType()),
              reader(requireNonNull(type.getValueType()), column, zone),
              column,
              zone);
      case ROW -> {
        JsonRows fields = new JsonRows(type, Map.of(), zone, field -> true);
        yield in -> fields.read(at(in, JsonToken.START_OBJECT));
      }
      default -> in -> scalars.ofText(text(in));
    };
  }

  /** A scalar's own text, or the JSON of an object or an array. Numbers keep their spelling. */
  static String textOf(JsonParser in) {
    if (in.currentToken().isScalarValue()) {
      return in.getString();
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JsonRows.MAPPER.createGenerator(text)) {
      int depth = 0;
      do {
        JsonToken token = depth == 0 ? in.currentToken() : in.nextToken();
        if (token.isNumeric()) {
          out.writeNumber(in.getString());
        } else {
          out.copyCurrentEvent(in);
        }
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      } while (depth > 0);
    }
    return text.toString();
  }

  private static ValueReader listReader(ValueReader item) {
    return in -> {
      List<@Nullable Object> items = new ArrayList<>();
      for (at(in, JsonToken.START_ARRAY); in.nextToken() != JsonToken.END_ARRAY; ) {
        items.add(item.read(in));
      }
      return items;
    };
  }

  private static ValueReader mapReader(
      RelDataType keyType, ValueReader item, String column, ZoneId zone) {
    ValueReader key = reader(keyType, column, zone);
    boolean quoted = !SqlTypeUtil.isNumeric(keyType) && !SqlTypeUtil.isBoolean(keyType);
    return in -> {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (at(in, JsonToken.START_OBJECT); in.nextToken() != JsonToken.END_OBJECT; ) {
        String name = in.currentName();
        in.nextToken();
        Object value = item.read(in);
        if (SqlTypeUtil.isCharacter(keyType)) {
          entries.put(name, value);
        } else {
          try (JsonParser text =
              JsonRows.MAPPER.createParser(
                  quoted ? JsonRows.MAPPER.writeValueAsString(name) : name)) {
            text.nextToken();
            entries.put(key.read(text), value);
          }
        }
      }
      return entries;
    };
  }

  /**
   * ISO 8601, also with a space for the T. Digits are taken by hand, at a tenth of a parser's cost.
   */
  public static long timestamp(String text, ZoneId zone) {
    int length = text.length();
    if (length < 19
        || text.charAt(4) != '-'
        || text.charAt(7) != '-'
        || text.charAt(13) != ':'
        || text.charAt(16) != ':'
        || (text.charAt(10) != 'T' && text.charAt(10) != ' ')) {
      return rareTimestamp(text.replace(' ', 'T'), zone);
    }
    int end = 19;
    int millis = 0;
    if (length > end + 1 && text.charAt(end) == '.') {
      for (int worth = 100; ++end < length && Character.isDigit(text.charAt(end)); worth /= 10) {
        millis += worth * digits(text, end, 1);
      }
    }
    LocalDateTime time =
        LocalDateTime.of(
            digits(text, 0, 4),
            digits(text, 5, 2),
            digits(text, 8, 2),
            digits(text, 11, 2),
            digits(text, 14, 2),
            digits(text, 17, 2));
    ZoneId given =
        end == length
            ? zone
            : text.startsWith("Z", end) && end + 1 == length
                ? ZoneOffset.UTC
                : ZoneId.of(text.substring(end).strip());
    return 1000
            * (given instanceof ZoneOffset offset
                ? time.toEpochSecond(offset)
                : time.atZone(given).toEpochSecond())
        + millis;
  }

  private static long rareTimestamp(String text, ZoneId zone) {
    TemporalAccessor parsed =
        DateTimeFormatter.ISO_DATE_TIME.parseBest(
            text.contains("T") ? text : text + "T00:00", ZonedDateTime::from, LocalDateTime::from);
    return Instant.from(parsed instanceof LocalDateTime local ? local.atZone(zone) : parsed)
        .toEpochMilli();
  }

  private static int digits(String text, int start, int count) {
    int number = 0;
    for (int i = start; i < start + count; i++) {
      int digit = text.charAt(i) - '0';
      if (digit < 0 || digit > 9) {
        throw new NumberFormatException();
      }
      number = 10 * number + digit;
    }
    return number;
  }

  private static long whole(JsonParser in) {
    return at(in, JsonToken.VALUE_NUMBER_INT).getLongValue();
  }

  private static boolean isText(JsonParser in) {
    return in.currentToken() == JsonToken.VALUE_STRING;
  }

  private static String text(JsonParser in) {
    return at(in, JsonToken.VALUE_STRING).getString();
  }

  private static JsonParser at(JsonParser in, JsonToken token) {
    if (in.currentToken() != token) {
      throw new IllegalArgumentException();
    }
    return in;
  }
}
