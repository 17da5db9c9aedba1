package io.millrace.internal.connector;

import io.millrace.connect.SinkBatch;
import io.millrace.connect.SinkConnector;
import io.millrace.internal.context.Tally;
import io.millrace.internal.context.WorkerContext;
import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.log.RecordBuffer;
import io.millrace.internal.operator.OperatorFailure;
import io.millrace.internal.operator.Receiver;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.SinkPack;
import io.millrace.internal.wire.Stamp;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteWriter;
import io.millrace.status.BadRecord;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Packs the records for a sink connector into the next commit. A task writes to its own partition,
 * which keeps their order. A worker owns it, and its tasks share it.
 */
public final class SinkPacker<K, V> {
  private final String label;
  private final SinkConnector<K, V> connector;
  private final Plan.PlannedInput input;
  private final Codec<K> keys;
  private final Codec<V> values;
  private final Exchange exchange;
  private final WorkerContext worker;
  private final Tally tally;
  private final int packBytes;

  /** The open packs by task, in the order in which they were begun in this commit. */
  private final Map<Integer, ByteWriter> open = new LinkedHashMap<>();

  public SinkPacker(
      String label,
      SinkConnector<K, V> connector,
      Codec<K> keys,
      Codec<V> values,
      Exchange exchange,
      WorkerContext worker,
      Tally tally) {
    this.tally = tally;
    this.label = label;
    this.connector = connector;
    this.input = exchange.planned().inputs().get(0);
    this.keys = keys;
    this.values = values;
    this.exchange = exchange;
    this.worker = worker;
    this.packBytes = worker.deployment().tuning().packBytes();
  }

  public Receiver<K, V> receiver(int task) {
    ByteWriter pack = new ByteWriter(0);
    boolean needsKeys = connector.needsKeys();
    boolean writesDeletes = connector.writesDeletes();
    return (key, value, stamp) -> {
      try {
        if (value == null && !writesDeletes) {
          refuseDelete(key, stamp);
          return;
        }
        add(
            task,
            pack,
            needsKeys && key != null ? keys.encode(key) : null,
            encode(value, stamp),
            stamp);
      } catch (Throwable e) {
        worker.deadLetters().stageFailed(label, stamp, e);
      }
    };
  }

  /** The letter holds the delete, since sending its origin again would not mend the destination. */
  private void refuseDelete(@Nullable K key, Stamp stamp) {
    worker
        .deadLetters()
        .add(
            BadRecord.FAILED,
            label,
            "it deletes a row, and this sink can only add rows. Use a sink that keeps a row for each key, or map deletes to rows or filter them out after toStream()",
            stamp.withoutContent(),
            key == null ? null : keys.encode(key),
            () -> null);
  }

  public boolean hasUnsealed() {
    return !open.isEmpty();
  }

  /** Moves all that it holds into the commit that is being sealed. */
  public void seal() {
    int left = open.size();
    for (Map.Entry<Integer, ByteWriter> pack : open.entrySet()) {
      boolean last = --left == 0 || !connector.hasOneWriter();
      close(pack.getKey(), pack.getValue(), last ? SinkBatch.End.COMMIT : SinkBatch.End.TASK);
    }
    open.clear();
  }

  private byte @Nullable [] encode(@Nullable V value, Stamp stamp) {
    byte[] asRead = input.keepsSourceBytes() ? stamp.sourceBytes() : null;
    if (asRead != null) {
      return asRead;
    }
    return value == null ? null : values.encode(value);
  }

  private void add(
      int task, ByteWriter pack, byte @Nullable [] key, byte @Nullable [] value, Stamp stamp) {
    long bytes = RecordBuffer.bytesOf(key, value, List.of());
    if (bytes > packBytes && bytes > exchange.recordLimit().bytes() - packBytes) {
      throw new OperatorFailure.Refused(
          "a record of %d bytes is too large for a connector, whose limit is just under %s"
              .formatted(bytes, exchange.recordLimit()));
    }
    if (pack.size() == 0) {
      open.put(task, pack);
    } else if (pack.size() >= packBytes) {
      // Only now is it known not to be the commit's last.
      close(task, pack, SinkBatch.End.NOTHING);
    }
    SinkPack.addRow(pack, stamp.time(), key, value);
    worker.counts().recordsOut++;
    tally.in++;
  }

  private void close(int task, ByteWriter pack, SinkBatch.End end) {
    worker
        .outgoing()
        .lane(exchange.partition(connector.hasOneWriter() ? 0 : task))
        .add(new SinkPack(task, end).encode(), pack.toArray());
    pack.clear();
  }
}
