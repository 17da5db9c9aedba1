package io.millrace.internal.operator;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.LogRecord;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteWriter;
import io.millrace.windowing.internal.TimeOrder;
import io.millrace.windowing.internal.WindowCodecs;
import org.jspecify.annotations.Nullable;

/** {@code ordered}: holds records until the watermark has passed them. */
public final class Ordered<K, V> implements Operator {
  private record Held(Stamp stamp, byte[] value) {}

  private static final Codec<Held> HELD =
      WindowCodecs.versioned(
          "held record",
          (out, held) -> held.stamp().write(out.writeBytes(held.value())),
          in -> {
            byte[] value = in.readBytes();
            return new Held(Stamp.read(in), value);
          });

  private final OperatorContext context;
  private final TimeOrder<Held> waiting;
  private final TimeOrder.Taker<Held> emit;
  private long releasedUpTo = Watermarks.UNKNOWN;

  public Ordered(
      OperatorContext context,
      Codec<K> keyCodec,
      Codec<V> valueCodec,
      Input<V> input,
      Receiver<K, V> out) {
    this.context = context;
    this.waiting = new TimeOrder<>(context.store(), HELD);
    this.emit =
        (key, held, time) ->
            out.accept(keyCodec.decode(key.bytes()), valueCodec.decode(held.value()), held.stamp());
    context.bind(
        input,
        (key, value, stamp) -> {
          Held held = new Held(stamp.withoutContent(), valueCodec.encode(requireNonNull(value)));
          waiting.add(key, held, stamp.time(), rank(stamp.origin()));
        });
  }

  @Override
  public boolean advance() {
    long watermark = context.watermark();
    if (!waiting.release(() -> watermark, context::shouldYield, emit)) {
      return false;
    }
    releasedUpTo = watermark;
    return true;
  }

  @Override
  public long outputWatermark() {
    return releasedUpTo;
  }

  /**
   * Settles ties by where records came from, which unlike their arrival is the same in each run.
   */
  private static byte[] rank(@Nullable LogRecord origin) {
    return origin == null
        ? new byte[0]
        : new ByteWriter()
            .writeString(origin.partition().topic())
            .writeOrdered(origin.partition().number())
            .writeOrdered(origin.offset())
            .toArray();
  }
}
