package io.millrace.internal.operator;

import io.millrace.internal.wire.Watermarks;
import io.millrace.state.Codec;
import io.millrace.state.internal.Placement;
import io.millrace.windowing.internal.CompleteRows;
import io.millrace.windowing.internal.Span;

/** A table in the complete output mode. Each row keeps the time of its last change. */
public final class CompleteTable<K, V> implements Operator {
  private final OperatorContext context;
  private final CompleteRows<Span<V>> rows;
  private long outputWatermark = Watermarks.UNKNOWN;

  public CompleteTable(
      OperatorContext context,
      Codec<K> keyCodec,
      Codec<V> valueCodec,
      Input<V> input,
      Receiver<K, V> out) {
    this.context = context;
    this.rows =
        new CompleteRows<>(
            context.store(),
            Span.codec(valueCodec),
            Placement.KEY,
            (key, row) ->
                out.accept(
                    keyCodec.decode(key.bytes()),
                    valueCodec.copy(row.value()),
                    context.stampAt(row.start())));
    context.bind(
        input,
        (key, value, stamp) -> {
          rows.set(key, value == null ? null : new Span<>(stamp.time(), stamp.time() + 1, value));
          if (value == null) {
            out.accept(keyCodec.decode(key.bytes()), null, stamp);
          }
        });
  }

  @Override
  public boolean advance() {
    return rows.advance(context::shouldYield);
  }

  @Override
  public void flush() {
    rows.flush();
  }

  @Override
  public long outputWatermark() {
    if (!rows.hasUnsent()) {
      outputWatermark = context.watermark();
    }
    return outputWatermark;
  }
}
