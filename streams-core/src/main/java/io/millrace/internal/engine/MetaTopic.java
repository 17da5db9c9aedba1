package io.millrace.internal.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.wire.Topics;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.status.MillraceException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An application's meta topic: its manifests, and where its sources started. Instances that start
 * together all append, and then all go by the first record of each kind, so they need no lock. A
 * record's key gives its kind and format version, and its value is JSON.
 */
final class MetaTopic {
  private static final String MANIFEST = "manifest-1";
  private static final String START = "start-1";
  private static final Codec<Manifest> MANIFESTS = Codec.json(Manifest.class);
  private static final Codec<Start> STARTS = Codec.json(Start.class);

  /**
   * Where a source started in one topic, by partition. A pattern in place of both names says that
   * it has started.
   */
  record Start(String topic, String topicId, Map<Integer, Long> offsets) {}

  private final Log log;
  private final Topics topics;
  private final Partition partition;
  private final Map<String, Map<Integer, Long>> starts = new HashMap<>();
  private @Nullable Manifest manifest;

  MetaTopic(Log log, Topics topics) {
    this.log = log;
    this.topics = topics;
    this.partition = new Partition(topics.meta(), 0);
  }

  /** The latest, as of the last read. */
  @Nullable Manifest manifest() {
    return manifest;
  }

  /** By topic id, as of the last read. */
  Map<String, Map<Integer, Long>> starts() {
    return Map.copyOf(starts);
  }

  void read() {
    if (log.describe(List.of(topics.meta())).isEmpty()) {
      return;
    }
    for (LogRecord record : log.readAll(partition)) {
      try {
        take(
            record.key() == null ? "" : new String(record.key(), UTF_8),
            Objects.requireNonNullElse(record.value(), new byte[0]));
      } catch (CodecException e) {
        throw new MillraceException(
            "The topic '%s' holds a record, at offset %d, that this release did not write. It belongs to a newer release or to something else: upgrade, or choose another application id"
                .formatted(topics.meta(), record.offset()),
            e);
      }
    }
  }

  void propose(Manifest next) {
    log.create(List.of(topics.metaSpec()));
    log.append(partition, MANIFEST.getBytes(UTF_8), MANIFESTS.encode(next));
    read();
  }

  void propose(Start start) {
    log.append(partition, START.getBytes(UTF_8), STARTS.encode(start));
  }

  private void take(String kind, byte[] value) {
    if (kind.equals(MANIFEST)) {
      Manifest read = MANIFESTS.decode(value);
      if (manifest == null || read.revision() > manifest.revision()) {
        manifest = read;
      }
    } else if (kind.equals(START)) {
      Start start = STARTS.decode(value);
      starts.putIfAbsent(start.topicId(), start.offsets());
    } else {
      throw new CodecException("its kind is unknown");
    }
  }
}
