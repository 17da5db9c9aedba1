package io.millrace.internal.task;

import io.millrace.internal.exchange.Tally;
import io.millrace.internal.exchange.WorkerContext;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.CodecUnavailableException;
import io.millrace.status.BadRecord;
import io.millrace.status.MillraceException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns one source's records into events, or into dead letters. A worker owns it. */
final class SourceDecoder<K, V> {
  private static final int MAX_UNDECODABLE_IN_A_ROW = 1000;
  private static final long MAX_AHEAD_MILLIS = Duration.ofHours(1).toMillis();
  private static final long NO_TIME = Long.MIN_VALUE;

  private final SourceNode<K, V> node;
  private final WorkerContext worker;
  private final Tally tally;
  private final TopicCodec<K> keys;
  private final TopicCodec<V> values;
  private final @Nullable Function<? super V, Instant> timeOf;
  private final boolean timed;
  private final long delayMillis;
  private int undecodableInARow;

  SourceDecoder(SourceNode<K, V> node, WorkerContext worker) {
    this.node = node;
    this.worker = worker;
    this.tally = worker.tally(node);
    this.keys = new TopicCodec<>(node.spec().keyCodec());
    this.values = new TopicCodec<>(node.spec().valueCodec());
    this.timeOf = node.spec().timeOf();
    this.timed = node.hasEventTime();
    this.delayMillis = Objects.requireNonNullElse(node.spec().delay(), Duration.ZERO).toMillis();
  }

  SourceNode<K, V> node() {
    return node;
  }

  long delayMillis() {
    return delayMillis;
  }

  /** Sends the record on, and returns the watermark that it vouches for. */
  long process(LogRecord record, long watermark, Receiver<K, V> next) {
    count();
    boolean isDelete = record.value() == null && node.isTable();
    if (record.value() == null && !isDelete && !values.takesNulls()) {
      worker.counts().skippedNulls++;
      return Watermarks.UNKNOWN;
    }
    if (worker.deadLetters().takeIfBlamed(record, record.key(), record.value())) {
      return Watermarks.UNKNOWN;
    }
    K key;
    V value;
    String part = "key";
    try {
      key = keys.decode(record, record.key());
      part = "value";
      value = isDelete ? null : values.decode(record, record.value());
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (Throwable e) {
      OperatorFailure.rethrowIfTheJvms(e);
      return undecodable(
          record, "its " + part + " cannot be decoded: " + OperatorFailure.summary(e));
    }
    long time = timeOf(record, value);
    String fault = faultOf(time);
    return fault == null
        ? emit(record, key, value, time, watermark, next)
        : bad(record, BadRecord.BAD_TIMESTAMP, fault);
  }

  void count() {
    worker.counts().recordsIn++;
    tally.in++;
  }

  /** The time of a record that has been decoded. */
  long timeOf(LogRecord record, @Nullable V value) {
    undecodableInARow = 0;
    return timed ? eventTime(record, value) : record.timestamp();
  }

  /** Why a record cannot have this time, if so. */
  @Nullable String faultOf(long time) {
    if (!timed) {
      return null;
    }
    if (time < -Watermarks.TIME_LIMIT) {
      return "it has no usable event time";
    }
    return time > worker.nowMillis() + MAX_AHEAD_MILLIS
        ? "its event time is over an hour ahead of the clock"
        : null;
  }

  /** Sends an event on, and returns the watermark that it vouches for. */
  long emit(
      LogRecord record,
      @Nullable K key,
      @Nullable V value,
      long time,
      long watermark,
      Receiver<K, V> next) {
    next.accept(key, value, new Stamp(time, watermark, record));
    // A delete has no field to take the time from, and its Kafka timestamp is another clock's.
    return !timed || (value == null && timeOf != null)
        ? Watermarks.UNKNOWN
        : Math.min(time, worker.nowMillis()) - delayMillis;
  }

  private long eventTime(LogRecord record, @Nullable V value) {
    if (timeOf == null || value == null) {
      return record.timestamp() < 0 ? NO_TIME : record.timestamp();
    }
    try {
      return timeOf.apply(value).toEpochMilli();
    } catch (Exception e) {
      return NO_TIME;
    }
  }

  long undecodable(LogRecord record, String detail) {
    if (++undecodableInARow == MAX_UNDECODABLE_IN_A_ROW) {
      throw stop(
          record,
          detail
              + ". That makes "
              + MAX_UNDECODABLE_IN_A_ROW
              + " in a row, so check the source's codecs");
    }
    return bad(record, BadRecord.UNDECODABLE, detail);
  }

  long bad(LogRecord record, BadRecord reason, String detail) {
    if (node.isTable()) {
      throw stop(
          record,
          detail
              + ". Skipping it would leave a table's row wrong for good, so make the source able to read it");
    }
    worker.deadLetters().add(reason, node.label(), detail, record);
    return Watermarks.UNKNOWN;
  }

  private MillraceException stop(LogRecord record, String why) {
    return new MillraceException(
        node.label()
            + " stopped at offset "
            + record.offset()
            + " of "
            + record.partition()
            + ": "
            + why);
  }
}
