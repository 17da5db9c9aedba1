package io.millrace.testkit.internal;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.process.Header;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A deterministic stand-in for a Kafka cluster, with no threads, waits or real clock. One thread
 * owns it and everything opened from it. Each simulated instance calls {@link #connect}.
 *
 * <p>A connection heartbeats by itself, as a real client does, so a jump of the clock drops only
 * members that have crashed, are silent, or hold up a rebalance.
 */
public final class MemoryCluster {
  public static final Duration SESSION_TIMEOUT = Duration.ofSeconds(6);
  public static final Duration REBALANCE_TIMEOUT = Duration.ofMinutes(5);
  public static final Duration TRANSACTION_TIMEOUT = Duration.ofSeconds(30);

  /** A call on a writer. */
  public enum Step {
    BEGIN,
    SEND,
    FLUSH,
    SEND_OFFSETS,
    COMMIT
  }

  /** Whether a step has taken effect. */
  public enum Phase {
    BEFORE,
    AFTER
  }

  /** Runs around each step of each writer. It may throw, crash a connection, or run others. */
  public interface WriterHook {
    void at(MemoryLog connection, String writerId, Step step, Phase phase);
  }

  /** A request for offsets. */
  public enum Request {
    COMMITTED,
    ENDS
  }

  /** Runs before each such request is answered. */
  public interface RequestHook {
    void at(MemoryLog connection, Request request, Collection<Partition> partitions);
  }

  /** The partitions that an open transaction has written to, and those that it has offsets for. */
  public record Pending(List<Partition> written, List<Partition> offsets) {}

  private final InstantSource clock;
  private final Map<String, MemoryTopic> topics = new LinkedHashMap<>();
  private final Map<String, MemoryGroup> groups = new LinkedHashMap<>();
  private final MemoryTransactions transactions = new MemoryTransactions();
  private int topicsCreated;
  private String topicIdPrefix = "topic-";
  private int pollSize = 2000;
  private @Nullable Random pollOrder;
  private WriterHook hook = (connection, writerId, step, phase) -> {};

  RequestHook requestHook = (connection, request, partitions) -> {};

  /** Judges the topics that a connection asks for, as a broker's create-topic policy does. */
  public interface TopicPolicy {
    @Nullable String objection(TopicSpec topic);
  }

  TopicPolicy topicPolicy = topic -> null;

  public MemoryCluster(InstantSource clock) {
    this.clock = clock;
  }

  public MemoryLog connect() {
    return new MemoryLog(this);
  }

  /** Creates a topic with a broker's defaults, which refuse a record over 1 MiB. */
  public void createTopic(String name, int partitions) {
    createTopic(new TopicSpec(name, partitions, Map.of()));
  }

  public void createTopic(TopicSpec spec) {
    if (topics.containsKey(spec.name())) {
      throw LogException.fatal("Topic " + spec.name() + " already exists", null);
    }
    topics.put(spec.name(), new MemoryTopic(spec, topicIdPrefix + ++topicsCreated));
  }

  /** Deletes a topic, and every group's offsets in it. */
  public void deleteTopic(String name) {
    topics.remove(name);
    groups.values().forEach(group -> group.offsets.keySet().removeIf(p -> p.topic().equals(name)));
  }

  public void addPartitions(String topic, int more) {
    topic(topic).addPartitions(more);
  }

  /**
   * Appends a record outside any transaction. The partition may be {@link RecordBuffer#BY_KEY}, and
   * the timestamp {@link RecordBuffer#NOW}. The cluster keeps the arrays.
   */
  public LogRecord produce(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {
    MemoryTopic target = topic(topic);
    return target.append(target.route(partition, key), timestamp, key, value, headers, now());
  }

  /** Leaves a gap before the next record, as markers or compaction would have. */
  public void skipTo(Partition partition, long offset) {
    partition(partition).skipTo(offset);
  }

  /** The committed records from an offset up to the last stable offset, held back or not. */
  public Fetched read(Partition partition, long fromOffset) {
    expire();
    return partition(partition).read(fromOffset, Integer.MAX_VALUE, Long.MAX_VALUE);
  }

  /**
   * Leaves only each key's last stable record, if the topic is compacted. Tombstones go once they
   * are older than its {@code delete.retention.ms}.
   */
  public void compact(String topic) {
    topic(topic).compact(now());
  }

  /** Replaces all of a group's offsets, as an operator's tool would. */
  public void setOffsets(String group, Map<Partition, Committed> offsets) {
    group(group).offsets.clear();
    group(group).offsets.putAll(offsets);
  }

  /** Removes the offsets that have not been committed for this long, as a broker does. */
  public void expireOffsets(String group, Duration retention) {
    group(group)
        .committedMillis
        .forEach(
            (partition, millis) -> {
              if (now() - millis >= retention.toMillis()) {
                group(group).offsets.remove(partition);
              }
            });
  }

  public Pending pending(String writerId) {
    return transactions.pending(writerId);
  }

  /** The most records that a poll returns. */
  public void setPollSize(int records) {
    if (records < 1) {
      throw new IllegalArgumentException("A poll needs room for a record: " + records);
    }
    pollSize = records;
  }

  /** Makes polls take partitions in an order drawn from this source; with null, in turn. */
  public void setPollOrder(@Nullable Random random) {
    pollOrder = random;
  }

  /** While a partition is held back, readers hear of its lag and get none of its records. */
  public void setHeldBack(Partition partition, boolean heldBack) {
    partition(partition).heldBack = heldBack;
  }

  public void setTopicPolicy(TopicPolicy policy) {
    topicPolicy = policy;
  }

  public void setWriterHook(WriterHook hook) {
    this.hook = hook;
  }

  public void setRequestHook(RequestHook hook) {
    requestHook = hook;
  }

  /** The ids of the writers that have a transaction open. */
  public Set<String> openWriters() {
    return new TreeSet<>(transactions.openIds());
  }

  /** The connections of a group's members, by the members' names. */
  public Map<String, MemoryLog> members(String group) {
    return group(group).membersByName();
  }

  /** Whether any group has a member that is yet to get its share. */
  public boolean isRebalancing() {
    expire();
    return groups.values().stream().anyMatch(MemoryGroup::isRebalancing);
  }

  /** Does what a broker's timers would have done by now. */
  void expire() {
    long now = now();
    transactions.expire(now);
    for (MemoryGroup group : groups.values()) {
      group.expire(now);
    }
  }

  long now() {
    return clock.millis();
  }

  Map<String, MemoryTopic> topics() {
    return topics;
  }

  MemoryTopic topic(String name) {
    MemoryTopic topic = topics.get(name);
    if (topic == null) {
      throw LogException.fatal("There is no topic " + name + ": create it first.", null);
    }
    return topic;
  }

  @Nullable MemoryPartition find(Partition partition) {
    MemoryTopic topic = topics.get(partition.topic());
    return topic == null ? null : topic.find(partition.number());
  }

  /** A client cannot tell a missing partition from one that its broker is yet to hear of. */
  MemoryPartition partition(Partition partition) {
    MemoryPartition found = find(partition);
    if (found == null) {
      throw LogException.retriable("There is no partition " + partition, null);
    }
    return found;
  }

  MemoryGroup group(String name) {
    return groups.computeIfAbsent(name, unused -> new MemoryGroup(name, clock));
  }

  MemoryTransactions transactions() {
    return transactions;
  }

  int pollSize() {
    return pollSize;
  }

  @Nullable Random pollOrder() {
    return pollOrder;
  }

  WriterHook hook() {
    return hook;
  }

  /** Gives its topics ids that no other cluster has, as a destination that outlives it needs. */
  public void useUniqueTopicIds() {
    topicIdPrefix = UUID.randomUUID() + "-";
  }
}
