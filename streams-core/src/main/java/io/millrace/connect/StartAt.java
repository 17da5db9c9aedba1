package io.millrace.connect;

import java.time.Instant;
import java.util.Map;

/**
 * Where a source starts in a topic that the application has not read before. It is resolved once,
 * at the first start; after that, committed offsets decide. Partitions added later are read whole.
 */
public sealed interface StartAt {
  /** The oldest record that the topic holds. The default. */
  record Earliest() implements StartAt {}

  /** The end of the topic. */
  record Latest() implements StartAt {}

  /** The first record with a Kafka timestamp at or after this time. */
  record Timestamp(Instant time) implements StartAt {
    /** Keeps the time to what a Kafka timestamp can be. */
    public Timestamp {
      Instant latest = Instant.ofEpochMilli(Long.MAX_VALUE);
      time = time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time.isAfter(latest) ? latest : time;
    }
  }

  /** Offsets by topic and partition. Partitions left out start at their oldest record. */
  record Offsets(Map<String, Map<Integer, Long>> offsets) implements StartAt {}

  /** Another consumer group's offsets. Partitions without one start at their oldest record. */
  record Group(String groupId) implements StartAt {}

  static StartAt earliest() {
    return new Earliest();
  }

  static StartAt latest() {
    return new Latest();
  }

  static StartAt timestamp(Instant time) {
    return new Timestamp(time);
  }

  /** For example {@code StartAt.offsets(Map.of("orders", Map.of(0, 42L, 1, 17L)))}. */
  static StartAt offsets(Map<String, Map<Integer, Long>> offsets) {
    return new Offsets(Map.copyOf(offsets));
  }

  static StartAt group(String groupId) {
    return new Group(groupId);
  }
}
