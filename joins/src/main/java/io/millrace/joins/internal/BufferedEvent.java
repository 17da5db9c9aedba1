package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import org.jspecify.annotations.Nullable;

/** An encoded value at a time, with whatever else the caller wants back with it. */
@SuppressWarnings("ArrayRecordComponent")
public record BufferedEvent(long time, byte[] value, byte @Nullable [] note) {
  static final Codec<BufferedEvent> CODEC =
      new LayoutCodec<>(
          "an event", false, BufferedEvent::write, in -> readAfter(in.readSigned(), in));

  /** Room for the time and two lengths. */
  private static final int FRAMING_BYTES = 24;

  ByteWriter toEntry() {
    ByteWriter out = new ByteWriter(value.length + FRAMING_BYTES);
    write(out);
    return out;
  }

  /** Reads the rest of an event whose time has been read. */
  static BufferedEvent readAfter(long time, ByteReader in) {
    return new BufferedEvent(time, in.readBytes(), in.readNullableBytes());
  }

  static void skipAfterTime(ByteReader in) {
    in.skipBytes().skipBytes();
  }

  private void write(ByteWriter out) {
    out.writeSigned(time).writeBytes(value).writeBytes(note);
  }
}
