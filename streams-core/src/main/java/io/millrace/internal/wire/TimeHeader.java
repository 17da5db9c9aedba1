package io.millrace.internal.wire;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.millrace.process.Header;
import java.util.ArrayList;
import java.util.List;

/**
 * Carries a record's event time where its Kafka timestamp cannot: {@code <time>@<timestamp>}, in
 * epoch milliseconds. It holds only with that timestamp, since other programs copy headers to
 * records of other times.
 */
public final class TimeHeader {

  public static final long NONE = Long.MIN_VALUE;

  private static final String NAME = "millrace.time";

  private TimeHeader() {}

  /** The headers for a record of this time and timestamp. */
  public static List<Header> set(List<Header> headers, long time, long timestamp) {
    if (headers.isEmpty()) {
      return time == timestamp ? headers : List.of(of(time, timestamp));
    }
    List<Header> changed = new ArrayList<>(headers);
    changed.removeIf(header -> header.name().equals(NAME));
    if (time != timestamp) {
      changed.add(of(time, timestamp));
    }
    return changed;
  }

  private static Header of(long time, long timestamp) {
    return new Header(NAME, (time + "@" + timestamp).getBytes(US_ASCII));
  }

  /** The time that a record carries, or {@link #NONE}. */
  public static long read(List<Header> headers, long timestamp) {
    for (int i = 0; i < headers.size(); i++) {
      Header header = headers.get(i);
      if (header.name().equals(NAME) && header.value() != null) {
        return parse(new String(header.value(), US_ASCII), timestamp);
      }
    }
    return NONE;
  }

  private static long parse(String text, long timestamp) {
    int at = text.indexOf('@');
    try {
      boolean holds = at > 0 && Long.parseLong(text, at + 1, text.length(), 10) == timestamp;
      long time = holds ? Long.parseLong(text, 0, at, 10) : NONE;
      return Math.abs(time) < Watermarks.TIME_LIMIT ? time : NONE;
    } catch (NumberFormatException e) {
      return NONE;
    }
  }
}
