package io.millrace.internal.log;

import java.util.Map;

/** The largest record that a topic is sure to take, as {@link RecordBuffer#bytesOf} counts it. */
public record RecordLimit(String topic, int bytes) {
  public static final String SETTING = "max.message.bytes";

  private static final int BATCH_HEADER_BYTES = 256;

  /** Compression adds less than this fraction to data that it cannot shrink. */
  private static final int GROWTH_DIVISOR = 1024;

  /** If the settings may not be read, the broker is left to refuse a record. */
  public static RecordLimit of(String topic, Map<String, String> settings) {
    long batch = Long.parseLong(settings.getOrDefault(SETTING, "" + Log.MAX_BATCH_BYTES));
    return new RecordLimit(
        topic,
        (int) Math.min(Log.MAX_RECORD_BYTES, batch - BATCH_HEADER_BYTES - batch / GROWTH_DIVISOR));
  }

  /** Completes "the limit is ...". */
  @Override
  public String toString() {
    return bytes == Log.MAX_RECORD_BYTES
        ? (bytes >> 20) + " MiB"
        : "%d bytes, until the %s of '%s' is raised".formatted(bytes, SETTING, topic);
  }
}
