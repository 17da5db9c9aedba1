package io.millrace.windowing.internal;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.state.internal.CodecShape;
import io.millrace.state.internal.CorruptDataException;
import io.millrace.windowing.WindowResult;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The formats of what windows store and emit. */
public final class WindowCodecs {
  private WindowCodecs() {}

  public static <R> Codec<WindowResult<R>> windowResults(Codec<R> values) {
    return new Results<>(values);
  }

  /** A format of Millrace's own, behind a version byte. */
  public static <T> Codec<T> versioned(
      String format, BiConsumer<ByteWriter, T> write, Function<ByteReader, T> read) {
    return Codec.of(
        format,
        value -> {
          ByteWriter out = new ByteWriter().writeByte(1);
          write.accept(out, value);
          return out.toArray();
        },
        bytes -> read.apply(new ByteReader(bytes).expectVersion(1, format)));
  }

  /**
   * Another library's format, behind a version byte and a checksum. Its decoder may trust the sizes
   * that it reads, so it never sees damaged bytes.
   */
  public static <T> Codec<T> checked(
      String format, Function<T, byte[]> encode, Function<byte[], T> decode) {
    return versioned(
        format,
        (out, value) -> {
          byte[] bytes = encode.apply(value);
          out.writeUnsigned(checksum(bytes)).writeRaw(bytes);
        },
        in -> {
          long expected = in.readUnsigned();
          byte[] bytes = in.readRest();
          if (checksum(bytes) != expected) {
            throw new CorruptDataException("a " + format + " does not match its checksum");
          }
          return decode.apply(bytes);
        });
  }

  private static long checksum(byte[] bytes) {
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    return checksum.getValue();
  }

  /** The codec, with a cheaper way to copy than encoding and decoding. */
  public static <T> Codec<T> copiedBy(Codec<T> codec, UnaryOperator<T> copy) {
    return copiedBy(codec, List.of(), copy);
  }

  /** The same, for one that writes values with these codecs. */
  public static <T> Codec<T> copiedBy(
      Codec<T> codec, List<? extends Codec<?>> inner, UnaryOperator<T> copy) {
    return new Copying<>(codec, inner, copy);
  }

  /** Lists that may be changed. */
  public static <T> Codec<List<T>> list(Codec<T> items) {
    return copiedBy(
        versioned(
            "list of " + items.format(),
            (out, list) -> list.forEach(item -> out.writeBytes(items.encode(item))),
            in -> {
              List<T> list = new ArrayList<>();
              while (in.hasMore()) {
                list.add(items.decode(in.readBytes()));
              }
              return list;
            }),
        List.of(items),
        list -> {
          List<T> copy = new ArrayList<>(list);
          copy.replaceAll(items::copy);
          return copy;
        });
  }

  /** A result, or without a value, a retraction. */
  @SuppressWarnings("NullAway")
  public static <R> WindowResult<R> result(long start, long end, @Nullable R value) {
    return new WindowResult<>(Instant.ofEpochMilli(start), Instant.ofEpochMilli(end), value);
  }

  private record Copying<T>(Codec<T> codec, List<? extends Codec<?>> inner, UnaryOperator<T> copier)
      implements Codec<T>, CodecShape.Known {
    @Override
    public CodecShape shape() {
      return CodecShape.of(CodecShape.SEVERAL, inner);
    }

    @Override
    public byte[] encode(T value) {
      return codec.encode(value);
    }

    @Override
    public T decode(byte[] bytes) {
      return codec.decode(bytes);
    }

    @Override
    public String format() {
      return codec.format();
    }

    @Override
    public T copy(T value) {
      return copier.apply(value);
    }
  }

  private record Results<R>(Codec<R> values) implements Codec<WindowResult<R>>, CodecShape.Known {
    private static final int HEADER_BYTES = 18;

    @Override
    public CodecShape shape() {
      return CodecShape.of(values);
    }

    @Override
    public Codec<WindowResult<R>> withoutConversion() {
      return new Results<>(values.withoutConversion());
    }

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
