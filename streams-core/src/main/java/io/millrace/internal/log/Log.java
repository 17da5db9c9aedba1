package io.millrace.internal.log;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One instance's connection to the cluster. Thread-safe. Every wait is bounded, and every failure
 * here and in what it opens is a {@link LogException}.
 */
public interface Log extends AutoCloseable {
  /**
   * The largest record, in bytes, that a writer takes. A topic may have a lower {@link
   * RecordLimit}.
   */
  int MAX_RECORD_BYTES = 16 << 20;

  /** The largest record, with room for a batch's header and for data that lz4 cannot shrink. */
  int MAX_BATCH_BYTES = MAX_RECORD_BYTES + (64 << 10);

  /** The names of all topics but the cluster's own. */
  Set<String> topics();

  /** Describes those of the topics that exist. */
  Map<String, TopicInfo> describe(Collection<String> topics);

  /** A topic's effective settings; empty if this client may not read them. */
  Map<String, String> settings(String topic);

  /** Creates those that do not exist, and returns once all can be described, read and written. */
  void create(Collection<TopicSpec> topics);

  /** Fails as {@link #create} would, and creates nothing. */
  void validate(Collection<TopicSpec> topics);

  /** The first offset that each partition still holds. */
  Map<Partition, Long> startOffsets(Collection<Partition> partitions);

  /** Each partition's true end, open transactions included: not its last stable offset. */
  Map<Partition, Long> endOffsets(Collection<Partition> partitions);

  /** The first offset with a timestamp at or after the given one, or else the partition's end. */
  default Map<Partition, Long> offsetsAt(Collection<Partition> partitions, long timestampMillis) {
    // The ends come first, or a record written between the two calls would be skipped.
    Map<Partition, Long> offsets = new HashMap<>(endOffsets(partitions));
    Map<Partition, Long> timestamps = new HashMap<>();
    partitions.forEach(partition -> timestamps.put(partition, timestampMillis));
    offsets.putAll(firstAtOrAfter(timestamps));
    return offsets;
  }

  /** The first offset at or after each partition's own timestamp, for those that have one. */
  Map<Partition, Long> firstAtOrAfter(Map<Partition, Long> timestampsMillis);

  /**
   * The group's offsets, for those partitions that have one. While an open transaction holds an
   * offset for one of them this waits, and then fails as retriable.
   */
  Map<Partition, Committed> committed(String group, Collection<Partition> partitions);

  /**
   * All of a group's offsets as they were last committed, whatever an open transaction holds.
   * Topics that this client may not describe are left out.
   */
  Map<Partition, Committed> lastCommitted(String group);

  /** Sets offsets without a note, as a tool does. It does nothing if the group has members. */
  void setOffsets(String group, Map<Partition, Long> offsets);

  /** Whether the group has members or offsets. */
  boolean groupExists(String group);

  /** Whether the group has members. One that has crashed counts until its session ends. */
  boolean groupHasMembers(String group);

  /** Deletes a group without members, and its offsets, if it exists. */
  void deleteGroup(String group);

  /** Deletes those of the topics that exist, and returns once they are gone. */
  void delete(Collection<String> topics);

  /** Those of the permissions that this client is known to lack. Asking changes nothing. */
  List<Permission> denied(Collection<Permission> permissions);

  /** Starts to delete records before the offsets. Does not wait, and does not fail. */
  void purge(Map<Partition, Long> before);

  /** The ids with this prefix of writers that have a transaction open. */
  Set<String> openTransactions(String writerIdPrefix);

  /** Aborts these writers' open transactions, and makes their later calls fail. */
  void fence(Collection<String> writerIds);

  /** Appends one record outside any transaction, and waits until it is stored. */
  void append(Partition partition, byte[] key, byte[] value);

  /**
   * Passes on each record from an offset on that is now in a partition that only {@link #append}
   * writes to. It holds no more than a poll at a time.
   */
  void readFrom(Partition partition, long offset, Consumer<LogRecord> action);

  /** All such records at once, for a partition that is known to be small. */
  default List<LogRecord> readAll(Partition partition) {
    List<LogRecord> records = new ArrayList<>();
    readFrom(partition, 0, records::add);
    return records;
  }

  /** Opens a reader. The name is for the broker's logs and metrics. */
  LogReader reader(String name);

  /** Opens an appender. The name is for the broker's logs and metrics. */
  LogAppender appender(String name);

  /** Opens a writer, which fences any earlier one of that id and settles its open transaction. */
  default LogWriter writer(String id) {
    return writer(id, 1);
  }

  /** The same, with transactions that may last so many times as long as is configured. */
  LogWriter writer(String id, int patience);

  /**
   * Joins a group whose tasks are the partitions of the anchor topic. Joining starts at a poll. A
   * member takes the place of an earlier one of its name at once, and claims what that one held.
   */
  Membership join(String group, String anchorTopic, String name, Membership.Listener listener);

  @Override
  void close();
}
