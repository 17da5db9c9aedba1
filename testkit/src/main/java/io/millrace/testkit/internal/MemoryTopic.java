package io.millrace.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.log.TopicSpec;
import io.millrace.process.Header;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** A topic's partitions, and a broker's checks on what is written. The cluster's thread owns it. */
final class MemoryTopic {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "cleanup.policy", "delete",
          "retention.ms", "604800000",
          "retention.bytes", "-1",
          "delete.retention.ms", "86400000",
          "max.message.bytes", "1048588",
          "message.timestamp.type", "CreateTime",
          "message.timestamp.after.max.ms", "3600000");

  private final String name;
  private final String id;
  private final Map<String, String> settings = new TreeMap<>(DEFAULTS);
  private final List<MemoryPartition> partitions = new ArrayList<>();
  private final long maxRecordBytes;
  private final long maxMillisAhead;
  private final boolean compacted;
  private final boolean stampsOnAppend;
  private int keylessRecords;
  private long sizeAfterCompaction;

  MemoryTopic(TopicSpec spec, String id) {
    this.name = spec.name();
    this.id = id;
    try {
      Topic.validate(name);
    } catch (InvalidTopicException e) {
      throw LogException.fatal("Could not create topic " + name + ": " + e.getMessage(), e);
    }
    settings.putAll(spec.settings());
    maxRecordBytes = Math.min(Log.MAX_RECORD_BYTES, Long.parseLong(setting("max.message.bytes")));
    maxMillisAhead = Long.parseLong(setting("message.timestamp.after.max.ms"));
    compacted = setting("cleanup.policy").contains("compact");
    stampsOnAppend = setting("message.timestamp.type").equals("LogAppendTime");
    addPartitions(spec.partitions());
  }

  TopicInfo info() {
    return new TopicInfo(name, id, partitions.size());
  }

  Map<String, String> settings() {
    return Collections.unmodifiableMap(settings);
  }

  boolean allowsPurge() {
    return setting("cleanup.policy").contains("delete");
  }

  void addPartitions(int more) {
    if (more < 1) {
      throw LogException.fatal("Topic " + name + " needs at least one partition: " + more, null);
    }
    for (int i = 0; i < more; i++) {
      partitions.add(new MemoryPartition(new Partition(name, partitions.size())));
    }
  }

  @Nullable MemoryPartition find(int number) {
    return number >= 0 && number < partitions.size() ? partitions.get(number) : null;
  }

  /** The numbered partition, or the default partitioner's choice. */
  MemoryPartition route(int number, byte @Nullable [] key) {
    if (number == RecordBuffer.BY_KEY) {
      int hash = key == null ? keylessRecords++ : Utils.murmur2(key);
      return partitions.get(Utils.toPositive(hash) % partitions.size());
    }
    MemoryPartition partition = find(number);
    if (partition == null) {
      throw LogException.retriable("There is no partition " + new Partition(name, number), null);
    }
    return partition;
  }

  /** Judges a record's size uncompressed, which is stricter than a broker. */
  LogRecord append(
      MemoryPartition partition,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers,
      long now) {
    int bytes = RecordBuffer.bytesOf(key, value, headers);
    if (bytes > maxRecordBytes) {
      throw LogException.fatal(
          "A record of %d bytes is too large for topic %s, which takes %d (max.message.bytes)."
              .formatted(bytes, name, maxRecordBytes),
          null);
    }
    long time = timestamp == RecordBuffer.NOW || stampsOnAppend ? now : timestamp;
    if (timestamp < RecordBuffer.NOW || time - now > maxMillisAhead) {
      throw LogException.fatal(
          "Topic %s refuses the timestamp %d, which is negative or over %d ms ahead of the clock."
              .formatted(name, timestamp, maxMillisAhead),
          null);
    }
    if (compacted && key == null) {
      throw LogException.fatal("Compacted topic " + name + " takes no record without a key.", null);
    }
    return partition.append(time, key, value, headers);
  }

  void compact(long now) {
    if (compacted) {
      long tombstonesBefore = now - Long.parseLong(setting("delete.retention.ms"));
      partitions.forEach(partition -> partition.compact(tombstonesBefore));
    }
  }

  /** Costs a constant time for each record, however often it is called. */
  void compactIfDoubled(long now) {
    if (size() > 2 * sizeAfterCompaction) {
      compact(now);
      sizeAfterCompaction = size();
    }
  }

  private long size() {
    return partitions.stream().mapToLong(MemoryPartition::size).sum();
  }

  private String setting(String key) {
    return requireNonNull(settings.get(key));
  }
}
