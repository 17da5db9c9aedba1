package io.millrace.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.internal.HalfPairs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.function.Function;

/** A codec made of two functions, and the ready-made ones. */
record SimpleCodec<T>(
    String format, boolean isImmutable, Function<T, byte[]> encoder, Function<byte[], T> decoder)
    implements Codec<T> {

  static final Codec<Integer> INT =
      new SimpleCodec<>(
          "int",
          true,
          value -> ByteBuffer.allocate(4).putInt(value).array(),
          bytes -> ByteBuffer.wrap(sized(bytes, 4)).getInt());
  static final Codec<Boolean> BOOLEAN =
      new SimpleCodec<>(
          "boolean", true, value -> new byte[] {(byte) (value ? 1 : 0)}, SimpleCodec::toBoolean);
  static final Codec<byte[]> BYTES =
      new SimpleCodec<>("bytes", false, byte[]::clone, byte[]::clone);
  static final Codec<String> STRING = new Text();
  static final Codec<Long> LONG = new Longs();
  static final Codec<Double> DOUBLE =
      new SimpleCodec<>(
          "double",
          true,
          value -> LONG.encode(Double.doubleToLongBits(value)),
          bytes -> Double.longBitsToDouble(LONG.decode(bytes)));

  @Override
  public byte[] encode(T value) {
    byte[] bytes = encoder.apply(value);
    if (bytes == null) {
      // In a changelog or a topic, it would be a delete.
      throw new CodecException("the codec '" + format + "' gave no bytes for a value");
    }
    if (value instanceof String) {
      HalfPairs.requireKept(value, bytes, decoder);
    }
    return bytes;
  }

  @Override
  public T decode(byte[] bytes) {
    return decoder.apply(bytes);
  }

  private static byte[] sized(byte[] bytes, int length) {
    if (bytes.length != length) {
      throw new CodecException("expected " + length + " bytes but found " + bytes.length);
    }
    return bytes;
  }

  private static boolean toBoolean(byte[] bytes) {
    if ((sized(bytes, 1)[0] & ~1) != 0) {
      throw new CodecException("expected a byte of 0 or 1");
    }
    return bytes[0] == 1;
  }

  // The two commonest codecs are classes of their own, so that the JIT can inline them.
  private record Text(String format, boolean isImmutable) implements Codec<String> {
    Text() {
      this("string", true);
    }

    @Override
    public byte[] encode(String value) {
      return HalfPairs.toUtf8(value);
    }

    @Override
    public String decode(byte[] bytes) {
      String text = new String(bytes, UTF_8);
      try {
        // Replacing bad bytes silently would merge different keys into one.
        return text.indexOf(0xFFFD) < 0
            ? text
            : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      } catch (CharacterCodingException e) {
        throw new CodecException("not UTF-8 text");
      }
    }
  }

  private record Longs(String format, boolean isImmutable) implements Codec<Long> {
    private static final VarHandle VIEW =
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    Longs() {
      this("long", true);
    }

    @Override
    public byte[] encode(Long value) {
      byte[] bytes = new byte[8];
      VIEW.set(bytes, 0, value.longValue());
      return bytes;
    }

    @Override
    public Long decode(byte[] bytes) {
      return (long) VIEW.get(sized(bytes, 8), 0);
    }
  }
}
