package io.millrace.connectors.internal;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.ColumnType.Kind;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Reads numbers, with either decimal mark and with thousands grouped, wherever there is only one
 * way to read them.
 *
 * @param mark the decimal mark, or {@link #UNDECLARED}
 * @param doubtsPoint whether 1.234 could be over a thousand, as in a file with semicolons
 */
public record Numbers(char mark, boolean doubtsPoint) {
  public static final char UNDECLARED = 0;
  public static final Numbers STANDARD = new Numbers(UNDECLARED, false);

  /** Exact arithmetic on more digits than this is slow, and nobody means it. */
  static final int MAX_DIGITS = 1000;

  private static final int SAFE_LONG_DIGITS = 18;
  private static final Pattern WITH_POINT = spelled("\\.", ",");
  private static final Pattern WITH_COMMA = spelled(",", "\\.");

  private static Pattern spelled(String mark, String group) {
    String grouped = "[1-9]\\d{0,2}([ '\u2019" + group + "])(?:\\d{2,3}\\1)*\\d{3}";
    return Pattern.compile(
        "[-+]?(?="
            + mark
            + "?\\d)(?:"
            + grouped
            + "|\\d*)(?:"
            + mark
            + "\\d*)?(?:[eE][-+]?\\d{1,4})?");
  }

  long whole(String text) {
    if (text.length() <= SAFE_LONG_DIGITS && digitsAfterPoint(text) == 0) {
      return Long.parseLong(text);
    }
    BigDecimal number = new BigDecimal(plain(text, true));
    if (number.scale() < 0) {
      throw new BadRowException("has an exponent in place of its last digits, so it is not exact");
    }
    return Values.whole(number);
  }

  BigDecimal decimal(String text) {
    return new BigDecimal(plain(text, doubtsPoint));
  }

  Object floating(String text, Kind kind) {
    char last = text.charAt(text.length() - 1);
    Double special =
        last <= '9'
            ? null
            : switch (text.toLowerCase(Locale.ROOT)) {
              case "nan" -> Double.NaN;
              case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
              case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
              default -> null;
            };
    String plain = special != null ? special.toString() : plain(text, doubtsPoint);
    Number number = kind == Kind.FLOAT ? (Number) Float.valueOf(plain) : Double.valueOf(plain);
    if (special == null && Double.isInfinite(number.doubleValue())) {
      throw new BadRowException("is out of range for a " + kind);
    }
    return number;
  }

  /** The number as Java spells it. */
  private String plain(String given, boolean pointMayGroup) {
    if (given.length() > MAX_DIGITS) {
      throw new BadRowException("is a number of more than " + MAX_DIGITS + " characters");
    }
    int decimals = digitsAfterPoint(given);
    boolean trustsPoint = mark == '.' || (mark == UNDECLARED && (!pointMayGroup || decimals != 3));
    if (decimals == 0 || (decimals > 0 && trustsPoint)) {
      return given;
    }
    String text = withUsualSign(given);
    String byPoint =
        mark != ',' && WITH_POINT.matcher(text).matches()
            ? text.replaceAll("[ '\u2019,]", "")
            : null;
    String byComma =
        mark != '.' && WITH_COMMA.matcher(text).matches()
            ? text.replaceAll("[ '\u2019.]", "").replace(',', '.')
            : null;
    if (byPoint != null && byComma != null && !byPoint.equals(byComma)) {
      throw new BadRowException(
          "has a mark that may be decimal or may group thousands: say which with decimalMark");
    } else if (byPoint != null) {
      return byPoint;
    } else if (byComma != null) {
      return byComma;
    }
    throw new BadRowException(
        "is not a number"
            + (mark == UNDECLARED ? "" : " with the decimalMark '" + mark + "'")
            + " (if its text stands for no value, declare that with nullText)");
  }

  /** Also reads full-width characters, and the (5) and 5- of accounts. */
  private static String withUsualSign(String given) {
    char[] chars = given.replace('\u2212', '-').toCharArray();
    for (int i = 0; i < chars.length; i++) {
      if (chars[i] >= '\uff01' && chars[i] <= '\uff5e') {
        chars[i] = (char) (chars[i] - '\uff01' + '!');
      }
    }
    String text = new String(chars);
    int last = text.length() - 1;
    if (text.startsWith("(") && text.endsWith(")")) {
      return "-" + text.substring(1, last);
    }
    return text.endsWith("-") ? "-" + text.substring(0, last) : text;
  }

  /** 0 for digits alone, the decimals of the likes of -12.5, and -1 for anything else. */
  private static int digitsAfterPoint(String text) {
    int first = text.charAt(0) == '-' ? 1 : 0;
    int last = text.length() - 1;
    int point = -1;
    for (int at = first; at <= last; at++) {
      char c = text.charAt(at);
      if (c == '.' && point < 0 && at < last) {
        point = at;
      } else if (c < '0' || c > '9') {
        return -1;
      }
    }
    return first > last ? -1 : point < 0 ? 0 : last - point;
  }
}
