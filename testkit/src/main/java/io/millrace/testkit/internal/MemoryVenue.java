package io.millrace.testkit.internal;

import io.millrace.config.Config;
import io.millrace.internal.log.Fetched;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicSpec;
import io.millrace.process.Header;
import io.millrace.state.internal.backend.MemoryStorage;
import io.millrace.state.internal.backend.Storage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Topics and local state on the heap. The test's thread owns it. */
public final class MemoryVenue implements Venue {
  private static final int[] POLL_SIZES = {1, 2, 3, 7, 50, 500};

  private final MemoryCluster cluster;
  private final Map<String, MemoryStorage> disks = new HashMap<>();
  private final Map<Log, MemoryCluster.Step> doomed = new HashMap<>();
  private final Map<String, Set<String>> hidden = new HashMap<>();

  /** With a source of randomness, polls vary in size and order. */
  public MemoryVenue(InstantSource clock, @Nullable Random random) {
    cluster = new MemoryCluster(clock);
    cluster.useUniqueTopicIds();
    if (random != null) {
      cluster.setPollSize(POLL_SIZES[random.nextInt(POLL_SIZES.length)]);
      cluster.setPollOrder(random);
    }
    cluster.setWriterHook(
        (connection, writerId, step, phase) -> {
          if (phase == MemoryCluster.Phase.AFTER && doomed.get(connection) == step) {
            connection.crash();
          }
        });
  }

  @Override
  public Log connect(Config config) {
    MemoryLog log = cluster.connect();
    log.hide(hidden.getOrDefault(config.applicationId(), Set.of()));
    return log;
  }

  /** Names the groups and topics that an application may not describe from its next start on. */
  public void hideFrom(String application, Set<String> names) {
    hidden.put(application, names);
  }

  @Override
  public Storage storage(String name, Config config) {
    return disks.computeIfAbsent(name, MemoryStorage::new);
  }

  @Override
  public void createTopic(TopicSpec topic) {
    cluster.createTopic(topic);
  }

  @Override
  public void addPartitions(String topic, int more) {
    cluster.addPartitions(topic, more);
  }

  @Override
  public int partitions(String topic) {
    MemoryTopic found = cluster.topics().get(topic);
    return found == null ? 0 : found.info().partitions();
  }

  @Override
  public void produce(
      String topic,
      int partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {
    cluster.produce(topic, partition, timestamp, key, value, headers);
  }

  @Override
  public Fetched read(Partition partition, long fromOffset) {
    return cluster.read(partition, fromOffset);
  }

  @Override
  public void purge(Partition partition, long beforeOffset) {
    cluster.partition(partition).purge(beforeOffset);
  }

  @Override
  public void compact() {
    cluster.topics().values().forEach(topic -> topic.compactIfDoubled(cluster.now()));
  }

  @Override
  public boolean isStill() {
    return !cluster.isRebalancing();
  }

  @Override
  public Duration patience() {
    return Duration.ZERO;
  }

  @Override
  public void doom(Log connection, Random random) {
    MemoryCluster.Step[] steps = MemoryCluster.Step.values();
    doomed.put(connection, steps[random.nextInt(steps.length)]);
  }

  @Override
  public void cut(Log connection) {
    doomed.remove(connection);
    ((MemoryLog) connection).crashAndExpire();
  }

  @Override
  public void close() {}
}
