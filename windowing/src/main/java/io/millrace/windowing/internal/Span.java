package io.millrace.windowing.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import org.jspecify.annotations.Nullable;

/** An accumulator, and the stretch from {@code start} to before {@code end} that it covers. */
public record Span<A>(long start, long end, A value) {
  public static <A> Codec<Span<A>> codec(Codec<A> values) {
    return WindowCodecs.versioned(
        "span of " + values.format(),
        (out, span) -> span.write(out, values),
        in -> read(in, values));
  }

  /** This stretch widened to cover another, with a new value. */
  Span<A> covering(long otherStart, long otherEnd, A newValue) {
    return new Span<>(Math.min(start, otherStart), Math.max(end, otherEnd), newValue);
  }

  static <A> void writeNullable(ByteWriter out, @Nullable Span<A> span, Codec<A> values) {
    out.writeByte(span == null ? 0 : 1);
    if (span != null) {
      span.write(out, values);
    }
  }

  static <A> @Nullable Span<A> readNullable(ByteReader in, Codec<A> values) {
    return in.readBelow(2) == 0 ? null : read(in, values);
  }

  private void write(ByteWriter out, Codec<A> values) {
    out.writeSigned(start).writeUnsigned(end - start).writeBytes(values.encode(value));
  }

  private static <A> Span<A> read(ByteReader in, Codec<A> values) {
    long start = in.readSigned();
    return new Span<>(start, start + in.readUnsigned(), values.decode(in.readBytes()));
  }
}
