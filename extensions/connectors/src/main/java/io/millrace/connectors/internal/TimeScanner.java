package io.millrace.connectors.internal;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/**
 * Reads a date with the year first, and any time and offset after it. A DateTimeFormatter takes
 * longer over one such field than the rest of a row does, and knows only one spelling.
 */
final class TimeScanner {
  private static final int NONE = -1;
  private static final int NANO_DIGITS = 9;

  private final String text;
  private int at;

  TimeScanner(String text) {
    this.text = text;
  }

  /** A LocalDate, a LocalDateTime or an Instant; or null if the text has another form. */
  @Nullable Object moment() {
    int year = number(4, 4);
    char separator = peek();
    if (year == NONE || !(take('-') || take('/') || take('.'))) {
      return null;
    }
    int month = number(1, 2);
    int day = take(separator) ? number(1, 2) : NONE;
    if (month == NONE || day == NONE) {
      return null;
    }
    LocalDate date = LocalDate.of(year, month, day);
    if (ended()) {
      return date;
    }
    take(',');
    LocalTime time = take('T') || take('t') || take(" at ") || spaces() ? time() : null;
    if (time == null) {
      return null;
    } else if (ended()) {
      return date.atTime(time);
    }
    ZoneOffset offset = offset();
    return offset == null ? null : date.atTime(time).toInstant(offset);
  }

  @Nullable LocalTime timeAlone() {
    LocalTime time = time();
    return ended() ? time : null;
  }

  private @Nullable LocalTime time() {
    int hour = number(1, 2);
    int minute = take(':') ? number(2, 2) : NONE;
    boolean hasSeconds = take(':');
    int second = hasSeconds ? number(2, 2) : 0;
    int nanos = hasSeconds && (take('.') || take(',')) ? nanos() : 0;
    if (hour == NONE || minute == NONE || second == NONE || nanos == NONE) {
      return null;
    }
    spaces();
    boolean afternoon = !ended() && (take("PM") || take("p.m."));
    if (afternoon || (!ended() && (take("AM") || take("a.m.")))) {
      ChronoField.CLOCK_HOUR_OF_AMPM.checkValidValue(hour);
      hour = hour % 12 + (afternoon ? 12 : 0);
      spaces();
    }
    return LocalTime.of(hour, minute, second, nanos);
  }

  private int nanos() {
    int start = at;
    int nanos = number(1, NANO_DIGITS);
    for (int digits = at - start; nanos != NONE && digits < NANO_DIGITS; digits++) {
      nanos *= 10;
    }
    return nanos;
  }

  private @Nullable ZoneOffset offset() {
    if ((take('Z') || take('z') || take("UTC") || take("GMT")) && ended()) {
      return ZoneOffset.UTC;
    }
    int sign = take('+') ? 1 : take('-') ? -1 : 0;
    int hours = number(1, 2);
    int minutes = take(':') || !ended() ? number(2, 2) : 0;
    return sign == 0 || hours == NONE || minutes == NONE || !ended()
        ? null
        : ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes);
  }

  private int number(int fewestDigits, int mostDigits) {
    int start = at;
    int number = 0;
    while (at - start < mostDigits && peek() >= '0' && peek() <= '9') {
      number = 10 * number + text.charAt(at++) - '0';
    }
    return at - start < fewestDigits ? NONE : number;
  }

  private boolean spaces() {
    int start = at;
    while (peek() == ' ') {
      at++;
    }
    return at > start;
  }

  private boolean take(char wanted) {
    boolean found = peek() == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private boolean take(String word) {
    boolean found = text.regionMatches(true, at, word, 0, word.length());
    at += found ? word.length() : 0;
    return found;
  }

  private char peek() {
    return ended() ? 0 : text.charAt(at);
  }

  private boolean ended() {
    return at >= text.length();
  }
}
