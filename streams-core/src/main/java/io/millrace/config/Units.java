package io.millrace.config;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.config.ConfigException;

/** Reads sizes and durations, which Kafka's {@code ConfigDef} has no types for. */
final class Units {
  private static final Pattern SIZE = Pattern.compile("(\\d{1,18}) ?(?:([kmg])(?:i?b)?)?");
  private static final Pattern TIME = Pattern.compile("(\\d{1,11}) ?(ms|s|m|h|d)");
  private static final Duration MAX_DURATION = Duration.ofDays(3650);

  private Units() {}

  static long bytes(String key, String text) {
    Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      throw new ConfigException(key, text, "expected bytes, or a size such as 64k, 512m or 2g");
    }
    int shift = size.group(2) == null ? 0 : 10 * (1 + "kmg".indexOf(size.group(2)));
    return Math.min(Long.parseLong(size.group(1)), Long.MAX_VALUE >> shift) << shift;
  }

  static Duration duration(String key, String text) {
    Duration duration;
    try {
      Matcher time = TIME.matcher(text);
      duration =
          time.matches()
              ? unit(time.group(2)).multipliedBy(Long.parseLong(time.group(1)))
              : Duration.parse(text);
    } catch (DateTimeParseException e) {
      throw new ConfigException(key, text, "expected a number and a unit, as in 500ms, 30s or 5m");
    }
    if (duration.compareTo(Duration.ofMillis(1)) < 0 || duration.compareTo(MAX_DURATION) > 0) {
      throw new ConfigException(key, text, "must be from 1ms to " + MAX_DURATION.toDays() + "d");
    }
    return duration;
  }

  private static Duration unit(String name) {
    return switch (name) {
      case "ms" -> Duration.ofMillis(1);
      case "s" -> Duration.ofSeconds(1);
      case "m" -> Duration.ofMinutes(1);
      case "h" -> Duration.ofHours(1);
      default -> Duration.ofDays(1);
    };
  }
}
