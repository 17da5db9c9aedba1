package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.wire.Stamp;
import io.millrace.joins.internal.BatchedReads;
import io.millrace.joins.internal.Bounds;
import io.millrace.joins.internal.BufferedEvent;
import io.millrace.joins.internal.IntervalJoiner;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams within bounds of time. A result has the later time of its events and the
 * headers of the left one, whichever came first. Its origin is the record that completed it.
 */
public final class StreamJoin<K, L, R, O> implements Operator {
  private final OperatorContext context;
  private final Join<K, L, R, O> join;
  private final IntervalJoiner events;
  private final Receiver<K, O> out;
  private @Nullable Stamp arriving;
  private @Nullable Object arrivingValue;
  private byte @Nullable [] arrivingBytes;

  public StreamJoin(
      OperatorContext context, Join<K, L, R, O> join, Bounds bounds, Receiver<K, O> out) {
    this.context = context;
    this.join = join;
    this.out = out;
    this.events =
        new IntervalJoiner(context.store(), join.kind(), bounds, context::shouldYield, this::emit);

    bind(join.left(), true);
    bind(join.right(), false);
  }

  private <V> void bind(Input<V> input, boolean isLeft) {
    context.bind(
        input, (key, value, stamp) -> events.add(isLeft, key, arrive(input, value, stamp)));
  }

  @Override
  public boolean wantsPrefetch() {
    return !events.isCached();
  }

  @Override
  public void prefetch(Arrivals arrivals) {
    BatchedReads reads = new BatchedReads();
    for (int i = 0; i < arrivals.size(); i++) {
      boolean isLeft = arrivals.entrance(i).input() == join.left();
      events.want(isLeft, arrivals.key(i), arrivals.stamp(i).time(), reads);
    }
    reads.load();
  }

  @Override
  public boolean advance() {
    arriving = null;
    return events.advance(context.watermark(join.left()), context.watermark(join.right()));
  }

  @Override
  public long outputWatermark() {
    return events.outputWatermark();
  }

  /** Most records have no headers, and their stamps are not stored. */
  private <V> BufferedEvent arrive(Input<V> input, @Nullable V value, Stamp stamp) {
    arriving = stamp;
    byte[] note = null;
    if (!stamp.headers().isEmpty()) {
      ByteWriter bytes = new ByteWriter();
      stamp.write(bytes);
      note = bytes.toArray();
    }
    arrivingValue = value;
    arrivingBytes = context.encode(input, requireNonNull(value), stamp);
    return new BufferedEvent(stamp.time(), arrivingBytes, note);
  }

  private void emit(Key key, @Nullable BufferedEvent left, @Nullable BufferedEvent right) {
    BufferedEvent first = left != null ? left : requireNonNull(right);
    long time = right == null ? first.time() : Math.max(first.time(), right.time());
    Stamp stamp = new Stamp(time, context.stampAt(time).watermark(), originWithHeadersOf(first));
    O joined;
    try {
      joined = join.joiner().apply(valueOf(left, join.lefts()), valueOf(right, join.rights()));
    } catch (Throwable e) {
      if (left != null && right != null) {
        throw e;
      }
      // An unmatched event was taken long ago, so no replay could leave it out.
      context.fail(key, stamp, first::value, e);
      return;
    }
    out.accept(join.keys().decode(key.bytes()), joined, stamp);
  }

  /** A value that user code may change or keep. One that has just come may need no decoding. */
  @SuppressWarnings("unchecked")
  private <V> @Nullable V valueOf(@Nullable BufferedEvent event, Codec<V> codec) {
    if (event == null) {
      return null;
    }
    return event.value() == arrivingBytes && codec.isImmutable()
        ? (V) arrivingValue
        : context.store().decode(codec, event.value());
  }

  private @Nullable LogRecord originWithHeadersOf(BufferedEvent event) {
    byte[] note = event.note();
    LogRecord stored = note == null ? null : Stamp.read(new ByteReader(note)).origin();
    LogRecord origin = arriving == null ? null : arriving.origin();
    if (origin == null) {
      return stored;
    }
    if (stored == null && origin.headers().isEmpty()) {
      return origin;
    }
    return new LogRecord(
        origin.partition(),
        origin.offset(),
        origin.timestamp(),
        origin.key(),
        origin.value(),
        stored == null ? List.of() : stored.headers());
  }
}
