package io.millrace.examples.cli;

import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Plain Kafka clients, for feeding an application and reading its results from outside. */
public final class Clients {
  private Clients() {}

  /** An admin client that gives up on an unreachable broker within 15 seconds. */
  public static Admin admin(String bootstrap) {
    return Admin.create(
        Map.of(
            "bootstrap.servers", bootstrap,
            "request.timeout.ms", 15_000,
            "default.api.timeout.ms", 15_000));
  }

  /** A producer that waits up to {@code linger} to fill large compressed batches. */
  public static KafkaProducer<byte[], byte[]> producer(String bootstrap, Duration linger) {
    return new KafkaProducer<>(
        Map.of(
            "bootstrap.servers",
            bootstrap,
            "linger.ms",
            linger.toMillis(),
            "batch.size",
            256 * 1024,
            // A new topic may turn the first batch away and take the second, after which the
            // first is out of sequence for good.
            "max.in.flight.requests.per.connection",
            1,
            "compression.type",
            "lz4"),
        new ByteArraySerializer(),
        new ByteArraySerializer());
  }

  /** A consumer of what is committed in these topics, from their start. */
  public static KafkaConsumer<byte[], byte[]> reader(String bootstrap, Collection<String> topics) {
    var consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                bootstrap,
                "isolation.level",
                "read_committed",
                "auto.offset.reset",
                "earliest",
                "max.poll.records",
                10_000,
                "receive.buffer.bytes",
                -1),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer());
    consumer.assign(
        topics.stream()
            .flatMap(topic -> consumer.partitionsFor(topic).stream())
            .map(info -> new TopicPartition(info.topic(), info.partition()))
            .toList());
    return consumer;
  }

  /** Whether a reader has read up to all of these offsets. */
  public static boolean hasReached(Consumer<?, ?> reader, Map<TopicPartition, Long> offsets) {
    return offsets.entrySet().stream()
        .allMatch(end -> reader.position(end.getKey()) >= end.getValue());
  }
}
