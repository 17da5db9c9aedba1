package io.millrace.internal.context;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Outgoing;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.log.RecordCursor;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.wire.Stamp;
import io.millrace.process.Header;
import io.millrace.state.internal.Key;
import io.millrace.status.BadRecord;
import io.millrace.status.BadRecordException;
import io.millrace.status.SafeLog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes bad records to the dead-letter topic, in the same commit as their offsets. A worker owns
 * it.
 */
public final class DeadLetters {
  private static final SafeLog LOG = SafeLog.of(DeadLetters.class);
  private static final long LOG_INTERVAL_MILLIS = 10_000;
  private static final int MAX_DETAIL_CHARS = 1000;
  private static final String CONTENTS = "millrace.contents";

  private record Letter(BadRecord reason, String operator, LogRecord origin) {}

  private final WorkerContext worker;
  private final String topic;
  private final boolean pointersOnly;
  private final Map<BadRecord, Long> quietUntil = new java.util.EnumMap<>(BadRecord.class);
  private long behindQuietUntil = Long.MIN_VALUE;
  private @Nullable Letter last;

  DeadLetters(WorkerContext worker, Deployment deployment) {
    this.worker = worker;
    this.topic = deployment.topics().deadLetters();
    this.pointersOnly = deployment.config().deadLetterPointersOnly();
  }

  /** A record as it was read. The detail must hold nothing of its content. */
  public void add(BadRecord reason, String operator, String detail, LogRecord origin) {
    Letter letter = new Letter(reason, operator, origin);
    // One input may fan out into many bad records, but can be sent again only whole.
    if (!letter.equals(last)) {
      last = letter;
      write(reason, operator, detail, origin, origin.key(), origin.value());
    }
  }

  /** A record inside the topology: as it was read if that is still known, or else as it is now. */
  public void add(
      BadRecord reason,
      String operator,
      String detail,
      Stamp stamp,
      byte @Nullable [] key,
      Supplier<byte @Nullable []> value) {
    LogRecord origin = stamp.origin();
    if (origin != null && origin.value() != null) {
      add(reason, operator, detail, origin);
    } else {
      write(reason, operator, detail, origin, key, value.get());
    }
  }

  /** A record that a stateless stage has turned away. */
  public void add(String operator, Stamp stamp, BadRecordException why) {
    add(BadRecord.FAILED, operator, String.valueOf(why.getMessage()), stamp, null, why::contents);
  }

  /**
   * Takes a failure of user code that has changed no state, so that no replay is needed. It throws
   * unless the failure is the record's, and may be dead-lettered.
   */
  public void addOrThrow(
      String operator,
      Stamp stamp,
      byte @Nullable [] key,
      Supplier<byte @Nullable []> value,
      Throwable cause) {
    boolean allowed =
        cause instanceof BadRecordException || worker.deployment().config().deadLetterFailures();
    if (!allowed || !OperatorFailure.isOfUserCode(cause)) {
      throw OperatorFailure.of(operator, stamp, cause);
    }
    add(BadRecord.FAILED, operator, OperatorFailure.summary(cause), stamp, key, value);
  }

  public void addLate(
      String operator, long watermark, Stamp stamp, Key key, Supplier<byte @Nullable []> value) {
    worker.countLate();
    add(
        BadRecord.LATE,
        operator,
        "its time is " + (watermark - stamp.time()) + " ms behind the watermark",
        stamp,
        key.bytes(),
        value);
  }

  /** Such an update still counts for later events, so it is no dead letter. */
  public void countBehind(String operator, long millis) {
    worker.countLate();
    if (worker.steadyMillis() >= behindQuietUntil) {
      behindQuietUntil = worker.steadyMillis() + LOG_INTERVAL_MILLIS;
      LOG.warn(
          "{} got an update {} ms behind its table's watermark, so events may have been joined without it. Raise the table's delay, or remove its advanceWhenQuiet(). More like it are not logged for {} s",
          operator,
          millis,
          LOG_INTERVAL_MILLIS / 1000);
    }
  }

  public boolean isBlamed(LogRecord origin) {
    return worker.blame().failureOf(origin) != null;
  }

  /** Takes the record if user code has failed on it before. Says whether it did. */
  public boolean takeIfBlamed(RecordCursor record) {
    if (!worker.blame().hasFailedRecords()) {
      return false;
    }
    LogRecord origin = record.record();
    return takeIfBlamed(origin, origin.key(), origin.value());
  }

  /** The same, with the key and value that its dead letter is to hold. */
  public boolean takeIfBlamed(
      @Nullable LogRecord origin, byte @Nullable [] key, byte @Nullable [] value) {
    OperatorFailure failure = worker.blame().failureOf(origin);
    if (failure == null) {
      return false;
    }
    write(
        BadRecord.FAILED,
        failure.operator(),
        OperatorFailure.summary(requireNonNull(failure.getCause())),
        origin,
        key,
        value);
    // The next failure must not replay all this again.
    worker.askForSeal();
    return true;
  }

  private void write(
      BadRecord reason,
      String operator,
      String detail,
      @Nullable LogRecord origin,
      byte @Nullable [] key,
      byte @Nullable [] value) {
    List<Header> pointer = new ArrayList<>();
    pointer.add(Header.of("millrace.reason", reason.name()));
    pointer.add(Header.of("millrace.operator", operator));
    // Not Header.of, which would refuse a text that is cut inside an emoji.
    String brief = detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS));
    pointer.add(new Header("millrace.detail", brief.getBytes(UTF_8)));
    List<Header> all = new ArrayList<>();
    if (origin != null && origin.partition().isSplit()) {
      String[] names = origin.partition().topic().split(":", 2);
      pointer.add(Header.of("millrace.source", names[0]));
      pointer.add(Header.of("millrace.split", names[1]));
      pointer.add(Header.of("millrace.position", String.valueOf(origin.offset())));
    } else if (origin != null) {
      pointer.add(Header.of("millrace.topic", origin.partition().topic()));
      pointer.add(Header.of("millrace.partition", String.valueOf(origin.partition().number())));
      pointer.add(Header.of("millrace.offset", String.valueOf(origin.offset())));
      pointer.add(Header.of("millrace.timestamp", String.valueOf(origin.timestamp())));
      all.addAll(origin.headers());
    }
    // Past an exchange topic, an origin has neither key nor value.
    boolean asRead =
        origin != null && Arrays.equals(key, origin.key()) && Arrays.equals(value, origin.value());
    all.addAll(pointer);
    all.add(Header.of(CONTENTS, asRead && (key != null || value != null) ? "ORIGINAL" : "DERIVED"));
    pointer.add(Header.of(CONTENTS, "NONE"));
    Outgoing.Lane lane = worker.outgoing().lane(new Partition(topic, 0));
    boolean unread = reason == BadRecord.UNDECODABLE && key == null && value == null;
    if (pointersOnly
        || unread
        || RecordBuffer.bytesOf(key, value, all) > worker.deployment().recordLimit(topic).bytes()) {
      lane.add(RecordBuffer.NOW, null, null, pointer);
    } else {
      lane.add(RecordBuffer.NOW, key, value, all);
    }
    worker.counts().deadLetters.merge(reason, 1L, Long::sum);
    if (worker.steadyMillis() >= quietUntil.getOrDefault(reason, Long.MIN_VALUE)) {
      quietUntil.put(reason, worker.steadyMillis() + LOG_INTERVAL_MILLIS);
      LOG.warn(
          "{} sent {} to {} as {}: {}. More like it are not logged for {} s",
          operator,
          origin == null ? "a record" : "offset " + origin.offset() + " of " + origin.partition(),
          topic,
          reason,
          detail,
          LOG_INTERVAL_MILLIS / 1000);
    }
  }
}
