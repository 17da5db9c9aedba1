package io.millrace.ops.cli;

import static java.util.Objects.requireNonNull;

import io.millrace.ops.internal.CommittedRecords;
import io.millrace.ops.internal.Letter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Finds the record that a letter stands for: in the letter, or else in its topic. Letters come
 * nearly in the order of their offsets, so it keeps each partition's last fetch. One thread owns
 * it.
 */
final class Originals implements AutoCloseable {
  private static final long MAX_KEPT_BYTES = 64 << 20;
  private static final int OVERHEAD_BYTES = 200;

  /** Every committed record of a partition from one offset until another. */
  private record Fetch(
      long from, long until, Map<Long, ConsumerRecord<byte[], byte[]>> records, long bytes) {}

  private final Cluster cluster;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Fetch> fetches = new HashMap<>();
  private final Map<String, Map<TopicPartition, Long>> endsByTopic = new HashMap<>();

  Originals(Cluster cluster) {
    this.cluster = cluster;
    this.consumer = cluster.consumer();
  }

  /**
   * The record as it was read, for the partition that it was read from. Empty if either is gone.
   */
  Optional<ProducerRecord<byte[], byte[]>> of(Letter letter, Letter.Origin origin) {
    Long end =
        endsByTopic.computeIfAbsent(origin.partition().topic(), this::ends).get(origin.partition());
    if (end == null) {
      return Optional.empty();
    }
    if (letter.holdsOriginal()) {
      return Optional.of(again(origin, letter.record(), letter.ownHeaders()));
    }
    return Optional.ofNullable(origin.offset() < end ? read(origin) : null)
        // In a topic that was created again, another record has that offset.
        .filter(record -> record.timestamp() == origin.timestamp())
        .map(record -> again(origin, record, record.headers()));
  }

  private Map<TopicPartition, Long> ends(String topic) {
    return cluster
        .topic(topic)
        .map(found -> cluster.ends(found, IsolationLevel.READ_COMMITTED))
        .orElse(Map.of());
  }

  private static ProducerRecord<byte[], byte[]> again(
      Letter.Origin origin, ConsumerRecord<byte[], byte[]> contents, Iterable<Header> headers) {
    return new ProducerRecord<>(
        origin.partition().topic(),
        origin.partition().partition(),
        origin.timestamp() < 0 ? null : origin.timestamp(),
        contents.key(),
        contents.value(),
        headers);
  }

  private @Nullable ConsumerRecord<byte[], byte[]> read(Letter.Origin origin) {
    Fetch fetch = fetches.get(origin.partition());
    if (fetch == null || origin.offset() < fetch.from() || origin.offset() >= fetch.until()) {
      if (fetches.values().stream().mapToLong(Fetch::bytes).sum() > MAX_KEPT_BYTES) {
        fetches.clear();
      }
      fetch = fetch(origin.partition(), origin.offset());
      fetches.put(origin.partition(), fetch);
    }
    return fetch.records().get(origin.offset());
  }

  private Fetch fetch(TopicPartition partition, long offset) {
    consumer.assign(List.of(partition));
    long start = requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
    if (offset < start) {
      return new Fetch(0, start, Map.of(), 0);
    }
    consumer.seek(partition, offset);
    Map<Long, ConsumerRecord<byte[], byte[]>> records = new HashMap<>();
    long bytes = 0;
    for (var record : CommittedRecords.advance(consumer)) {
      records.put(record.offset(), record);
      bytes += OVERHEAD_BYTES + record.serializedKeySize() + record.serializedValueSize();
    }
    return new Fetch(offset, consumer.position(partition), records, bytes);
  }

  @Override
  public void close() {
    consumer.close();
  }
}
