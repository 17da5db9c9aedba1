package io.millrace.windowing.internal;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.windowing.WindowResult;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The formats of what windows store and emit. */
public final class Codecs {
  private Codecs() {}

  public static <R> Codec<WindowResult<R>> windowResults(Codec<R> values) {
    return new Results<>(values);
  }

  /** A result, or without a value, a retraction. */
  @SuppressWarnings("NullAway")
  public static <R> WindowResult<R> result(long start, long end, @Nullable R value) {
    return new WindowResult<>(Instant.ofEpochMilli(start), Instant.ofEpochMilli(end), value);
  }

  private record Results<R>(Codec<R> values) implements Codec<WindowResult<R>> {
    private static final int HEADER_BYTES = 18;

    @Override
    public byte[] encode(WindowResult<R> result) {
      byte[] value = result.retracted() ? new byte[0] : values.encode(result.value());
      return ByteBuffer.allocate(HEADER_BYTES + value.length)
          .put((byte) 1)
          .putLong(result.start().toEpochMilli())
          .putLong(result.end().toEpochMilli())
          .put((byte) (result.retracted() ? 0 : 1))
          .put(value)
          .array();
    }

    @Override
    public WindowResult<R> decode(byte[] bytes) {
      if (bytes.length < HEADER_BYTES || bytes[0] != 1 || (bytes[HEADER_BYTES - 1] & ~1) != 0) {
        throw new CodecException("not a window result of format version 1");
      }
      ByteBuffer in = ByteBuffer.wrap(bytes).position(1);
      return result(
          in.getLong(),
          in.getLong(),
          in.get() == 0
              ? null
              : values.decode(Arrays.copyOfRange(bytes, HEADER_BYTES, bytes.length)));
    }

    @Override
    public String format() {
      return "window result of " + values.format();
    }

    @Override
    public boolean isImmutable() {
      return values.isImmutable();
    }
  }
}
