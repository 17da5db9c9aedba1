package io.millrace.internal.output;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.context.Tally;
import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Outgoing;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.plan.EventPaths;
import io.millrace.internal.wire.ChainMark;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.TimeHeader;
import io.millrace.internal.wire.Topics;
import io.millrace.process.Header;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Encodes a stream's records into the next commit. A worker owns it, and its tasks share it. */
public final class KafkaSink<K, V> implements Receiver<K, V> {
  private static final int DEFAULT_MAX_BYTES = 1 << 20;

  /** A batch's header and a record's framing, which count against the topic's limit too. */
  private static final int FRAMING_BYTES = 100;

  /** If the broker stamps a topic's records, its owner wants them to have the time of writing. */
  private record Target(
      String topic,
      Outgoing.Lane lane,
      int maxBytes,
      long maxAgeMillis,
      boolean stampedByBroker,
      boolean needsKeys,
      @Nullable Marker marker) {}

  private final String label;
  private final SinkSpec.Kafka<K, V> sink;
  private final Log log;
  private final WorkerContext worker;
  private final Tally tally;
  private final int stage;
  private final TopicCodec<K> keys;
  private final TopicCodec<V> values;
  private final boolean writesHeaders;
  private final boolean writesEvents;
  private final Map<String, Target> targets = new HashMap<>();
  private final @Nullable Target fixed;

  public KafkaSink(SinkSpec.Kafka<K, V> sink, SinkNode<K, V> node, Log log, WorkerContext worker) {
    this.writesEvents = EventPaths.isKafkaSinkOfEvents(node);
    this.tally = worker.tally(node);
    this.stage = worker.stageOf(node);
    this.label = SinkNode.label(sink);
    this.sink = sink;
    this.log = log;
    this.worker = worker;
    this.keys = new TopicCodec<>(requireNonNull(sink.keyCodec()));
    this.values = new TopicCodec<>(requireNonNull(sink.valueCodec()));
    this.writesHeaders = keys.writesHeaders() || values.writesHeaders();
    this.fixed = sink.topic() == null ? null : look(sink.topic());
  }

  @Override
  public void accept(@Nullable K key, @Nullable V value, Stamp stamp) {
    int outer = worker.activity().enter(stage);
    try {
      Target target =
          fixed != null
              ? fixed
              : targets.computeIfAbsent(sink.topicOf().apply(key, value), this::lookUpChosen);
      List<Header> headers = writesHeaders ? new ArrayList<>(stamp.headers()) : stamp.headers();
      byte[] keyBytes = keys.encode(target.topic(), headers, key);
      byte[] valueBytes = values.encode(target.topic(), headers, value);
      long time = hasNoTime(stamp) ? worker.nowMillis() : stamp.time();
      long timestamp = timestampFor(time, target);
      headers = TimeHeader.set(headers, target.stampedByBroker() ? timestamp : time, timestamp);
      int bytes = RecordBuffer.bytesOf(keyBytes, valueBytes, headers);
      if (bytes > target.maxBytes() || (keyBytes == null && target.needsKeys())) {
        refuse(target, bytes, keyBytes, valueBytes, stamp);
        return;
      }
      if (target.marker() != null && bytes + ChainMark.MAX_BYTES <= target.maxBytes()) {
        headers = target.marker().mark(keyBytes, headers);
      }
      target.lane().add(timestamp, keyBytes, valueBytes, headers);
      worker.counts().recordsOut++;
      tally.in++;
    } catch (Throwable e) {
      worker.deadLetters().stageFailed(label, stamp, e);
    } finally {
      worker.activity().enter(outer);
    }
  }

  /** The broker would fail the whole commit, and not say for which record. */
  private void refuse(
      Target target, int bytes, byte @Nullable [] key, byte @Nullable [] value, Stamp stamp) {
    OperatorFailure.Refused why =
        new OperatorFailure.Refused(
            bytes > target.maxBytes()
                ? "an output of %d bytes is too large for '%s', which takes %d. Raise its max.message.bytes"
                    .formatted(bytes, target.topic(), target.maxBytes())
                : "an output has no key, and '%s' is compacted".formatted(target.topic()));
    if (stamp.partition() != null
        || !worker.deadLetters().takeFailure(label, stamp, key, () -> value, why)) {
      throw why;
    }
  }

  private static boolean hasNoTime(Stamp stamp) {
    return stamp.time() < 0 && stamp.origin() != null && stamp.origin().timestamp() == stamp.time();
  }

  /** The nearest to an event time that the topic takes and keeps, so that times stay in order. */
  private long timestampFor(long time, Target target) {
    long now = worker.nowMillis();
    return Math.max(Math.max(0, now - target.maxAgeMillis()), Math.min(time, now));
  }

  private Target lookUpChosen(@Nullable String topic) {
    if (topic == null || !Topics.isLegal(topic)) {
      throw new OperatorFailure.Refused(
          "the name chosen for the topic is null or is not one that Kafka allows");
    }
    if (log.describe(List.of(topic)).isEmpty() || worker.deployment().topics().isInternal(topic)) {
      throw new OperatorFailure.Refused(
          "the chosen topic '"
              + topic
              + "' does not exist, or is the application's own. Create it, or choose another");
    }
    return look(topic);
  }

  private Target look(String topic) {
    Map<String, String> settings = log.settings(topic);
    long maxBytes =
        Math.min(Log.MAX_RECORD_BYTES, number(settings, "max.message.bytes", DEFAULT_MAX_BYTES))
            - FRAMING_BYTES;
    long retention =
        settings.getOrDefault("cleanup.policy", "").contains("delete")
            ? number(settings, "retention.ms", -1)
            : -1;
    // Retention goes by record timestamps, so an old event time would have new output deleted
    // unread.
    long maxAge =
        Math.min(
                retention < 0 ? Long.MAX_VALUE : retention,
                // The second is its name before Kafka 3.6.
                Math.min(
                    number(settings, "message.timestamp.before.max.ms", Long.MAX_VALUE),
                    number(settings, "message.timestamp.difference.max.ms", Long.MAX_VALUE)))
            / 2;
    return new Target(
        topic,
        worker.forSinks().lane(new Partition(topic, RecordBuffer.BY_KEY)),
        (int) maxBytes,
        maxAge,
        "LogAppendTime".equals(settings.get("message.timestamp.type")),
        settings.getOrDefault("cleanup.policy", "").contains("compact"),
        writesEvents ? new Marker(topic, log, worker) : null);
  }

  private static long number(Map<String, String> settings, String name, long otherwise) {
    String value = settings.get(name);
    return value == null ? otherwise : Long.parseLong(value);
  }
}
