package io.millrace.connectors.internal;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnType;
import io.millrace.connectors.row.ColumnType.Kind;
import io.millrace.state.CodecException;
import io.millrace.state.EpochTime;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How text spells numbers and times, where the text alone cannot tell.
 *
 * @param isJson whether a number is a time even if no unit has been declared
 */
public record Spelling(Numbers numbers, Times times, boolean isJson) {
  public static final Spelling STANDARD = new Spelling(Numbers.STANDARD, Times.STANDARD);

  public Spelling(Numbers numbers, Times times) {
    this(numbers, times, false);
  }

  /** The time that a number stands for. */
  Instant instant(Number number) {
    if (!isJson || times.epochUnit() != null) {
      return times.sinceEpoch(Values.whole(number));
    }
    try {
      return number instanceof Integer || number instanceof Long
          ? EpochTime.of(number.longValue())
          : EpochTime.of(Values.exact(number));
    } catch (CodecException e) {
      throw new BadRowException(
          "is no time, since " + e.getMessage() + ". Give its unit with epochTimes");
    }
  }

  /** The value that text spells. Blank text is null for any type but a string or bytes. */
  public @Nullable Object parse(String padded, ColumnType type) {
    if (type.kind() == Kind.STRING) {
      return padded;
    }
    String text = strip(padded);
    if (text.isEmpty() && type.kind() != Kind.BYTES) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> truth(text);
      case INT -> Values.narrow(numbers.whole(text));
      case LONG -> numbers.whole(text);
      case FLOAT, DOUBLE -> numbers.floating(text, type.kind());
      case DECIMAL -> Values.fit(numbers.decimal(text), type);
      case DATE, DATE_TIME, INSTANT -> times.convert(times.moment(text), type.kind());
      case TIME -> Times.timeOfDay(text);
      case BYTES -> base64(text);
      case STRING, LIST, STRUCT -> throw new BadRowException("is text, not a " + type.kind());
    };
  }

  /** The standard spelling of a value. */
  public static String print(Object value) {
    if (value instanceof String text) {
      return text;
    } else if (value instanceof BigDecimal decimal) {
      return decimal.toPlainString();
    } else if (value instanceof LocalDateTime time) {
      // With seconds, which toString() drops when they are zero and other readers need.
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time);
    } else if (value instanceof LocalTime time) {
      return DateTimeFormatter.ISO_LOCAL_TIME.format(time);
    }
    return value instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : value.toString();
  }

  /** Spreadsheets and web pages also pad with no-break spaces, which strip() keeps. */
  private static String strip(String text) {
    return text.replace('\u00a0', ' ').replace('\u202f', ' ').strip();
  }

  private static boolean truth(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "y", "1" -> true;
      case "false", "f", "no", "n", "0" -> false;
      default -> throw new BadRowException("is not true or false");
    };
  }

  private static byte[] base64(String text) {
    try {
      // An apostrophe is what kept a leading plus from being a formula.
      return Base64.getDecoder().decode(text.startsWith("'") ? text.substring(1) : text);
    } catch (IllegalArgumentException e) {
      throw new BadRowException("is not Base64");
    }
  }
}
