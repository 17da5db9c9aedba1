package io.millrace.testkit;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.LogRecord;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A record of the dead-letter topic.
 *
 * @param operator the stage that turned it away
 * @param topic where it was read; null, with -1 for partition and offset, for an operator's result.
 *     For a connector it is {@code name:split}, with partition -1 and the line or row as offset.
 * @param headers its own, and then those that say why it is here
 */
@SuppressWarnings("ArrayRecordComponent")
public record DeadLetter(
    BadRecord reason,
    String operator,
    String detail,
    @Nullable String topic,
    int partition,
    long offset,
    byte @Nullable [] key,
    byte @Nullable [] value,
    List<Header> headers) {

  static DeadLetter of(LogRecord record) {
    Map<String, String> about = new HashMap<>();
    record.headers().forEach(header -> about.put(header.name(), String.valueOf(header.text())));
    return new DeadLetter(
        BadRecord.valueOf(requireNonNull(about.get("millrace.reason"))),
        requireNonNull(about.get("millrace.operator")),
        requireNonNull(about.get("millrace.detail")),
        about.containsKey("millrace.split")
            ? about.get("millrace.source") + ":" + about.get("millrace.split")
            : about.get("millrace.topic"),
        Integer.parseInt(about.getOrDefault("millrace.partition", "-1")),
        Long.parseLong(
            about.getOrDefault("millrace.offset", about.getOrDefault("millrace.position", "-1"))),
        record.key(),
        record.value(),
        record.headers());
  }

  /** The key, decoded. */
  public <K> @Nullable K key(Codec<K> codec) {
    return key == null ? null : codec.decode(key);
  }

  /** The value, decoded. */
  public <V> @Nullable V value(Codec<V> codec) {
    return value == null ? null : codec.decode(value);
  }

  @Override
  public String toString() {
    String origin =
        topic == null
            ? "a result"
            : "offset " + offset + " of " + topic + (partition < 0 ? "" : "-" + partition);
    return reason + " at " + operator + ", " + origin + ": " + detail;
  }
}
