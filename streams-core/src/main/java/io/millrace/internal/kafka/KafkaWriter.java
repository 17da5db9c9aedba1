package io.millrace.internal.kafka;

import static io.millrace.internal.kafka.Failures.await;
import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.process.Header;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/**
 * Writes through a transactional producer, from one thread at a time.
 *
 * <p>Records are sent without callbacks. Any record that fails poisons the transaction, so its
 * failure comes out of the commit at the latest.
 */
final class KafkaWriter implements LogWriter {
  private static final Duration NEW_TOPIC_GRACE = Duration.ofSeconds(1);
  private static final int DEFAULT_TOPIC_LIMIT_BYTES = 1 << 20;
  private static final int BATCH_OVERHEAD_BYTES = 128;

  private final KafkaLog log;
  private final String id;
  private final KafkaProducer<byte[], byte[]> producer;
  private final Set<String> knownTopics = new HashSet<>();

  /** The last buffer of this transaction for each topic and partition, or {@code BY_KEY}. */
  private final Map<Partition, Sending> sent = new LinkedHashMap<>();

  private KafkaWriter(KafkaLog log, String id, KafkaProducer<byte[], byte[]> producer) {
    this.log = log;
    this.id = id;
    this.producer = producer;
  }

  static KafkaWriter open(KafkaLog log, String id, KafkaProducer<byte[], byte[]> producer) {
    try {
      producer.initTransactions();
      return new KafkaWriter(log, id, producer);
    } catch (KafkaException e) {
      Clients.closeQuietly(() -> producer.close(Duration.ZERO));
      LogException failure = Failures.of("start transactions as " + id, e);
      throw failure.isRetriable()
          ? LogException.retriable(
              failure.getMessage()
                  + " If this lasts, check that the cluster has as many brokers as its"
                  + " transaction.state.log.replication.factor, which is 3 by default.",
              e)
          : failure;
    }
  }

  @Override
  public void begin() {
    sent.clear();
    step("begin", producer::beginTransaction);
  }

  @Override
  public void send(RecordBuffer records) {
    if (records.size() > 0) {
      requireTopic(records.topic());
      Sending sending =
          sent.computeIfAbsent(new Partition(records.topic(), records.partition()), Sending::new);
      step("write", () -> records.forEach(sending));
    }
  }

  /** The producer would wait long for a missing topic, and then report only a timeout. */
  private void requireTopic(String topic) {
    if (knownTopics.add(topic)
        && !KafkaLog.eventually(NEW_TOPIC_GRACE, () -> !log.describe(List.of(topic)).isEmpty())) {
      throw LogException.fatal("Cannot write to topic " + topic + ": create it first.", null);
    }
  }

  @Override
  public Map<Partition, Long> flush() {
    Map<Partition, Long> ends = new HashMap<>();
    step(
        "write",
        () -> {
          producer.flush();
          sent.forEach(
              (partition, sending) -> {
                RecordMetadata last = await(requireNonNull(sending.last));
                if (partition.number() != RecordBuffer.BY_KEY) {
                  ends.put(partition, endAfter(last));
                }
              });
        });
    return ends;
  }

  private static long endAfter(RecordMetadata record) {
    if (!record.hasOffset()) {
      throw LogException.retriable("A resent write to " + record.topic() + " has no offset", null);
    }
    return record.offset() + 1;
  }

  @Override
  public void sendOffsets(Map<Partition, Committed> offsets, Membership.Ticket ticket) {
    // In either case Kafka would skip its check of the generation.
    if (offsets.isEmpty()) {
      throw new IllegalArgumentException("A ticket can only be checked along with an offset");
    }
    if (!(ticket instanceof KafkaMembership.Generation generation)) {
      throw LogException.retriable("Writer " + id + " is not in its group", null);
    }
    var converted =
        Partitions.toKafka(offsets, it -> new OffsetAndMetadata(it.offset(), it.metadata()));
    step("add offsets to", () -> producer.sendOffsetsToTransaction(converted, generation.group()));
  }

  @Override
  public void commit() {
    step("commit", producer::commitTransaction);
  }

  /** A closing producer aborts its open transaction, for as long as the timeout allows. */
  @Override
  public void close() {
    Clients.closeQuietly(() -> producer.close(Clients.CLOSE_TIMEOUT));
  }

  private void step(String verb, Runnable call) {
    try {
      call.run();
    } catch (KafkaException | IllegalArgumentException | IllegalStateException e) {
      if (Failures.isCausedBy(e, RecordTooLargeException.class)
          || Failures.isCausedBy(e, RecordBatchTooLargeException.class)) {
        throw tooLarge(e);
      }
      Set<String> topics = new TreeSet<>();
      sent.keySet().forEach(partition -> topics.add(partition.topic()));
      throw Failures.of(verb + " a transaction of " + id + " on topics " + topics, e);
    }
  }

  /** The broker does not say which record it refused, and the refusal fails the others too. */
  private LogException tooLarge(RuntimeException cause) {
    Map<String, Integer> largest = new TreeMap<>();
    sent.values().forEach(it -> largest.merge(it.topic, it.largestBytes, Math::max));
    Map<String, Integer> suspects = new TreeMap<>(largest);
    suspects.entrySet().removeIf(it -> it.getValue() + BATCH_OVERHEAD_BYTES < limit(it.getKey()));
    return LogException.fatal(
        (suspects.isEmpty() ? largest : suspects)
            .entrySet().stream()
                .map(it -> it.getValue() + " bytes is too large for topic " + it.getKey())
                .collect(
                    Collectors.joining(
                        ", or one of ",
                        "A record of ",
                        ". Raise the topic's max.message.bytes, or write smaller records.")),
        cause);
  }

  private int limit(String topic) {
    String limit = log.settings(topic).get("max.message.bytes");
    return limit == null ? DEFAULT_TOPIC_LIMIT_BYTES : Integer.parseInt(limit);
  }

  /** Sends the records for one destination, and remembers the last. */
  private final class Sending implements RecordBuffer.Visitor {
    private final String topic;
    private final @Nullable Integer partition;
    private @Nullable Future<RecordMetadata> last;
    private int largestBytes;

    Sending(Partition destination) {
      topic = destination.topic();
      partition = destination.number() == RecordBuffer.BY_KEY ? null : destination.number();
    }

    @Override
    public void visit(
        long timestamp, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
      largestBytes = Math.max(largestBytes, RecordBuffer.bytesOf(key, value, headers));
      if (largestBytes > Log.MAX_RECORD_BYTES) {
        throw LogException.fatal(
            "A record of %d bytes is too large for topic %s: no record may exceed %d bytes."
                .formatted(largestBytes, topic, Log.MAX_RECORD_BYTES),
            null);
      }
      Future<RecordMetadata> stored =
          producer.send(recordOf(topic, partition, timestamp, key, value, headers));
      // A send that timed out returns a failed future, and each later one would wait as long.
      if (stored.isDone()) {
        await(stored);
      }
      last = stored;
    }
  }

  static ProducerRecord<byte[], byte[]> recordOf(
      String topic,
      @Nullable Integer partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {
    Long time = timestamp == RecordBuffer.NOW ? null : timestamp;
    return new ProducerRecord<>(topic, partition, time, key, value, convert(headers));
  }

  private static @Nullable RecordHeaders convert(List<Header> headers) {
    if (headers.isEmpty()) {
      return null;
    }
    RecordHeaders converted = new RecordHeaders();
    headers.forEach(header -> converted.add(header.name(), header.value()));
    return converted;
  }
}
