package io.millrace.ops.cli;

import io.millrace.ops.internal.Letter;
import io.millrace.status.BadRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Sends the records of dead letters to where they were read, each once. Records and their entries
 * in the {@link Ledger} commit together, and a run fences any other before it reads the ledger.
 * Letters that come after it was made are left for the next run. One thread owns it.
 */
final class Redrive {
  /** Small, because an open transaction holds up the application that reads these topics. */
  private static final long TRANSACTION_BYTES = 4 << 20;

  private static final int OVERHEAD_BYTES = 100;

  /**
   * What a run would do.
   *
   * @param waiting the records to send, by topic and then by reason
   * @param leftOut the other letters, by why
   */
  record Preview(Map<String, Map<String, Long>> waiting, Map<String, Long> leftOut) {
    long count(BadRecord reason) {
      return waiting.values().stream()
          .mapToLong(byReason -> byReason.getOrDefault(reason.name(), 0L))
          .sum();
    }

    long total() {
      return waiting.values().stream()
          .flatMap(byReason -> byReason.values().stream())
          .mapToLong(Long::longValue)
          .sum();
    }
  }

  private final Cluster cluster;
  private final Set<BadRecord> reasons;
  private final long limit;
  private final Map<TopicPartition, Long> ends;
  private final List<ProducerRecord<byte[], byte[]>> batch = new ArrayList<>();
  private long batchBytes;
  private long sent;
  private long gone;

  Redrive(Cluster cluster, Set<BadRecord> reasons, long limit) {
    this.limit = limit;
    this.cluster = cluster;
    this.reasons = reasons;
    this.ends = cluster.ends(cluster.deadLetters(), IsolationLevel.READ_COMMITTED);
  }

  /** Not with the application's own prefix: its instances fence every stranger that has that. */
  static String transactionalId(String applicationId) {
    return "millrace-redrive/" + applicationId;
  }

  /** Changes nothing. */
  Preview preview() {
    Ledger ledger = Ledger.forReading(cluster);
    Preview preview = new Preview(new TreeMap<>(), new TreeMap<>());
    cluster.read(
        ends,
        record -> {
          Letter letter = Letter.of(record);
          Letter.Origin origin = letter.origin().orElse(null);
          if (origin == null) {
            preview.leftOut().merge("not read from a Kafka topic", 1L, Long::sum);
          } else if (ledger.has(origin)) {
            preview.leftOut().merge("of a record that has been sent, or is now", 1L, Long::sum);
          } else if (!letter.hasReasonIn(reasons)) {
            preview
                .leftOut()
                .merge(letter.reason() + ", which --reason does not name", 1L, Long::sum);
          } else if (ledger.added() >= limit) {
            preview.leftOut().merge("past --limit", 1L, Long::sum);
          } else {
            ledger.add(origin);
            preview
                .waiting()
                .computeIfAbsent(origin.partition().topic(), unused -> new TreeMap<>())
                .merge(letter.reason(), 1L, Long::sum);
          }
        });
    return preview;
  }

  /** Runs it, and calls back after each commit. The producer has the {@link #transactionalId}. */
  void run(Producer<byte[], byte[]> producer, Runnable committed) {
    producer.initTransactions();
    Ledger ledger = Ledger.forWriting(cluster);
    try (Originals originals = new Originals(cluster)) {
      cluster.read(
          ends,
          record -> {
            Letter letter = Letter.of(record);
            letter
                .origin()
                .filter(
                    origin ->
                        letter.hasReasonIn(reasons)
                            && !ledger.has(origin)
                            && ledger.added() < limit)
                .ifPresent(
                    origin ->
                        originals
                            .of(letter, origin)
                            .ifPresentOrElse(
                                original -> add(original, origin, ledger), () -> gone++));
            if (batchBytes >= TRANSACTION_BYTES) {
              commit(producer, ledger, committed);
            }
          });
    }
    if (!batch.isEmpty()) {
      commit(producer, ledger, committed);
    }
  }

  long sent() {
    return sent;
  }

  /** The letters whose topic, or whose original where they only point to it, no longer exists. */
  long gone() {
    return gone;
  }

  private void add(ProducerRecord<byte[], byte[]> record, Letter.Origin origin, Ledger ledger) {
    ledger.add(origin);
    batch.add(record);
    batchBytes += OVERHEAD_BYTES + size(record.key()) + size(record.value());
    record.headers().forEach(header -> batchBytes += header.key().length() + size(header.value()));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  private void commit(Producer<byte[], byte[]> producer, Ledger ledger, Runnable committed) {
    producer.beginTransaction();
    try {
      batch.forEach(producer::send);
      ledger.takeChanges().forEach(producer::send);
      producer.commitTransaction();
    } catch (KafkaException e) {
      abort(producer, e);
      throw e;
    }
    sent += batch.size();
    batch.clear();
    batchBytes = 0;
    committed.run();
  }

  /** Frees readers sooner than the transaction's timeout would. */
  private static void abort(Producer<byte[], byte[]> producer, KafkaException cause) {
    try {
      producer.abortTransaction();
    } catch (KafkaException | IllegalStateException e) {
      cause.addSuppressed(e);
    }
  }

  private static long size(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}
