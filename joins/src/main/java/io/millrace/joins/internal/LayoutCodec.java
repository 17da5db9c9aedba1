package io.millrace.joins.internal;

import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.Key;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A codec for one of the joins' own layouts: a version byte, then its fields. */
public record LayoutCodec<T>(
    String format,
    boolean isImmutable,
    BiConsumer<T, ByteWriter> writer,
    Function<ByteReader, T> reader)
    implements Codec<T> {
  private static final int VERSION = 1;

  @Override
  public byte[] encode(T value) {
    ByteWriter out = new ByteWriter().writeByte(VERSION);
    writer.accept(value, out);
    return out.toArray();
  }

  @Override
  public T decode(byte[] bytes) {
    return reader.apply(new ByteReader(bytes).expectVersion(VERSION, format));
  }

  /** Writes a field that may be absent. */
  public static <V> void write(ByteWriter out, Codec<V> codec, @Nullable V value) {
    out.writeBytes(value == null ? null : codec.encode(value));
  }

  public static <V> @Nullable V read(ByteReader in, Codec<V> codec) {
    byte[] bytes = in.readNullableBytes();
    return bytes == null ? null : codec.decode(bytes);
  }

  static void writeKey(ByteWriter out, @Nullable Key key) {
    out.writeBytes(key == null ? null : key.bytes());
  }

  static @Nullable Key readKey(ByteReader in) {
    byte[] bytes = in.readNullableBytes();
    return bytes == null ? null : Key.of(bytes);
  }
}
