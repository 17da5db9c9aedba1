package io.millrace.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.internal.log.Committed;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The metadata of a task's anchor offset: a fingerprint of each input partition that the task has
 * committed, and of its topic's name and id. It tells a partition whose offset is gone, and a topic
 * that has been replaced, from one that is new. It also names the operators in whose state records
 * wait. Immutable.
 */
public record AnchorNote(String text) {
  private static final String PREFIX = "millrace-1:";
  private static final int FINGERPRINT_CHARS = 8;

  /** In place of a partition's number. */
  private static final int WHOLE_TOPIC = -1;

  private static final int WAITING_RECORDS = -2;

  /** Kafka takes 4,096 characters. Past 500 fingerprints, those that came first are forgotten. */
  private static final int MAX_CHARS = PREFIX.length() + 500 * FINGERPRINT_CHARS;

  /** An offset that a tool has set has no note, and vouches for nothing. */
  public static AnchorNote of(@Nullable Committed anchor) {
    String all = anchor != null && isOurs(anchor) ? anchor.metadata() : PREFIX;
    int end = all.indexOf(CatchUpNote.SEPARATOR);
    return new AnchorNote(end < 0 ? all : all.substring(0, end));
  }

  /** Whether there is an offset, and a task has committed it. */
  public static boolean isOurs(@Nullable Committed anchor) {
    return anchor != null && anchor.metadata().startsWith(PREFIX);
  }

  /** The anchor offset, with as many fingerprints as leave room for the other note. */
  public Committed at(long offset, @Nullable CatchUpNote catchUp) {
    String tail = catchUp == null ? "" : catchUp.encode(offset);
    int room =
        MAX_CHARS
            - Math.floorDiv(tail.length() + FINGERPRINT_CHARS - 1, FINGERPRINT_CHARS)
                * FINGERPRINT_CHARS;
    return new Committed(offset, text.substring(0, Math.min(room, text.length())) + tail);
  }

  public boolean has(String topicId, int partition) {
    String fingerprint = fingerprint(topicId, partition);
    return IntStream.iterate(
            PREFIX.length(), at -> at < text.length(), at -> at + FINGERPRINT_CHARS)
        .anyMatch(at -> text.startsWith(fingerprint, at));
  }

  /** Whether the task has read a topic of this name, but never this one. */
  public boolean hasAnother(String topic, String topicId) {
    return has(topic, WHOLE_TOPIC) && !has(topicId, WHOLE_TOPIC);
  }

  public AnchorNote withTopic(String topic, String topicId) {
    return with(topic, WHOLE_TOPIC).with(topicId, WHOLE_TOPIC);
  }

  /** Whether the operator's state holds records that it has yet to process. */
  public boolean hasWaiting(String operator) {
    return has(operator, WAITING_RECORDS);
  }

  public AnchorNote withWaiting(String operator) {
    return with(operator, WAITING_RECORDS);
  }

  public AnchorNote withoutWaiting(String operator) {
    return hasWaiting(operator)
        ? new AnchorNote(text.replace(fingerprint(operator, WAITING_RECORDS), ""))
        : this;
  }

  public AnchorNote with(String topicId, int partition) {
    if (has(topicId, partition)) {
      return this;
    }
    String longer = PREFIX + fingerprint(topicId, partition) + text.substring(PREFIX.length());
    return new AnchorNote(longer.substring(0, Math.min(MAX_CHARS, longer.length())));
  }

  private static String fingerprint(String topicId, int partition) {
    UUID hash = UUID.nameUUIDFromBytes((topicId + "-" + partition).getBytes(UTF_8));
    byte[] bytes = ByteBuffer.allocate(Long.BYTES).putLong(hash.getMostSignificantBits()).array();
    return Base64.getEncoder().encodeToString(bytes).substring(0, FINGERPRINT_CHARS);
  }
}
