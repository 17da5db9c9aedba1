package io.millrace.internal.kafka;

import io.millrace.config.Config;
import io.millrace.internal.log.Log;
import io.millrace.status.SafeLog;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes Kafka clients. Each gets our tuning, then the user's settings, then those that the
 * guarantees rest on. Immutable.
 */
final class Clients {

  /** How long a call waits for a cluster that was reachable at start. */
  static final Duration CALL_TIMEOUT = Duration.ofSeconds(30);

  static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

  private static final SafeLog LOG = SafeLog.of(Clients.class);
  private static final int CALL_TIMEOUT_MS = (int) CALL_TIMEOUT.toMillis();
  private static final String TRANSACTION_TIMEOUT = "transaction.timeout.ms";

  /** What brokers allow by default. */
  private static final int LONGEST_TRANSACTION_MS = 900_000;

  private final Config config;
  // Keeps the JMX names of two instances in one JVM apart.
  private final String instance = UUID.randomUUID().toString().substring(0, 8);

  Clients(Config config) {
    this.config = config;
  }

  Admin admin() {
    Map<String, Object> settings = layer("admin", config.adminSettings());
    ClientDefaults.ADMIN.forEach(settings::putIfAbsent);
    limitCalls(settings, "default.api.timeout.ms");
    return Admin.create(settings);
  }

  KafkaReader reader(String name, ReadLimits limits) {
    return reader(layer(name, config.consumerSettings()), limits);
  }

  /** A reader that is closed as soon as it has reached the end. */
  KafkaReader briefReader(String name, ReadLimits limits) {
    Map<String, Object> settings = layer(name, config.consumerSettings());
    ClientDefaults.BRIEF_READER.forEach(settings::putIfAbsent);
    return reader(settings, limits);
  }

  private static KafkaReader reader(Map<String, Object> settings, ReadLimits limits) {
    ClientDefaults.READER.forEach(settings::putIfAbsent);
    settings.put("fetch.max.bytes", limits.fetchBytes());
    return new KafkaReader(
        (pollRecords, meter) -> {
          Map<String, Object> own = new HashMap<>(settings);
          own.put("max.poll.records", pollRecords);
          if (pollRecords < limits.pollRecords()) {
            // It opens before the one that it replaces has closed, and JMX names must differ.
            own.put("client.id", settings.get("client.id") + "-" + pollRecords);
          }
          return consumer(own, meter);
        },
        limits);
  }

  /** A consumer that reads a group's offsets and never joins it. */
  KafkaConsumer<byte[], byte[]> offsetReader(String group) {
    Map<String, Object> settings = layer("offsets", config.consumerSettings());
    ClientDefaults.OFFSET_READER.forEach(settings::putIfAbsent);
    // Several may exist at once, each for a moment.
    settings.put("client.id", settings.get("client.id") + "-" + Thread.currentThread().getId());
    settings.put("group.id", group);
    return consumer(settings);
  }

  KafkaConsumer<byte[], byte[]> member(String group, String name, KafkaMembership membership) {
    Map<String, Object> settings = layer(name + "-group", config.consumerSettings());
    ClientDefaults.MEMBER.forEach(settings::putIfAbsent);
    settings.put("group.id", group);
    // A restarted worker takes its own place, and need not wait for its old session to end.
    settings.put("group.instance.id", name.replace(':', '.'));
    settings.put("partition.assignment.strategy", List.of(TaskAssignor.class));
    settings.put(TaskAssignor.MEMBERSHIP, membership);
    return consumer(settings);
  }

  KafkaProducer<byte[], byte[]> plainProducer() {
    return producer(null, layer("append", config.producerSettings()));
  }

  /** Its transactions may last so many times as long as is configured. */
  KafkaProducer<byte[], byte[]> transactionalProducer(String id, int patience) {
    Map<String, Object> settings = layer(id, config.producerSettings());
    ClientDefaults.PRODUCER.forEach(settings::putIfAbsent);
    long millis = Long.parseLong(String.valueOf(settings.get(TRANSACTION_TIMEOUT)).strip());
    settings.put(
        TRANSACTION_TIMEOUT,
        (int) Math.max(millis, Math.min(patience * millis, LONGEST_TRANSACTION_MS)));
    return producer(id, settings);
  }

  /** A producer without transactions, which sends each record as soon as it can. */
  KafkaProducer<byte[], byte[]> promptProducer(String name) {
    Map<String, Object> settings = layer(name + "-sinks", config.producerSettings());
    ClientDefaults.PROMPT_PRODUCER.forEach(settings::putIfAbsent);
    return producer(null, settings);
  }

  private KafkaProducer<byte[], byte[]> producer(
      @Nullable String id, Map<String, Object> settings) {
    ClientDefaults.PRODUCER.forEach(settings::putIfAbsent);
    limitCalls(settings, "delivery.timeout.ms");
    settings.put("max.request.size", Log.MAX_BATCH_BYTES);
    settings.put("enable.idempotence", true);
    settings.put("acks", "all");
    if (id != null) {
      settings.put("transactional.id", id);
    }
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }

  static void close(Consumer<?, ?> consumer) {
    closeQuietly(
        () ->
            consumer.close(
                CloseOptions.timeout(CLOSE_TIMEOUT)
                    .withGroupMembershipOperation(
                        CloseOptions.GroupMembershipOperation.LEAVE_GROUP)));
  }

  static void closeQuietly(Runnable close) {
    try {
      close.run();
    } catch (KafkaException e) {
      LOG.debug("A Kafka client did not close cleanly", e);
    }
  }

  private Map<String, Object> layer(String name, Map<String, Object> given) {
    Map<String, Object> settings = new HashMap<>(given);
    Object prefix = given.getOrDefault("client.id", config.applicationId());
    settings.put("client.id", prefix + "-" + instance + "-" + name);
    return settings;
  }

  /** Kafka checks the two timeouts against each other, so a user who sets one decides both. */
  private static void limitCalls(Map<String, Object> settings, String callTimeoutKey) {
    if (!settings.containsKey(callTimeoutKey) && !settings.containsKey("request.timeout.ms")) {
      settings.put(callTimeoutKey, CALL_TIMEOUT_MS);
      settings.put("request.timeout.ms", CALL_TIMEOUT_MS / 2);
    }
  }

  private static KafkaConsumer<byte[], byte[]> consumer(Map<String, Object> settings) {
    return consumer(settings, new ByteArrayDeserializer());
  }

  private static KafkaConsumer<byte[], byte[]> consumer(
      Map<String, Object> settings, Deserializer<byte[]> deserializer) {
    settings.put("group.protocol", "classic");
    settings.put("isolation.level", "read_committed");
    settings.put("enable.auto.commit", false);
    settings.put("auto.offset.reset", "none");
    settings.put("allow.auto.create.topics", false);
    return new KafkaConsumer<>(settings, deserializer, deserializer);
  }
}
