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
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes bad records to the dead-letter topic, in the same commit as their offsets. A worker owns
 * it.
 */
public final class DeadLetters {
  private static final SafeLog LOG = SafeLog.of(DeadLetters.class);
  private static final long LOG_INTERVAL_MILLIS = 10_000;
  private static final int MAX_DETAIL_CHARS = 1000;
  private static final int MAX_KEY_BYTES = 64 << 10;
  private static final String CONTENTS = "millrace.contents";

  /** What a dead letter would hold of something, which is encoded only for that. */
  public interface Contents {
    byte @Nullable [] key();

    byte @Nullable [] value();
  }

  private record Letter(BadRecord reason, String operator, LogRecord origin) {}

  private final WorkerContext worker;
  private final String topic;
  private final Blame blame;
  private final boolean pointersOnly;
  private final boolean takesFailures;
  private final Map<BadRecord, Long> quietUntil = new java.util.EnumMap<>(BadRecord.class);
  private long behindQuietUntil = Long.MIN_VALUE;
  private @Nullable Letter last;
  private @Nullable Contents result;
  private BiPredicate<BadRecord, @Nullable LogRecord> wanted = (reason, origin) -> true;

  DeadLetters(WorkerContext worker, Deployment deployment) {
    this.worker = worker;
    this.blame = worker.blame();
    this.takesFailures = deployment.config().deadLetterFailures();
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
      write(reason, operator, detail, origin, key, encoded(value));
    }
  }

  /** Null if it cannot be encoded, which may be the very failure that the dead letter is for. */
  public static byte @Nullable [] encoded(Supplier<byte @Nullable []> encoder) {
    try {
      return encoder.get();
    } catch (RuntimeException e) {
      if (!OperatorFailure.isOfUserCode(e)) {
        throw e;
      }
      return null;
    }
  }

  /** A record that a stateless stage has turned away. */
  public void add(String operator, Stamp stamp, BadRecordException why) {
    add(BadRecord.FAILED, operator, String.valueOf(why.getMessage()), stamp, null, why::contents);
  }

  /**
   * Takes a failure of user code that has changed no state, so that no replay is needed. Says
   * whether that is allowed, and the failure the record's.
   */
  public boolean takeFailure(
      String operator,
      Stamp stamp,
      byte @Nullable [] key,
      Supplier<byte @Nullable []> value,
      Throwable cause) {
    boolean taken =
        (takesFailures || cause instanceof BadRecordException)
            && OperatorFailure.isOfUserCode(cause);
    if (taken) {
      add(BadRecord.FAILED, operator, OperatorFailure.summary(cause), stamp, key, value);
    }
    return taken;
  }

  /**
   * Takes what a stateless stage has thrown, or throws. An input record is left out by a replay, so
   * that nothing of it remains. A result of many records is part of the state, and would come
   * again.
   */
  public void stageFailed(String operator, Stamp stamp, Throwable cause) {
    Contents failed = result;
    if (failed == null
        || stamp.partition() != null
        || !OperatorFailure.isOfUserCode(cause)
        || !takeFailure(operator, stamp, failed.key(), failed::value, cause)) {
      throw OperatorFailure.of(operator, stamp, cause);
    }
  }

  /** Sets the result that is on its way through the stateless stages. Returns the one before. */
  public @Nullable Contents setResult(@Nullable Contents next) {
    Contents before = result;
    result = next;
    return before;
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

  /** Takes the record if it is skipped, or user code has failed on it before. Says if it did. */
  public boolean takeIfBlamed(String reader, RecordCursor record) {
    if (!blame.namesRecords() || !blame.names(record.partition(), record.offset())) {
      return false;
    }
    LogRecord origin = record.isTooLarge() ? record.place() : record.record();
    return takeIfBlamed(reader, origin, origin.key(), origin.value());
  }

  /** The same, with the key and value that its dead letter is to hold. */
  public boolean takeIfBlamed(
      String reader, @Nullable LogRecord origin, byte @Nullable [] key, byte @Nullable [] value) {
    if (origin == null || !blame.names(origin.partition(), origin.offset())) {
      return false;
    }
    OperatorFailure failure = blame.failureOf(origin.partition(), origin.offset());
    if (failure == null) {
      addSkipped(reader, origin, key, value);
    } else {
      String detail = OperatorFailure.summary(requireNonNull(failure.getCause()));
      write(BadRecord.FAILED, failure.operator(), detail, origin, key, value);
      blame.passed(failure);
      // The next failure must not replay all this again.
      worker.askForSeal();
    }
    return true;
  }

  /**
   * The same for a piece of an operator's work, which may also be for a key that is full.
   *
   * @param values each gets a dead letter, and without any the work itself does
   * @param adds whether it may make its key's state larger
   */
  public boolean takeIfBlamed(
      OperatorFailure.Work work, Stamp stamp, Supplier<Stream<byte[]>> values, boolean adds) {
    LogRecord origin = stamp.origin();
    OperatorFailure failed = origin == null ? blame.failureOf(work) : null;
    OperatorFailure why =
        failed != null || !adds ? failed : blame.whyFull(work, origin, worker.nowMillis());
    if (why != null) {
      String detail = OperatorFailure.summary(requireNonNull(why.getCause()));
      byte[] key = work.key().bytes();
      Iterator<byte[]> left = values.get().iterator();
      do {
        byte[] value = left.hasNext() ? left.next() : null;
        add(BadRecord.FAILED, why.operator(), detail, stamp, key, () -> value);
      } while (left.hasNext());
    }
    if (failed != null) {
      blame.passed(failed);
      // Later work of that key and time, such as a window's next update, may succeed.
      worker.counts().afterCommit.add(() -> blame.forget(work));
      worker.askForSeal();
    }
    return why != null;
  }

  public void addSkipped(
      String reader, LogRecord origin, byte @Nullable [] key, byte @Nullable [] value) {
    write(BadRecord.SKIPPED, reader, "a skip names it", origin, key, value);
  }

  /** For a reader that meets its records again and again, and is asked about each skipped one. */
  public void keepOnlySkipped(Predicate<LogRecord> isNews) {
    wanted = (reason, origin) -> reason == BadRecord.SKIPPED && isNews.test(requireNonNull(origin));
  }

  private void write(
      BadRecord reason,
      String operator,
      String detail,
      @Nullable LogRecord origin,
      byte @Nullable [] key,
      byte @Nullable [] value) {
    if (!wanted.test(reason, origin)) {
      return;
    }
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
    Outgoing.Lane lane = worker.outgoing().lane(new Partition(topic, 0));
    boolean unread =
        (reason == BadRecord.UNDECODABLE || reason == BadRecord.SKIPPED)
            && key == null
            && value == null;
    if (pointersOnly
        || unread
        || RecordBuffer.bytesOf(key, value, all) > worker.deployment().recordLimit(topic).bytes()) {
      // A result has no other address than its key.
      boolean keyed = !pointersOnly && origin == null && key != null && key.length <= MAX_KEY_BYTES;
      pointer.add(Header.of(CONTENTS, keyed ? "KEY" : "NONE"));
      lane.add(RecordBuffer.NOW, keyed ? key : null, null, pointer);
    } else {
      lane.add(RecordBuffer.NOW, key, value, all);
    }
    worker.counts().deadLetters.merge(reason, 1L, Long::sum);
    if (worker.steadyMillis() >= quietUntil.getOrDefault(reason, Long.MIN_VALUE)) {
      quietUntil.put(reason, worker.steadyMillis() + LOG_INTERVAL_MILLIS);
      LOG.warn(
          "{} sent {} to {} as {}: {}. More like it are not logged for {} s",
          operator,
          origin == null ? "a record" : origin.place(),
          topic,
          reason,
          detail,
          LOG_INTERVAL_MILLIS / 1000);
    }
  }
}
