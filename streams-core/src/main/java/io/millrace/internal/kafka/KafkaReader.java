package io.millrace.internal.kafka;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import io.millrace.process.Header;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;

/** Reads through a consumer that is in no group. One thread owns it. */
final class KafkaReader implements LogReader {
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, Reading> reading = new LinkedHashMap<>();

  /** The caller's own object for a partition, which all its records share, and its position. */
  private static final class Reading {
    final Partition partition;
    long position;

    Reading(Partition partition, long position) {
      this.partition = partition;
      this.position = position;
    }
  }

  KafkaReader(KafkaConsumer<byte[], byte[]> consumer) {
    this.consumer = consumer;
  }

  @Override
  public void start(Map<Partition, Long> offsets) {
    int before = reading.size();
    offsets.forEach(
        (partition, offset) ->
            reading.put(Partitions.toKafka(partition), new Reading(partition, offset)));
    reassignIfChanged(before);
    Map<TopicPartition, Long> positions = Partitions.toKafka(offsets, offset -> offset);
    positions.forEach(consumer::seek);
    consumer.resume(positions.keySet());
  }

  @Override
  public void stop(Collection<Partition> partitions) {
    int before = reading.size();
    partitions.forEach(partition -> reading.remove(Partitions.toKafka(partition)));
    reassignIfChanged(before);
  }

  /** The consumer keeps the positions, pauses and fetched data of the partitions that stay. */
  private void reassignIfChanged(int sizeBefore) {
    if (reading.size() != sizeBefore) {
      consumer.assign(reading.keySet());
    }
  }

  @Override
  public void setPaused(Partition partition, boolean paused) {
    TopicPartition name = Partitions.toKafka(partition);
    if (!reading.containsKey(name)) {
      return;
    }
    if (paused) {
      consumer.pause(List.of(name));
    } else {
      consumer.resume(List.of(name));
    }
  }

  @Override
  public List<Fetched> poll(Duration wait) {
    if (reading.isEmpty()) {
      Failures.sleep(wait);
      return List.of();
    }
    try {
      ConsumerRecords<byte[], byte[]> polled = consumer.poll(wait);
      List<Fetched> fetched = new ArrayList<>();
      reading.forEach(
          (name, from) -> {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(name);
            long next =
                nextOffset(
                    name,
                    records.isEmpty()
                        ? from.position
                        : records.get(records.size() - 1).offset() + 1);
            if (next > from.position) {
              from.position = next;
              fetched.add(convert(from.partition, records, next));
            }
          });
      return fetched;
    } catch (KafkaException e) {
      throw Failures.of("read from Kafka", e);
    }
  }

  /**
   * Asks the consumer, since an interceptor that rebuilds a poll's records drops their next
   * offsets.
   */
  private long nextOffset(TopicPartition name, long afterRecords) {
    try {
      return consumer.position(name, Duration.ZERO);
    } catch (TimeoutException e) {
      // The position is being checked with a new leader. A later poll tells of any markers.
      return afterRecords;
    }
  }

  private static Fetched convert(
      Partition partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
    Fetched batch = new Fetched(partition, records.size(), nextOffset);
    for (ConsumerRecord<byte[], byte[]> it : records) {
      batch.add(it.offset(), it.timestamp(), it.key(), it.value(), headers(it));
    }
    return batch;
  }

  private static List<Header> headers(ConsumerRecord<?, ?> record) {
    var headers = record.headers().toArray();
    if (headers.length == 0) {
      return List.of();
    }
    Header[] converted = new Header[headers.length];
    for (int i = 0; i < headers.length; i++) {
      converted[i] = new Header(headers[i].key(), headers[i].value());
    }
    return List.of(converted);
  }

  /** Answers from what fetches have told. Until one has, the consumer keeps one request going. */
  @Override
  public long lag(Partition partition) {
    TopicPartition name = Partitions.toKafka(partition);
    // Below zero after a jump past the last stable offset that was heard of.
    return reading.containsKey(name) ? Math.max(-1, consumer.currentLag(name).orElse(-1)) : -1;
  }

  @Override
  public void close() {
    Clients.close(consumer);
  }
}
