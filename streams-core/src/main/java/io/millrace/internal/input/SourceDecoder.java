package io.millrace.internal.input;

import io.millrace.internal.context.Tally;
import io.millrace.internal.context.TopicCodec;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.RecordCursor;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.TimeHeader;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.CodecUnavailableException;
import io.millrace.state.internal.OutOfLine;
import io.millrace.status.BadRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns one source's records into events, or into dead letters. A worker owns it. */
public final class SourceDecoder<K, V> {
  private static final int MAX_UNDECODABLE_IN_A_ROW = 1000;
  private static final long MAX_AHEAD_MILLIS = Duration.ofHours(1).toMillis();
  private static final long NO_TIME = Long.MIN_VALUE;

  private final SourceNode<K, V> node;
  private final String label;
  private final LaterRows laterRows;
  private final WorkerContext worker;
  private final Tally tally;
  private final TopicCodec<K> keys;
  private final TopicCodec<V> values;
  private final @Nullable Function<? super V, Instant> timeOf;
  private final boolean timed;
  private final long delayMillis;
  private int undecodableInARow;

  public SourceDecoder(SourceNode<K, V> node, WorkerContext worker, Log log) {
    this.label = node.label();
    this.laterRows = new LaterRows(log);
    this.node = node;
    this.worker = worker;
    this.tally = worker.tally(node);
    this.keys = new TopicCodec<>(node.spec().keyCodec());
    this.values = new TopicCodec<>(node.spec().valueCodec());
    this.timeOf = node.spec().timeOf();
    this.timed = node.hasEventTime();
    this.delayMillis = Objects.requireNonNullElse(node.spec().delay(), Duration.ZERO).toMillis();
  }

  public SourceNode<K, V> node() {
    return node;
  }

  long delayMillis() {
    return delayMillis;
  }

  /**
   * Sends the record on, and returns the watermark that it vouches for.
   *
   * @param deletes takes a stream's null values, if anything does
   */
  long process(
      RecordCursor record,
      long watermark,
      WriteClock writes,
      Receiver<K, V> next,
      @Nullable Receiver<K, V> deletes) {
    count();
    long inHeader = TimeHeader.read(record.headers(), record.timestamp());
    // A sink raises a timestamp that its topic would not keep.
    long timestamp =
        inHeader == TimeHeader.NONE ? record.timestamp() : Math.min(inHeader, record.timestamp());
    long written = writes.next(timestamp, worker.latestWriteTime());
    if (worker.deadLetters().takeIfBlamed(label, record)) {
      return skipped();
    }
    if (record.isTooLarge()) {
      return bad(record.place(), BadRecord.UNDECODABLE, record.whyTooLarge());
    }
    boolean isDelete = record.value().isNull() && (node.isTable() || !values.takesNulls());
    Receiver<K, V> taker = isDelete && !node.isTable() ? deletes : next;
    if (taker == null || (isDelete && !node.isTable() && record.key().isNull())) {
      worker.counts().skippedNulls++;
      return Watermarks.UNKNOWN;
    }
    K key;
    V value;
    String part = "key";
    try {
      key =
          taker.takesSourceKeyBytes() && record.key().isAscii()
              ? null
              : keys.decode(record, record.key());
      part = "value";
      value = isDelete ? null : values.decode(record, record.value());
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (Throwable e) {
      OperatorFailure.rethrowIfTheJvms(e);
      return undecodable(
          record.record(), "its " + part + " cannot be decoded: " + OperatorFailure.summary(e));
    }
    long carried = timeOf == null || value == null ? inHeader : TimeHeader.NONE;
    long time =
        timeOf(
            record.timestamp(), value, carried == TimeHeader.NONE ? record.timestamp() : carried);
    Stamp stamp = Stamp.of(time, watermark, record, writes.own(timestamp));
    // A time that a sink has had to carry was judged where it came from.
    if (!timed || carried != TimeHeader.NONE) {
      return emit(key, value, stamp, written, taker);
    }
    long fitted = writes.countFit(time <= written + MAX_AHEAD_MILLIS);
    String fault = faultOf(time, fitted > 0 ? written : worker.nowMillis());
    return fault == null
        ? emit(key, value, stamp, fitted < 0 ? worker.nowMillis() : written, taker)
        : bad(record.record(), BadRecord.BAD_TIMESTAMP, fault);
  }

  void count() {
    worker.counts().recordsIn++;
    tally.in++;
  }

  /** The time of a record that has been decoded. The fallback serves if the value gives none. */
  long timeOf(long timestamp, @Nullable V value, long fallback) {
    undecodableInARow = 0;
    return timed ? eventTime(timestamp, value, fallback) : fallback;
  }

  /** Why a record that was written then cannot have this time, if so. */
  @Nullable String faultOf(long time, long written) {
    if (!timed) {
      return null;
    }
    if (time < -Watermarks.TIME_LIMIT) {
      return "it has no usable event time";
    }
    return time > written + MAX_AHEAD_MILLIS
        ? "its event time is over an hour ahead of the clock at its writing"
        : null;
  }

  /** Sends an event on, and returns the watermark that it vouches for, up to the latest time. */
  long emit(@Nullable K key, @Nullable V value, Stamp stamp, long latest, Receiver<K, V> next) {
    OutOfLine.call(next, key, value, stamp);
    // A delete has no field to take the time from, and its Kafka timestamp is another clock's.
    return !timed || (value == null && (timeOf != null || !node.isTable()))
        ? Watermarks.UNKNOWN
        : Math.min(stamp.time(), latest) - delayMillis;
  }

  private long eventTime(long timestamp, @Nullable V value, long fallback) {
    if (timeOf == null || value == null) {
      return timestamp < 0 ? NO_TIME : fallback;
    }
    try {
      return timeOf.apply(value).toEpochMilli();
    } catch (Exception e) {
      return NO_TIME;
    }
  }

  /** For a record that has become a dead letter unseen. A skip ends a run of undecodable ones. */
  long skipped() {
    undecodableInARow = 0;
    return Watermarks.UNKNOWN;
  }

  long undecodable(LogRecord record, String detail) {
    if (++undecodableInARow == MAX_UNDECODABLE_IN_A_ROW
        && !node.isTable()
        && !worker.deployment().config().deadLetterFailures()) {
      throw stop(
          record,
          "%s. That makes %d in a row, so check the source's codecs"
              .formatted(detail, MAX_UNDECODABLE_IN_A_ROW),
          true);
    }
    return bad(record, BadRecord.UNDECODABLE, detail);
  }

  long bad(LogRecord record, BadRecord reason, String detail) {
    if (node.isTable() && !deletesNothing(record, reason) && !laterRows.replace(record)) {
      throw stop(
          record,
          detail
              + ". Its table's row would stay wrong, so "
              + (record.key() == null
                  ? "correct it at its source"
                  : "write a later record for its key"),
          false);
    }
    // A row must not be redriven along with events, over the one that has replaced it.
    worker.deadLetters().add(node.isTable() ? BadRecord.REPLACED : reason, label, detail, record);
    return Watermarks.UNKNOWN;
  }

  /**
   * No row has a key that cannot be decoded, and only such a delete can replace a record that has.
   */
  private static boolean deletesNothing(LogRecord record, BadRecord reason) {
    return reason == BadRecord.UNDECODABLE && record.key() != null && record.value() == null;
  }

  private RecordFailure stop(LogRecord record, String why, boolean yieldsToSetting) {
    return new RecordFailure(
        label + " stopped at " + record.place() + ": " + why,
        record.partition().skip(record.offset(), record.offset()),
        yieldsToSetting,
        null);
  }
}
