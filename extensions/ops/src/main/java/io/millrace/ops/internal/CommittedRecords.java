package io.millrace.ops.internal;

import io.millrace.status.MillraceException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads what is committed in a topic, in no group. */
public final class CommittedRecords {
  private static final Duration POLL_TIMEOUT = Duration.ofSeconds(30);

  private CommittedRecords() {}

  public static KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> given) {
    Map<String, Object> settings = new HashMap<>(given);
    // A seek waits for the fetch in flight.
    settings.put("fetch.max.wait.ms", 20);
    settings.put("isolation.level", "read_committed");
    settings.put("auto.offset.reset", "earliest");
    settings.put("allow.auto.create.topics", false);
    return new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Passes on every record from the consumer's positions up to these ends. */
  public static void read(
      KafkaConsumer<byte[], byte[]> consumer,
      Map<TopicPartition, Long> ends,
      Consumer<ConsumerRecord<byte[], byte[]>> action) {
    consumer.assign(ends.keySet());
    consumer.resume(ends.keySet());
    Map<TopicPartition, Long> left = new HashMap<>(ends);
    while (true) {
      left.entrySet().removeIf(end -> consumer.position(end.getKey()) >= end.getValue());
      if (left.isEmpty()) {
        return;
      }
      consumer.pause(ends.keySet().stream().filter(each -> !left.containsKey(each)).toList());
      for (var record : advance(consumer)) {
        if (record.offset()
            < left.getOrDefault(new TopicPartition(record.topic(), record.partition()), 0L)) {
          action.accept(record);
        }
      }
    }
  }

  /** Polls until a position has moved, perhaps only past markers and aborted records. */
  public static Iterable<ConsumerRecord<byte[], byte[]>> advance(
      KafkaConsumer<byte[], byte[]> consumer) {
    var records = consumer.poll(POLL_TIMEOUT);
    if (records.nextOffsets().isEmpty()) {
      throw new MillraceException(
          "Timed out reading "
              + consumer.assignment()
              + ". Check that the brokers run, and try again");
    }
    return records;
  }
}
