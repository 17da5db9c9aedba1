package io.millrace.ops.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.status.BadRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;

/**
 * A record of the dead-letter topic.
 *
 * @param about the headers that the engine added, by their names after the prefix
 * @param ownHeaders those that the record was read with
 */
public record Letter(
    ConsumerRecord<byte[], byte[]> record, Map<String, String> about, List<Header> ownHeaders) {
  private static final String PREFIX = "millrace.";

  /** Where a record was read. */
  public record Origin(TopicPartition partition, long offset, long timestamp) {}

  /**
   * The engine's headers come last and begin with the reason, so a record's own cannot pass for
   * them.
   */
  public static Letter of(ConsumerRecord<byte[], byte[]> record) {
    List<Header> headers = List.of(record.headers().toArray());
    int first = headers.stream().map(Header::key).toList().lastIndexOf(PREFIX + "reason");
    if (first < 0) {
      return new Letter(record, Map.of(), headers);
    }
    Map<String, String> about = new LinkedHashMap<>();
    for (Header header : headers.subList(first, headers.size())) {
      if (header.key().startsWith(PREFIX) && header.value() != null) {
        about.put(header.key().substring(PREFIX.length()), new String(header.value(), UTF_8));
      }
    }
    return new Letter(record, about, headers.subList(0, first));
  }

  public String reason() {
    return about.getOrDefault("reason", "(none)");
  }

  public String stage() {
    return about.getOrDefault("operator", "");
  }

  public boolean hasReasonIn(Set<BadRecord> reasons) {
    return reasons.stream().anyMatch(reason -> reason.name().equals(reason()));
  }

  public boolean hasContents() {
    return !"NONE".equals(about.get("contents"));
  }

  /** Whether its key, value and own headers are those of the record as it was read. */
  public boolean holdsOriginal() {
    return "ORIGINAL".equals(about.get("contents"));
  }

  /** Empty for an operator's result, and for a record of a source that is not Kafka. */
  public Optional<Origin> origin() {
    try {
      int partition = Integer.parseInt(about.getOrDefault("partition", "-1"));
      long offset = Long.parseLong(about.getOrDefault("offset", "-1"));
      long timestamp = Long.parseLong(about.getOrDefault("timestamp", "-1"));
      return Optional.ofNullable(about.get("topic"))
          .filter(topic -> partition >= 0 && offset >= 0)
          .map(topic -> new Origin(new TopicPartition(topic, partition), offset, timestamp));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }
}
