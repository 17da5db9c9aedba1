package io.millrace.ops.cli;

import static java.util.Objects.requireNonNull;

import io.millrace.Maintenance;
import io.millrace.config.Config;
import io.millrace.ops.internal.CommittedRecords;
import io.millrace.ops.internal.Text;
import io.millrace.status.Application;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A connection to the cluster of an application that has started there. One thread owns it. */
final class Cluster implements AutoCloseable {
  static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);
  private static final int CALL_TIMEOUT_MS = (int) CALL_TIMEOUT.toMillis();
  private static final int MAX_REQUEST_BYTES = 17 << 20;

  final Config config;
  final Application application;
  final Admin admin;

  Cluster(Config config) {
    this.config = config;
    // First, because it explains an unreachable broker and bad credentials.
    this.application =
        Maintenance.describe(config)
            .orElseThrow(
                () ->
                    new MillraceException(
                        "The application '"
                            + config.applicationId()
                            + "' has never started on this cluster. Check the application id"));
    this.admin = Admin.create(limited(config.adminSettings(), "default.api.timeout.ms"));
  }

  String id() {
    return config.applicationId();
  }

  /** One for each worker. */
  Collection<MemberDescription> members() {
    return awaitUnless(
            GroupIdNotFoundException.class, admin.describeConsumerGroups(List.of(id())).all())
        .map(groups -> requireNonNull(groups.get(id())).members())
        .orElse(List.of());
  }

  void requireStopped() {
    int workers = members().size();
    if (workers > 0) {
      throw new MillraceException(
          "'%s' is running, with %s. Stop all its instances first; one that crashed counts for some seconds more"
              .formatted(id(), Text.count(workers, "worker")));
    }
  }

  Optional<TopicDescription> topic(String name) {
    return awaitUnless(
            UnknownTopicOrPartitionException.class,
            admin.describeTopics(List.of(name)).allTopicNames())
        .map(topics -> topics.get(name));
  }

  TopicDescription deadLetters() {
    return application.topics().stream()
        .filter(topic -> topic.role() == Application.Role.DEAD_LETTERS)
        .findAny()
        .flatMap(topic -> topic(topic.name()))
        .orElseThrow(
            () ->
                new MillraceException("The dead-letter topic of '" + id() + "' has been deleted"));
  }

  static List<TopicPartition> partitions(TopicDescription topic) {
    return topic.partitions().stream()
        .map(each -> new TopicPartition(topic.name(), each.partition()))
        .toList();
  }

  Map<TopicPartition, Long> offsets(Collection<TopicPartition> partitions, OffsetSpec which) {
    return offsets(partitions, which, IsolationLevel.READ_UNCOMMITTED);
  }

  private Map<TopicPartition, Long> offsets(
      Collection<TopicPartition> partitions, OffsetSpec which, IsolationLevel level) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    await(
            admin
                .listOffsets(
                    partitions.stream().collect(Collectors.toMap(each -> each, each -> which)),
                    new ListOffsetsOptions(level))
                .all())
        .forEach((partition, found) -> offsets.put(partition, found.offset()));
    return offsets;
  }

  /** Where a topic ends: before any open transaction, or truly. */
  Map<TopicPartition, Long> ends(TopicDescription topic, IsolationLevel level) {
    return offsets(partitions(topic), OffsetSpec.latest(), level);
  }

  /** Reads what is committed, in no group. */
  KafkaConsumer<byte[], byte[]> consumer() {
    Map<String, Object> settings = limited(config.consumerSettings(), "default.api.timeout.ms");
    settings.put("max.poll.records", 10_000);
    return CommittedRecords.consumer(settings);
  }

  Producer<byte[], byte[]> producer(String transactionalId) {
    Map<String, Object> settings = limited(config.producerSettings(), "delivery.timeout.ms");
    settings.putIfAbsent("compression.type", "lz4");
    settings.putIfAbsent("batch.size", 256 << 10);
    settings.putIfAbsent("max.block.ms", CALL_TIMEOUT_MS);
    settings.putIfAbsent("retry.backoff.ms", 10);
    settings.putIfAbsent("transaction.timeout.ms", CALL_TIMEOUT_MS);
    settings.put("max.request.size", MAX_REQUEST_BYTES);
    settings.put("transactional.id", transactionalId);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Passes on every committed record before these ends. */
  void read(Map<TopicPartition, Long> ends, Consumer<ConsumerRecord<byte[], byte[]>> action) {
    try (var consumer = consumer()) {
      CommittedRecords.read(consumer, ends, action);
    }
  }

  static <T> T await(KafkaFuture<T> future) {
    return future.toCompletionStage().toCompletableFuture().join();
  }

  static <T> Optional<T> awaitUnless(
      Class<? extends ApiException> expected, KafkaFuture<T> future) {
    try {
      return Optional.ofNullable(await(future));
    } catch (CompletionException e) {
      if (expected.isInstance(e.getCause())) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /** Kafka checks the two timeouts against each other, so a user who sets one decides both. */
  private static Map<String, Object> limited(Map<String, Object> given, String callTimeoutKey) {
    Map<String, Object> settings = new HashMap<>(given);
    if (!given.containsKey(callTimeoutKey) && !given.containsKey("request.timeout.ms")) {
      settings.put(callTimeoutKey, CALL_TIMEOUT_MS);
      settings.put("request.timeout.ms", CALL_TIMEOUT_MS / 2);
    }
    return settings;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
