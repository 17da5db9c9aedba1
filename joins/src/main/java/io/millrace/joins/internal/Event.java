package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import org.jspecify.annotations.Nullable;

/** A value at a time, with whatever else the caller wants back with it. */
@SuppressWarnings("ArrayRecordComponent")
public record Event<V>(long time, V value, byte @Nullable [] note) {
  static <V> Codec<Event<V>> codec(Codec<V> values) {
    return new Packed<>(
        "an event of " + values.format(),
        values.isImmutable(),
        (event, out) -> event.write(out, values),
        in -> read(in, values));
  }

  void write(ByteWriter out, Codec<V> values) {
    out.writeSigned(time).writeBytes(values.encode(value)).writeBytes(note);
  }

  static <V> Event<V> read(ByteReader in, Codec<V> values) {
    return new Event<>(in.readSigned(), values.decode(in.readBytes()), in.readNullableBytes());
  }
}
