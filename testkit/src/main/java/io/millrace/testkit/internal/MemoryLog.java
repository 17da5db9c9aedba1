package io.millrace.testkit.internal;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogAppender;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogReader;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.LogWriter;
import io.millrace.internal.log.Membership;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.Permission;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** One simulated instance's connection to a {@link MemoryCluster}, whose thread owns it. */
public final class MemoryLog implements Log {
  private final MemoryCluster cluster;
  private boolean crashed;
  private boolean silent;
  private long silentSinceMillis;
  private int callsUntilFailure;
  private boolean slowToSync;
  private Set<String> hidden = Set.of();

  MemoryLog(MemoryCluster cluster) {
    this.cluster = cluster;
  }

  /**
   * Cuts the connection for good. Open transactions stay open, members fall silent, closing
   * anything does nothing, and other calls that need the cluster fail as retriable.
   */
  public void crash() {
    setSilent(true);
    crashed = true;
  }

  /** Crashes, and has the group notice at once instead of after the session timeout. */
  public void crashAndExpire() {
    crash();
    silentSinceMillis = cluster.now() - MemoryCluster.SESSION_TIMEOUT.toMillis();
    cluster.expire();
  }

  /** Makes one later call to the cluster fail as retriable: with 1, the next. With 0, none. */
  public void failCall(int nth) {
    callsUntilFailure = nth;
  }

  /**
   * Has its members miss any share that they have not collected when the next rebalance begins, as
   * a real member does whose request for it comes late.
   */
  public void setSlowToSync(boolean slow) {
    slowToSync = slow;
  }

  /** Names the groups and topics that this client may not describe. */
  void hide(Set<String> names) {
    hidden = names;
  }

  private void requireVisible(String name) {
    if (hidden.contains(name)) {
      throw LogException.fatal("Not authorized to describe " + name, null);
    }
  }

  boolean isSlowToSync() {
    return slowToSync;
  }

  public boolean hasCrashed() {
    return crashed;
  }

  /**
   * Stops or resumes all traffic with the group. Reading and writing go on, so a member that is
   * silent for a session timeout becomes a zombie, which learns of it when it resumes.
   */
  public void setSilent(boolean silent) {
    if (!crashed && silent != this.silent) {
      cluster.expire();
      this.silent = silent;
      silentSinceMillis = cluster.now();
    }
  }

  boolean isSilent() {
    return silent;
  }

  long silentMillis(long now) {
    return silent ? now - silentSinceMillis : 0;
  }

  /** Starts every call that would reach a broker. */
  void check() {
    if (crashed) {
      throw LogException.retriable("The connection is cut", null);
    }
    if (callsUntilFailure > 0 && --callsUntilFailure == 0) {
      throw LogException.retriable("The request timed out", null);
    }
    cluster.expire();
  }

  @Override
  public Set<String> topics() {
    check();
    return new TreeSet<>(cluster.topics().keySet());
  }

  @Override
  public Map<String, TopicInfo> describe(Collection<String> topics) {
    check();
    topics.forEach(this::requireVisible);
    Map<String, TopicInfo> found = new TreeMap<>();
    topics.stream()
        .filter(cluster.topics()::containsKey)
        .forEach(name -> found.put(name, cluster.topic(name).info()));
    return found;
  }

  @Override
  public Map<String, String> settings(String topic) {
    check();
    return cluster.topic(topic).settings();
  }

  @Override
  public void create(Collection<TopicSpec> topics) {
    validate(topics);
    topics.stream()
        .filter(spec -> !cluster.topics().containsKey(spec.name()))
        .forEach(cluster::createTopic);
  }

  @Override
  public void validate(Collection<TopicSpec> topics) {
    check();
    for (TopicSpec spec : topics) {
      String why =
          cluster.topics().containsKey(spec.name()) ? null : cluster.topicPolicy.objection(spec);
      if (why != null) {
        throw LogException.topicRefused(spec.name(), why, null);
      }
    }
  }

  @Override
  public Map<Partition, Long> startOffsets(Collection<Partition> partitions) {
    return offsets(partitions, MemoryPartition::start);
  }

  @Override
  public Map<Partition, Long> endOffsets(Collection<Partition> partitions) {
    cluster.requestHook.at(this, MemoryCluster.Request.ENDS, partitions);
    return offsets(partitions, MemoryPartition::end);
  }

  @Override
  public Map<Partition, Long> firstAtOrAfter(Map<Partition, Long> timestampsMillis) {
    check();
    Map<Partition, Long> offsets = new HashMap<>();
    timestampsMillis.forEach(
        (name, millis) -> offsets.put(name, cluster.partition(name).offsetAt(millis)));
    offsets.entrySet().removeAll(endOffsets(offsets.keySet()).entrySet());
    return offsets;
  }

  private Map<Partition, Long> offsets(
      Collection<Partition> partitions, ToLongFunction<MemoryPartition> offset) {
    check();
    Map<Partition, Long> offsets = new HashMap<>();
    partitions.forEach(name -> offsets.put(name, offset.applyAsLong(cluster.partition(name))));
    return offsets;
  }

  @Override
  public Map<Partition, Committed> committed(String group, Collection<Partition> partitions) {
    check();
    cluster.requestHook.at(this, MemoryCluster.Request.COMMITTED, partitions);
    MemoryGroup coordinator = cluster.group(group);
    Map<Partition, Committed> committed = new HashMap<>();
    for (Partition partition : partitions) {
      if (cluster.transactions().holdsOffset(coordinator, partition)) {
        throw LogException.retriable("An open transaction holds the offset of " + partition, null);
      }
      Committed offset = coordinator.offsets.get(partition);
      if (offset != null) {
        committed.put(partition, offset);
      }
    }
    return committed;
  }

  @Override
  public Map<Partition, Committed> lastCommitted(String group) {
    check();
    requireVisible(group);
    Map<Partition, Committed> offsets = new LinkedHashMap<>(cluster.group(group).offsets);
    offsets.keySet().removeIf(partition -> hidden.contains(partition.topic()));
    return offsets;
  }

  @Override
  public void setOffsets(String group, Map<Partition, Long> offsets) {
    if (!groupHasMembers(group)) {
      offsets.forEach(
          (partition, offset) ->
              cluster.group(group).offsets.put(partition, new Committed(offset, "")));
    }
  }

  @Override
  public boolean groupExists(String group) {
    check();
    return cluster.group(group).exists();
  }

  @Override
  public boolean groupHasMembers(String group) {
    check();
    return cluster.group(group).hasMembers();
  }

  @Override
  public void deleteGroup(String group) {
    if (groupHasMembers(group)) {
      throw LogException.fatal("Group " + group + " has members", null);
    }
    cluster.setOffsets(group, Map.of());
  }

  @Override
  public void delete(Collection<String> topics) {
    check();
    topics.forEach(cluster::deleteTopic);
  }

  @Override
  public List<Permission> denied(Collection<Permission> permissions) {
    check();
    return List.of();
  }

  @Override
  public void purge(Map<Partition, Long> before) {
    before.forEach(
        (name, offset) -> {
          MemoryPartition partition = cluster.find(name);
          if (!crashed && partition != null && cluster.topic(name.topic()).allowsPurge()) {
            partition.purge(offset);
          }
        });
  }

  @Override
  public Set<String> openTransactions(String writerIdPrefix) {
    check();
    return cluster.transactions().openIds().stream()
        .filter(id -> id.startsWith(writerIdPrefix))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  @Override
  public void fence(Collection<String> writerIds) {
    check();
    writerIds.forEach(cluster.transactions()::fence);
  }

  @Override
  public void append(Partition partition, byte[] key, byte[] value) {
    check();
    cluster.produce(
        partition.topic(),
        partition.number(),
        RecordBuffer.NOW,
        key.clone(),
        value.clone(),
        List.of());
  }

  @Override
  public void readFrom(Partition partition, long offset, Consumer<LogRecord> action) {
    check();
    cluster.read(partition, offset).records().forEach(action);
  }

  @Override
  public LogReader reader(String name) {
    return new MemoryReader(cluster, this);
  }

  @Override
  public LogAppender appender(String name) {
    check();
    return new MemoryAppender(cluster, this);
  }

  @Override
  public LogWriter writer(String id, int patience) {
    check();
    return new MemoryWriter(cluster, this, id, patience);
  }

  @Override
  public Membership join(
      String group, String anchorTopic, String name, Membership.Listener listener) {
    return new MemoryMembership(this, cluster.group(group), name, listener);
  }

  /** Does nothing: as on a real connection, what was opened from it is closed by its owner. */
  @Override
  public void close() {}
}
