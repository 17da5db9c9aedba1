package io.millrace.internal.kafka;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.Partition;
import io.millrace.process.Header;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads through a consumer that is in no group, and bounds its polls in bytes. One thread at a time
 * owns it.
 *
 * <p>A consumer bounds only compressed bytes and the number of records in a poll, and that number
 * is fixed when it is made. So {@link PollMeter} cuts off a poll that grows too large, and a
 * consumer with a lower number takes over, as {@link PollSize} says. Its small polls are gathered,
 * so callers still get large batches of small records.
 *
 * <ul>
 *   <li>The positions and pauses here are the truth. A consumer can be replaced, or lose a
 *       partition, between any two of its polls, and nothing is skipped or repeated.
 *   <li>A position is past exactly the records that have been gathered.
 *   <li>Each partition is assigned to the consumer, but for paused ones that {@link PausedFetches}
 *       has named. Losing a partition is the only thing that makes it drop that one's data.
 * </ul>
 */
final class KafkaReader implements LogReader {
  /** Makes a consumer that unpacks at most so many records in a poll, with this deserializer. */
  interface Consumers {
    Consumer<byte[], byte[]> open(int pollRecords, PollMeter meter);
  }

  private static final class Reading {
    /** The caller's own object, which all the partition's records share. */
    final Partition partition;

    final List<List<ConsumerRecord<byte[], byte[]>>> gathered = new ArrayList<>();
    @Nullable TooLarge tooLarge;
    long position;
    long handedOutUpTo;
    long heardEnd = -1;
    boolean paused;
    boolean assigned;

    Reading(Partition partition, long position) {
      this.partition = partition;
      this.position = position;
      this.handedOutUpTo = position;
    }
  }

  /** A record that follows those that have been gathered. */
  private record TooLarge(long offset, long timestamp) {}

  private final Consumers consumers;
  private final ReadLimits limits;
  private final PollMeter meter;
  private final PollSize size;
  private final PausedFetches pausedFetches;
  private final Map<TopicPartition, Reading> reading = new LinkedHashMap<>();
  private Consumer<byte[], byte[]> consumer;
  private int consumerPollRecords;
  private boolean hasAssignment;

  KafkaReader(Consumers consumers, ReadLimits limits) {
    this.consumers = consumers;
    this.limits = limits;
    this.meter = new PollMeter(limits.recordBytes());
    this.size = new PollSize(limits.pollRecords(), limits.pollBytes());
    this.pausedFetches = new PausedFetches(limits);
    this.consumerPollRecords = size.records();
    this.consumer = consumers.open(consumerPollRecords, meter);
  }

  @Override
  public void start(Map<Partition, Long> offsets) {
    List<TopicPartition> started = new ArrayList<>();
    offsets.forEach(
        (partition, offset) -> {
          TopicPartition name = Partitions.toKafka(partition);
          reading.put(name, new Reading(partition, offset));
          pausedFetches.remove(name);
          started.add(name);
        });
    assign(started);
  }

  @Override
  public void stop(Collection<Partition> partitions) {
    List<TopicPartition> names = partitions.stream().map(Partitions::toKafka).toList();
    names.forEach(pausedFetches::remove);
    if (reading.keySet().removeAll(Set.copyOf(names))) {
      tellAssignment();
    }
  }

  @Override
  public void setPaused(Partition partition, boolean paused) {
    TopicPartition name = Partitions.toKafka(partition);
    Reading from = reading.get(name);
    if (from == null || from.paused == paused) {
      return;
    }
    from.paused = paused;
    if (paused) {
      consumer.pause(List.of(name));
      pausedFetches.add(name);
    } else if (from.assigned) {
      consumer.resume(List.of(name));
      pausedFetches.remove(name);
    } else {
      assign(List.of(name));
    }
  }

  @Override
  public List<Fetched> poll(Duration wait) {
    try {
      unassign(pausedFetches.takeExcess(name -> lag(name) > 0));
      if (!hasAssignment) {
        Failures.sleep(wait);
        return List.of();
      }
      gather(wait);
      return handOut();
    } catch (KafkaException e) {
      throw Failures.of("read from Kafka", e);
    }
  }

  /** Polls the consumer for as long as it has more at hand, and the batch is small. */
  private void gather(Duration wait) {
    int records = 0;
    long bytes = 0;
    while (true) {
      int count;
      try {
        count = pollOnce(records == 0 ? wait : Duration.ZERO);
      } catch (RecordDeserializationException e) {
        passTooLarge(e);
        break;
      }
      records += count;
      bytes += meter.bytes();
      if (count < consumerPollRecords
          || records + size.records() > limits.pollRecords()
          || bytes >= limits.readyBytes() / 2) {
        break;
      }
    }
    pausedFetches.polled(bytes);
  }

  /** Gathers one poll's records, and returns their number. */
  private int pollOnce(Duration wait) {
    ConsumerRecords<byte[], byte[]> polled = pollWithinLimit(wait);
    for (TopicPartition name : polled.partitions()) {
      List<ConsumerRecord<byte[], byte[]>> records = polled.records(name);
      Reading from = reading.get(name);
      if (from != null && !records.isEmpty()) {
        from.gathered.add(records);
        from.position = records.get(records.size() - 1).offset() + 1;
      }
    }
    size.polled(polled.count(), meter.bytes());
    return polled.count();
  }

  private ConsumerRecords<byte[], byte[]> pollWithinLimit(Duration wait) {
    while (true) {
      if (consumerPollRecords != size.records()) {
        replaceConsumer();
      }
      meter.startPoll(size.limitBytes());
      try {
        return consumer.poll(wait);
      } catch (PollMeter.Overflow e) {
        size.overflowed(meter.largestBytes());
      } catch (OutOfMemoryError e) {
        // The consumer makes room for a whole record before the meter sees any of it.
        if (consumerPollRecords == 1) {
          throw cannotUnpack(e);
        }
        size.overflowed(Long.MAX_VALUE);
      }
    }
  }

  private void replaceConsumer() {
    // In this order, a failure to open leaves one that can still be told of pauses and stops.
    Consumer<byte[], byte[]> next = consumers.open(size.records(), meter);
    Clients.close(consumer);
    consumer = next;
    consumerPollRecords = size.records();
    // It fetches nothing for those that are paused.
    reading.keySet().forEach(pausedFetches::remove);
    assign(assigned());
  }

  /** A consumer that has failed to unpack a record names the partition in its next failure. */
  private LogException cannotUnpack(OutOfMemoryError cause) {
    try {
      var unused = consumer.poll(Duration.ZERO);
    } catch (KafkaException e) {
      for (Reading from : reading.values()) {
        if (String.valueOf(e.getMessage()).contains(" " + from.partition + ". ")) {
          return LogException.fatal(
              "Could not read %s at offset %d: the heap has no room to unpack the next record. Nothing was skipped; raise -Xmx to go on."
                  .formatted(from.partition, from.position),
              cause);
        }
      }
    }
    throw cause;
  }

  private void passTooLarge(RecordDeserializationException place) {
    Reading from = requireNonNull(reading.get(place.topicPartition()));
    from.tooLarge = new TooLarge(place.offset(), place.timestamp());
    from.position = place.offset() + 1;
    unassign(List.of(place.topicPartition()));
    assign(List.of(place.topicPartition()));
  }

  private List<Fetched> handOut() {
    List<Fetched> fetched = new ArrayList<>();
    reading.forEach(
        (name, from) -> {
          if (!from.paused) {
            passMarkers(name, from);
            if (from.position > from.handedOutUpTo) {
              fetched.add(takeGathered(from));
            }
          }
        });
    return fetched;
  }

  /** Asks the consumer, since an interceptor that rebuilds a poll drops its next offsets. */
  private void passMarkers(TopicPartition name, Reading from) {
    try {
      from.position = consumer.position(name, Duration.ZERO);
    } catch (TimeoutException e) {
      // The position is being checked with a new leader. A later poll tells of any markers.
    }
  }

  private Fetched takeGathered(Reading from) {
    TooLarge tooLarge = from.tooLarge;
    int count = tooLarge == null ? 0 : 1;
    for (var records : from.gathered) {
      count += records.size();
    }
    Fetched batch = new Fetched(from.partition, count, from.position);
    for (var records : from.gathered) {
      for (ConsumerRecord<byte[], byte[]> it : records) {
        batch.add(it.offset(), it.timestamp(), it.key(), it.value(), headers(it));
      }
    }
    if (tooLarge != null) {
      batch.addTooLarge(tooLarge.offset(), tooLarge.timestamp(), limits.recordBytes());
    }
    from.gathered.clear();
    from.tooLarge = null;
    from.handedOutUpTo = from.position;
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

  /** Gives the consumer these partitions, each with its position and its pause. */
  private void assign(List<TopicPartition> names) {
    if (names.isEmpty()) {
      return;
    }
    names.forEach(name -> requireNonNull(reading.get(name)).assigned = true);
    tellAssignment();
    for (TopicPartition name : names) {
      Reading from = requireNonNull(reading.get(name));
      consumer.seek(name, from.position);
      if (from.paused) {
        consumer.pause(List.of(name));
      } else {
        consumer.resume(List.of(name));
      }
    }
  }

  private void unassign(List<TopicPartition> names) {
    if (!names.isEmpty()) {
      names.forEach(name -> requireNonNull(reading.get(name)).assigned = false);
      tellAssignment();
    }
  }

  /** The consumer keeps the positions, pauses and fetched data of the partitions that stay. */
  private void tellAssignment() {
    List<TopicPartition> names = assigned();
    consumer.assign(names);
    hasAssignment = !names.isEmpty();
  }

  private List<TopicPartition> assigned() {
    return reading.entrySet().stream()
        .filter(entry -> entry.getValue().assigned)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Answers from what fetches have told. Until one has, the consumer keeps one request going. */
  @Override
  public long lag(Partition partition) {
    return lag(Partitions.toKafka(partition));
  }

  private long lag(TopicPartition name) {
    Reading from = reading.get(name);
    if (from == null) {
      return -1;
    }
    // Below zero after a jump past the last stable offset that was heard of.
    long lag = from.assigned ? consumer.currentLag(name).orElse(-1) : -1;
    if (lag >= 0) {
      from.heardEnd = from.position + lag;
      return lag;
    }
    return from.heardEnd > from.position ? from.heardEnd - from.position : -1;
  }

  @Override
  public void close() {
    Clients.close(consumer);
  }
}
