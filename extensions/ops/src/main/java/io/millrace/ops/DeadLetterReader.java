package io.millrace.ops;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.ops.internal.CommittedRecords;
import io.millrace.ops.internal.Letter;
import io.millrace.ops.internal.ShownLetter;
import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the application's dead-letter topic for the page. Thread-safe.
 *
 * <p>It reads only while someone looks, and goes on from where it was. The end of a long topic is
 * read first, so that the latest letters show while the rest are counted.
 */
final class DeadLetterReader implements AutoCloseable {
  private static final Duration PERIOD = Duration.ofMillis(900);
  private static final Duration CALL_TIMEOUT = Duration.ofSeconds(5);
  private static final long IDLE_NANOS = Duration.ofSeconds(20).toNanos();

  /** The count is published after this many offsets of each partition. */
  private static final int STRETCH = 20_000;

  private static final int TAIL = 10 * DeadLetterCounts.MAX_LATEST;

  /**
   * What {@code /api/dead-letters} gives.
   *
   * @param complete whether the count has reached the end of the topic
   * @param problem why the topic cannot be read now; the rest is then as it last was
   */
  record Tally(
      long total,
      boolean complete,
      List<DeadLetterCounts.OfKind> counts,
      List<ShownLetter> latest,
      @Nullable String problem) {}

  private final Config config;
  private final String topic;
  private final boolean withContents;
  private final OnDemand reading;
  private volatile Tally tally = new Tally(0, false, List.of(), List.of(), null);
  private volatile long askedNanos = System.nanoTime();
  private volatile boolean closed;

  /** Guards the fields below. */
  private final ReentrantLock lock = new ReentrantLock();

  private @Nullable KafkaConsumer<byte[], byte[]> consumer;
  private Map<TopicPartition, Long> starts = Map.of();
  private Map<TopicPartition, Long> next = new HashMap<>();
  private DeadLetterCounts counts;

  DeadLetterReader(Config config, boolean withContents, ThreadFactory threads) {
    this.config = config;
    this.topic = config.applicationId() + "-dead-letters";
    this.withContents = withContents;
    this.counts = new DeadLetterCounts(withContents);
    this.reading = new OnDemand(threads, PERIOD, this::read);
  }

  Tally tally() {
    askedNanos = System.nanoTime();
    reading.refresh();
    return tally;
  }

  private void read() {
    lock.lock();
    try {
      catchUp(open());
    } catch (KafkaException | MillraceException e) {
      publish(false, explain(e));
    } finally {
      lock.unlock();
      releaseIfIdle();
    }
  }

  private void catchUp(KafkaConsumer<byte[], byte[]> reader) {
    List<TopicPartition> partitions =
        reader.partitionsFor(topic, CALL_TIMEOUT).stream()
            .map(each -> new TopicPartition(topic, each.partition()))
            .toList();
    if (partitions.isEmpty()) {
      throw new MillraceException("It does not exist");
    }
    reader.assign(partitions);
    Map<TopicPartition, Long> first = reader.beginningOffsets(partitions, CALL_TIMEOUT);
    Map<TopicPartition, Long> ends = reader.endOffsets(partitions, CALL_TIMEOUT);
    if (!first.equals(starts) || partitions.stream().anyMatch(it -> at(next, it) > at(ends, it))) {
      // Letters that were counted have expired or been deleted.
      starts = first;
      next = new HashMap<>(first);
      counts = new DeadLetterCounts(withContents);
    }
    if (partitions.stream().anyMatch(it -> at(ends, it) - at(next, it) > STRETCH)) {
      read(reader, moved(ends, -TAIL, ends), ends, counts::keepIfLate);
    }
    while (!next.equals(ends) && !isIdle()) {
      publish(tally.complete() && isNear(ends), null);
      Map<TopicPartition, Long> until = moved(next, STRETCH, ends);
      read(reader, next, until, this::count);
      next.putAll(until);
    }
    publish(next.equals(ends), null);
  }

  /** Notes each letter's place, so that a reading that fails half way counts none twice. */
  private void count(Letter letter) {
    counts.count(letter);
    next.put(new TopicPartition(topic, letter.record().partition()), letter.record().offset() + 1);
  }

  private boolean isNear(Map<TopicPartition, Long> ends) {
    return !next.equals(starts) && moved(next, STRETCH, ends).equals(ends);
  }

  /** The offsets after a move, kept between what has been counted and the ends. */
  private Map<TopicPartition, Long> moved(
      Map<TopicPartition, Long> from, int by, Map<TopicPartition, Long> ends) {
    return ends.keySet().stream()
        .collect(
            Collectors.toMap(
                it -> it, it -> Math.max(at(next, it), Math.min(at(from, it) + by, at(ends, it)))));
  }

  private static long at(Map<TopicPartition, Long> offsets, TopicPartition partition) {
    return requireNonNull(offsets.get(partition));
  }

  private static void read(
      KafkaConsumer<byte[], byte[]> reader,
      Map<TopicPartition, Long> from,
      Map<TopicPartition, Long> until,
      Consumer<Letter> action) {
    from.forEach(reader::seek);
    CommittedRecords.read(reader, until, record -> action.accept(Letter.of(record)));
  }

  private void publish(boolean complete, @Nullable String problem) {
    List<DeadLetterCounts.OfKind> kinds = counts.kinds();
    long total = kinds.stream().mapToLong(DeadLetterCounts.OfKind::letters).sum();
    tally = new Tally(total, complete, kinds, counts.latestFirst(), problem);
  }

  private String explain(RuntimeException failure) {
    String why =
        failure instanceof AuthorizationException
            ? "This client lacks READ on it"
            : failure instanceof TimeoutException
                ? "The brokers do not answer"
                : SafeLog.clean(String.valueOf(failure.getMessage()));
    return "The topic '" + topic + "' cannot be read. " + why;
  }

  private KafkaConsumer<byte[], byte[]> open() {
    if (consumer == null) {
      Map<String, Object> settings = new HashMap<>(config.consumerSettings());
      settings.remove("interceptor.classes");
      settings.computeIfPresent("client.id", (key, id) -> id + "-status-page");
      // This shares the application's heap: one small fetch, and one letter unpacked at a time.
      settings.put("fetch.max.bytes", 1 << 20);
      settings.put("max.poll.records", 1);
      consumer = CommittedRecords.consumer(settings);
    }
    return consumer;
  }

  private boolean isIdle() {
    return closed || System.nanoTime() - askedNanos > IDLE_NANOS;
  }

  /** Closes the consumer if nobody has looked for a while. A reading under way does that itself. */
  void releaseIfIdle() {
    if (isIdle() && lock.tryLock()) {
      // An interrupted consumer would throw as it closes.
      boolean interrupted = Thread.interrupted();
      try {
        KafkaConsumer<byte[], byte[]> open = consumer;
        consumer = null;
        if (open != null) {
          open.close(CloseOptions.timeout(Duration.ZERO));
        }
      } finally {
        lock.unlock();
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  @Override
  public void close() {
    closed = true;
    reading.close();
    releaseIfIdle();
  }
}
