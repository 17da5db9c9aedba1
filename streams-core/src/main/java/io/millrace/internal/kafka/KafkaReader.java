package io.millrace.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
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

/** Reads through a consumer that is in no group. One thread owns it. */
final class KafkaReader implements LogReader {
  private final KafkaConsumer<byte[], byte[]> consumer;
  // The values are the caller's own objects, which all of a partition's records share.
  private final Map<TopicPartition, Partition> reading = new LinkedHashMap<>();

  KafkaReader(KafkaConsumer<byte[], byte[]> consumer) {
    this.consumer = consumer;
  }

  @Override
  public void start(Map<Partition, Long> offsets) {
    int before = reading.size();
    offsets.keySet().forEach(partition -> reading.put(Partitions.toKafka(partition), partition));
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
    ConsumerRecords<byte[], byte[]> polled;
    try {
      polled = consumer.poll(wait);
    } catch (KafkaException e) {
      throw Failures.of("read from Kafka", e);
    }
    List<Fetched> fetched = new ArrayList<>();
    for (var next : polled.nextOffsets().entrySet()) {
      Partition partition = requireNonNull(reading.get(next.getKey()));
      fetched.add(convert(partition, polled.records(next.getKey()), next.getValue().offset()));
    }
    return fetched;
  }

  /** Sizes are summed here, since a second pass would miss the processor's cache at each record. */
  private static Fetched convert(
      Partition partition, List<ConsumerRecord<byte[], byte[]>> records, long nextOffset) {
    long bytes = 0;
    List<LogRecord> converted = new ArrayList<>(records.size());
    for (ConsumerRecord<byte[], byte[]> it : records) {
      LogRecord record =
          new LogRecord(partition, it.offset(), it.timestamp(), it.key(), it.value(), headers(it));
      converted.add(record);
      bytes += record.bytes();
    }
    return new Fetched(partition, converted, nextOffset, bytes);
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
