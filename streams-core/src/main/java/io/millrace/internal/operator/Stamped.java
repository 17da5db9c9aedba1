package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import io.millrace.joins.internal.LayoutCodec;
import io.millrace.state.Codec;

/** An event that waits in state, and goes on later as if it had not. */
record Stamped<V>(V value, Stamp stamp) {
  static <V> Codec<Stamped<V>> codec(Codec<V> values) {
    return new LayoutCodec<>(
        "a stamped " + values.format(),
        false,
        (event, out) -> event.stamp().write(out.writeBytes(values.encode(event.value()))),
        in -> new Stamped<>(values.decode(in.readBytes()), Stamp.read(in)));
  }
}
