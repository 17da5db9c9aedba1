package io.millrace.ops.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.ops.internal.Letter;
import io.millrace.status.Application;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;

/**
 * Which input records have been sent again. One thread owns it.
 *
 * <p>It is kept in a compacted topic, because a group's offsets expire within days and dead letters
 * do not. It goes by where a record was first read, because one record can leave several letters. A
 * key names a block of one partition's offsets, and its value has a bit for each. Keys hold the
 * dead-letter topic's id, so nothing carries over a reset.
 */
final class Ledger {
  private static final String FORMAT = "redriven-1 ";
  private static final int BLOCK_OFFSETS = 1024;
  private static final String POLICY = "cleanup.policy";

  private final String topic;
  private final String keyPrefix;
  private final Map<String, BitSet> blocks = new HashMap<>();
  private final Map<String, BitSet> changed = new HashMap<>();
  private long added;

  private Ledger(Cluster cluster, Map<TopicPartition, Long> ends) {
    this.topic = topic(cluster);
    this.keyPrefix = FORMAT + cluster.deadLetters().topicId() + " ";
    cluster.read(ends, this::take);
  }

  /** As far as it is committed. It is empty before the first redrive. */
  static Ledger forReading(Cluster cluster) {
    return new Ledger(cluster, committedEnds(cluster));
  }

  /** To its true end, in a topic that is created if need be. Other writers must be fenced first. */
  static Ledger forWriting(Cluster cluster) {
    prepare(cluster);
    // News of a topic reaches brokers one by one.
    long deadline = System.nanoTime() + Cluster.CALL_TIMEOUT.toNanos();
    while (System.nanoTime() - deadline < 0) {
      Optional<TopicDescription> found = cluster.topic(topic(cluster));
      if (found.isPresent()) {
        return new Ledger(cluster, cluster.ends(found.get(), IsolationLevel.READ_UNCOMMITTED));
      }
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    throw new MillraceException(
        "The topic '" + topic(cluster) + "' was created but is not served. Try again");
  }

  private static Map<TopicPartition, Long> committedEnds(Cluster cluster) {
    return cluster
        .topic(topic(cluster))
        .map(found -> cluster.ends(found, IsolationLevel.READ_COMMITTED))
        .orElse(Map.of());
  }

  static String topic(Cluster cluster) {
    return cluster.id() + "-redriven";
  }

  /** An empty topic of that name may be someone else's. */
  static boolean existsAndIsOurs(Cluster cluster) {
    Set<Boolean> ours = new HashSet<>();
    cluster.read(committedEnds(cluster), record -> ours.add(key(record).startsWith(FORMAT)));
    return ours.equals(Set.of(true));
  }

  /** Creates the topic if need be, and checks that it forgets nothing. */
  private static void prepare(Cluster cluster) {
    String topic = topic(cluster);
    if (cluster.topic(topic).isPresent()) {
      var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
      var policy =
          requireNonNull(
                  Cluster.await(cluster.admin.describeConfigs(List.of(resource)).all())
                      .get(resource))
              .get(POLICY);
      if (!"compact".equals(policy.value())) {
        throw new MillraceException(
            "The topic '%s' would forget what has been redriven. Set its %s to compact"
                .formatted(topic, POLICY));
      }
    } else if (cluster.config.createTopics()) {
      Map<String, String> settings =
          new HashMap<>(cluster.config.topicSettings(Application.Role.CHANGELOG));
      settings.values().removeIf(String::isEmpty);
      settings.put(POLICY, "compact");
      var replicas = cluster.config.replicationFactor().stream().mapToObj(count -> (short) count);
      var wanted = new NewTopic(topic, Optional.of(1), replicas.findAny()).configs(settings);
      var unused =
          Cluster.awaitUnless(
              TopicExistsException.class, cluster.admin.createTopics(List.of(wanted)).all());
    } else {
      throw new MillraceException(
          "The topic '%s' does not exist, and create.topics is false. Create it with 1 partition and %s=compact"
              .formatted(topic, POLICY));
    }
  }

  boolean has(Letter.Origin origin) {
    BitSet block = blocks.get(key(origin));
    return block != null && block.get(bit(origin));
  }

  void add(Letter.Origin origin) {
    String key = key(origin);
    BitSet block = blocks.computeIfAbsent(key, unused -> new BitSet());
    block.set(bit(origin));
    changed.put(key, block);
    added++;
  }

  /** How many records have been added since it was read. */
  long added() {
    return added;
  }

  /** What has been added since the last call, for the transaction that sends those records. */
  List<ProducerRecord<byte[], byte[]>> takeChanges() {
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
    changed.forEach(
        (key, block) ->
            records.add(new ProducerRecord<>(topic, 0, key.getBytes(UTF_8), block.toByteArray())));
    changed.clear();
    return records;
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    String key = key(record);
    if (!key.startsWith(FORMAT) || record.value() == null) {
      throw new MillraceException(
          "The topic '%s', where redrives are noted, holds a record of something else at offset %d"
              .formatted(topic, record.offset()));
    }
    blocks.put(key, BitSet.valueOf(record.value()));
  }

  private static String key(ConsumerRecord<byte[], byte[]> record) {
    return record.key() == null ? "" : new String(record.key(), UTF_8);
  }

  private String key(Letter.Origin origin) {
    return keyPrefix + origin.partition() + " " + origin.offset() / BLOCK_OFFSETS;
  }

  private static int bit(Letter.Origin origin) {
    return (int) (origin.offset() % BLOCK_OFFSETS);
  }
}
