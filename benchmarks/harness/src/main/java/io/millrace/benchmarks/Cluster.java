package io.millrace.benchmarks;

import static java.util.Objects.requireNonNull;

import io.millrace.benchmarks.workload.Input;
import io.millrace.examples.cli.Clients;
import io.millrace.examples.cli.Feed;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RemoveMembersFromConsumerGroupOptions;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;

/** The broker's topics and offsets. Owned by the harness's main thread. */
final class Cluster implements AutoCloseable {
  private final String bootstrap;
  private final Admin admin;
  private List<Input> loaded = List.of();

  Cluster(String bootstrap) {
    this.bootstrap = bootstrap;
    admin = Clients.admin(bootstrap);
  }

  String bootstrap() {
    return bootstrap;
  }

  /** Leaves these inputs on the broker, and nothing else. */
  void holdOnly(List<Input> inputs) {
    var unwanted = new HashSet<>(topics());
    if (inputs.equals(loaded)) {
      unwanted.removeAll(topicsOf(inputs));
      await(admin.deleteTopics(unwanted).all());
      return;
    }
    await(admin.deleteTopics(unwanted).all());
    // Event times lie years back, and retention goes by them.
    create(topicsOf(inputs), Map.of("retention.ms", "-1"));
    loaded = List.of();
    for (Input input : inputs) {
      System.err.printf(
          Locale.ROOT,
          "  Loading %,d records into %s%n",
          input.records(),
          String.join(" and ", input.topics()));
    }
    try (var feed = new Feed(bootstrap)) {
      inputs.forEach(input -> input.send(feed));
    }
    loaded = inputs;
  }

  /** Creates topics in which the broker stamps each write, commit markers too, with its time. */
  void createStamped(List<String> topics) {
    create(topics, Map.of("message.timestamp.type", "LogAppendTime"));
  }

  /** When the last record or commit marker reached any of these stamped topics. */
  long lastWriteMillis(List<String> topics) {
    return offsets(topics, OffsetSpec.maxTimestamp()).values().stream()
        .mapToLong(ListOffsetsResultInfo::timestamp)
        .max()
        .orElseThrow();
  }

  Set<String> topics() {
    return await(admin.listTopics().names());
  }

  Map<TopicPartition, Long> endOffsets(Collection<String> topics) {
    var ends = new HashMap<TopicPartition, Long>();
    offsets(topics, OffsetSpec.latest())
        .forEach((partition, end) -> ends.put(partition, end.offset()));
    return ends;
  }

  /** Whether a transaction that wrote to one of these topics has yet to end. */
  boolean hasOpenTransaction(Collection<String> topics) {
    Map<TopicPartition, Long> ends = endOffsets(topics);
    var latest = new HashMap<TopicPartition, OffsetSpec>();
    ends.keySet().forEach(partition -> latest.put(partition, OffsetSpec.latest()));
    return await(
            admin.listOffsets(latest, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)).all())
        .entrySet()
        .stream()
        .anyMatch(stable -> stable.getValue().offset() < requireNonNull(ends.get(stable.getKey())));
  }

  /** How many records before these offsets the group has yet to commit. */
  long lag(String group, Map<TopicPartition, Long> ends) {
    Map<TopicPartition, OffsetAndMetadata> committed =
        await(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata());
    long lag = 0;
    for (var end : ends.entrySet()) {
      OffsetAndMetadata position = committed.get(end.getKey());
      lag += end.getValue() - (position == null ? 0 : position.offset());
    }
    return lag;
  }

  /** How many of the group's members have partitions; none in mid-rebalance. */
  long busyMembers(String group) {
    if (await(admin.listGroups().all()).stream()
        .noneMatch(known -> known.groupId().equals(group))) {
      return 0;
    }
    var now = requireNonNull(await(admin.describeConsumerGroups(List.of(group)).all()).get(group));
    return now.groupState() != GroupState.STABLE
        ? 0
        : now.members().stream()
            .filter(member -> !member.assignment().topicPartitions().isEmpty())
            .count();
  }

  /** Ends the sessions of members that have died. */
  void evictMembers(String group) {
    await(
        admin
            .removeMembersFromConsumerGroup(group, new RemoveMembersFromConsumerGroupOptions())
            .all());
  }

  static List<String> topicsOf(List<Input> inputs) {
    return inputs.stream().flatMap(input -> input.topics().stream()).toList();
  }

  private void create(List<String> topics, Map<String, String> settings) {
    await(
        admin
            .createTopics(
                topics.stream()
                    .map(name -> new NewTopic(name, Input.PARTITIONS, (short) 1).configs(settings))
                    .toList())
            .all());
    // The controller answers before the broker has heard of them.
    while (!topics().containsAll(topics)) {
      Thread.onSpinWait();
    }
  }

  private Map<TopicPartition, ListOffsetsResultInfo> offsets(
      Collection<String> topics, OffsetSpec which) {
    var request = new HashMap<TopicPartition, OffsetSpec>();
    await(admin.describeTopics(topics).allTopicNames())
        .forEach(
            (name, topic) ->
                topic
                    .partitions()
                    .forEach(
                        each -> request.put(new TopicPartition(name, each.partition()), which)));
    return await(admin.listOffsets(request).all());
  }

  private static <T> T await(KafkaFuture<T> reply) {
    return reply.toCompletionStage().toCompletableFuture().join();
  }

  @Override
  public void close() {
    admin.close();
  }
}
