package io.millrace.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.config.Config;
import io.millrace.internal.kafka.KafkaLog;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.RecordLimit;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.internal.plan.MemoryShares;
import io.millrace.internal.wire.Topics;
import io.millrace.internal.worker.Worker;
import io.millrace.process.Header;
import io.millrace.state.internal.backend.RocksStorage;
import io.millrace.state.internal.backend.Storage;
import io.millrace.status.MillraceException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Topics on a real cluster, and local state in RocksDB in a temporary folder. It removes what it
 * made, and touches nothing that was there before. The test's thread owns it.
 */
public final class KafkaVenue implements Venue {
  private static final Duration PATIENCE = Duration.ofMillis(2);
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final Config config;
  private final Log log;
  private final Set<String> foreignTopics;
  private final Admin admin;
  private final LogReader outputs;
  private final Path folder;
  private final Map<String, Integer> ownTopics = new HashMap<>();
  private final List<WatchedReader> readers = new ArrayList<>();
  private final List<Future<?>> sending = new ArrayList<>();
  private KafkaProducer<byte[], byte[]> producer;
  private Map<Partition, Long> lastEnds = Map.of();
  private long lastNewsNanos;

  public KafkaVenue(Config config) {
    this.config = config;
    try {
      log = KafkaLog.connect(config);
      foreignTopics = log.topics();
      folder = Files.createTempDirectory("millrace-test-");
    } catch (IOException | LogException e) {
      throw Worker.explain(e);
    }
    admin = Admin.create(config.adminSettings());
    outputs = log.reader("test-outputs");
    producer = newProducer();
  }

  /** The same connection as in production, but for the watch on its readers. */
  @Override
  public Log connect(Config config) {
    flush();
    lastNewsNanos = System.nanoTime();
    Log real = KafkaLog.connect(config);
    return (Log)
        Proxy.newProxyInstance(
            Log.class.getClassLoader(),
            new Class<?>[] {Log.class},
            (proxy, method, arguments) -> {
              try {
                Object result = method.invoke(real, arguments);
                return result instanceof LogReader reader ? watch(reader) : result;
              } catch (InvocationTargetException e) {
                throw requireNonNull(e.getCause());
              }
            });
  }

  @Override
  public Storage storage(String name, Config config) {
    return new RocksStorage(
        folder.resolve(name),
        new MemoryShares(config.memoryBudgetBytes(), config.workers()).nativeBytes());
  }

  @Override
  public void createTopic(TopicSpec topic) {
    ownTopics.put(topic.name(), topic.partitions());
    Map<String, String> settings = new HashMap<>(topic.settings());
    settings.putIfAbsent(RecordLimit.SETTING, String.valueOf(Log.MAX_BATCH_BYTES));
    log.create(List.of(new TopicSpec(topic.name(), topic.partitions(), settings)));
  }

  @Override
  public void addPartitions(String topic, int more) {
    int count = partitions(topic) + more;
    flush();
    await(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(count))).all());
    awaitBrokers(() -> describedPartitions(topic) == count);
    ownTopics.put(topic, count);
    // The old one would not hear of the new partitions for minutes.
    producer.close();
    producer = newProducer();
  }

  @Override
  public int partitions(String topic) {
    if (foreignTopics.contains(topic)) {
      throw new IllegalStateException(
          "The topic '%s' is on %s already. A test uses only topics that it creates, and deletes them: use a cluster without it"
              .formatted(topic, config.bootstrapServers()));
    }
    Integer known = ownTopics.get(topic);
    return known != null ? known : describedPartitions(topic);
  }

  @Override
  public void produce(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {
    RecordHeaders converted = new RecordHeaders();
    headers.forEach(header -> converted.add(header.name(), header.value()));
    Integer number = partition == RecordBuffer.BY_KEY ? null : partition;
    sending.add(
        producer.send(new ProducerRecord<>(topic, number, timestamp, key, value, converted)));
  }

  @Override
  public Fetched read(Partition partition, long fromOffset) {
    flush();
    long end = requireNonNull(log.endOffsets(List.of(partition)).get(partition));
    List<LogRecord> records = new ArrayList<>();
    long position = fromOffset;
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    outputs.start(Map.of(partition, fromOffset));
    while (position < end) {
      for (Fetched batch : outputs.poll(PATIENCE)) {
        records.addAll(batch.records());
        position = batch.nextOffset();
      }
      checkDeadline(deadline, "to give the rest of " + partition);
    }
    outputs.stop(List.of(partition));
    return new Fetched(partition, records, position);
  }

  @Override
  public boolean isStill() {
    flush();
    var positions = readers.stream().flatMap(WatchedReader::positions).toList();
    Map<Partition, Long> ends =
        log.endOffsets(positions.stream().map(Map.Entry::getKey).distinct().toList());
    boolean still =
        positions.stream().allMatch(at -> at.getValue() >= requireNonNull(ends.get(at.getKey())))
            && groupIsStable();
    if (still || !ends.equals(lastEnds)) {
      lastNewsNanos = System.nanoTime();
    }
    lastEnds = ends;
    checkDeadline(lastNewsNanos + TIMEOUT.toNanos(), "to deliver records and settle the group");
    return still;
  }

  @Override
  public Duration patience() {
    return PATIENCE;
  }

  @Override
  public void doom(Log connection, Random random) {}

  @Override
  public void cut(Log connection) {}

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    try (log;
        admin;
        outputs) {
      Utils.delete(folder.toFile());
      Topics names = new Topics(config.applicationId());
      List<String> made =
          log.topics().stream()
              .filter(topic -> ownTopics.containsKey(topic) || names.isInternal(topic))
              .filter(topic -> !foreignTopics.contains(topic))
              .toList();
      await(admin.deleteTopics(made).all());
      // The next test may make them again at once.
      awaitBrokers(() -> Collections.disjoint(log.topics(), made));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private LogReader watch(LogReader reader) {
    WatchedReader watched = new WatchedReader(reader);
    readers.add(watched);
    return watched;
  }

  private KafkaProducer<byte[], byte[]> newProducer() {
    Map<String, Object> settings = new HashMap<>(config.producerSettings());
    settings.put("max.request.size", Log.MAX_RECORD_BYTES);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  private void flush() {
    producer.flush();
    List<Future<?>> sent = List.copyOf(sending);
    sending.clear();
    sent.forEach(KafkaVenue::await);
  }

  private int describedPartitions(String topic) {
    TopicInfo info = log.describe(List.of(topic)).get(topic);
    return info == null ? 0 : info.partitions();
  }

  private boolean groupIsStable() {
    String group = config.applicationId();
    try {
      var groups = await(admin.describeConsumerGroups(List.of(group)).all());
      return requireNonNull(groups.get(group)).groupState() == GroupState.STABLE;
    } catch (MillraceException e) {
      if (e.getCause() instanceof GroupIdNotFoundException) {
        return false;
      }
      throw e;
    }
  }

  /** Each look is a call to the cluster, which paces the loop. */
  private void awaitBrokers(BooleanSupplier haveHeard) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!haveHeard.getAsBoolean()) {
      checkDeadline(deadline, "to change a topic");
    }
  }

  private void checkDeadline(long deadlineNanos, String what) {
    if (System.nanoTime() - deadlineNanos > 0) {
      throw new MillraceException(
          "Waited %d s for %s %s".formatted(TIMEOUT.toSeconds(), config.bootstrapServers(), what));
    }
  }

  private static <T> T await(Future<T> call) {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw new MillraceException("The cluster refused the test: " + e.getCause(), e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MillraceException("Interrupted while waiting for the cluster", e);
    }
  }
}
