package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.connect.ConnectorException;
import io.millrace.connect.Guarantee;
import io.millrace.connect.SourceConnector;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.connector.RawBatch;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.operator.RecordFailure;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.CodecUnavailableException;
import io.millrace.status.BadRecord;
import io.millrace.status.MillraceException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns a connector's raw records into events, or into dead letters. A worker owns it. */
public final class SplitDecoder<R, K, V> {
  final SourceConnector<R, ?, V> connector;
  private final SourceSpec.Connected<K, V> source;
  private final SourceDecoder<K, V> events;
  private final WorkerContext worker;

  /** After a failure, a source that cannot replay gives other records under the same numbers. */
  private final boolean replays;

  private SplitDecoder(
      SourceConnector<R, ?, V> connector,
      SourceSpec.Connected<K, V> source,
      SourceDecoder<K, V> events,
      WorkerContext worker) {
    this.connector = connector;
    this.source = source;
    this.events = events;
    this.worker = worker;
    this.replays = connector.guarantee() != Guarantee.AT_MOST_ONCE;
  }

  public static <K, V> SplitDecoder<?, K, V> of(SourceDecoder<K, V> events, WorkerContext worker) {
    SourceSpec.Connected<K, V> source = requireNonNull(events.node().spec().connected());
    return new SplitDecoder<>(source.connector(), source, events, worker);
  }

  SourceNode<K, V> node() {
    return events.node();
  }

  /** Without a function, the source's keys are of the connector's type. */
  @SuppressWarnings("unchecked")
  private @Nullable K keyOf(R raw, @Nullable V value) {
    if (source.keyOf() == null) {
      return (K) connector.key(raw);
    }
    return value == null ? null : source.keyOf().apply(value);
  }

  /** For a call on the worker's thread, which is retried from the last commit. */
  static RuntimeException failure(String label, ConnectorException e) {
    String message = label + " failed: " + e.getMessage();
    return e.isRetriable() ? LogException.retriable(message, e) : new MillraceException(message, e);
  }

  /** Sends a batch's record on, and returns the watermark that it vouches for. */
  long process(
      RawBatch<R> batch,
      int index,
      long watermark,
      Receiver<K, V> next,
      @Nullable Receiver<K, V> deletes) {
    events.count();
    RawBatch.Bad bad = batch.bad(index);
    if (replays && worker.blame().names(batch.reading.origin, batch.number(index))) {
      byte[] original = bad != null ? bad.original() : connector.original(batch.record(index));
      worker
          .deadLetters()
          .takeIfBlamed(node().label(), origin(batch, index, original), null, original);
      return events.skipped();
    }
    if (bad != null) {
      return events.undecodable(origin(batch, index, bad.original()), bad.why());
    }
    R raw = batch.record(index);
    LogRecord origin = origin(batch, index, null);
    K key;
    V value;
    try {
      value = connector.value(raw);
      key = keyOf(raw, value);
    } catch (CodecUnavailableException e) {
      throw e;
    } catch (ConnectorException e) {
      throw e.isRetriable() || !replays
          ? failure(node().label(), e)
          : new RecordFailure(
              "%s failed at %s: %s".formatted(node().label(), origin.place(), e.getMessage()),
              origin,
              e);
    } catch (Throwable e) {
      OperatorFailure.rethrowIfTheJvms(e);
      return events.undecodable(
          origin(batch, index, connector.original(raw)),
          "it cannot be decoded: " + OperatorFailure.summary(e));
    }
    Receiver<K, V> taker =
        value != null || events.node().isTable() ? next : key == null ? null : deletes;
    if (taker == null) {
      worker.counts().skippedNulls++;
      return Watermarks.UNKNOWN;
    }
    long time = events.timeOf(origin.timestamp(), value, origin.timestamp());
    String fault = events.faultOf(time, worker.nowMillis());
    return fault == null
        ? events.emit(key, value, new Stamp(time, watermark, origin), worker.nowMillis(), taker)
        : events.bad(origin(batch, index, connector.original(raw)), BadRecord.BAD_TIMESTAMP, fault);
  }

  private LogRecord origin(RawBatch<R> batch, int index, byte @Nullable [] original) {
    return new LogRecord(
        batch.reading.origin, batch.number(index), worker.nowMillis(), null, original, List.of());
  }
}
