package io.millrace.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.internal.HalfPairs;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.Objects;

/** The codecs of text, numbers and bytes. Each has its own class, so that the JIT can inline it. */
final class PlainCodecs {
  static final Codec<String> STRING = new Text("string", true);
  static final Codec<Long> LONG = new Longs("long", true);
  static final Codec<Integer> INT = new Ints("int", true);
  static final Codec<Double> DOUBLE = new Doubles("double", true);
  static final Codec<Boolean> BOOLEAN = new Booleans("boolean", true);
  static final Codec<byte[]> BYTES = new Bytes("bytes");

  private PlainCodecs() {}

  private interface InPlace<T> extends Codec<T> {
    @Override
    T decode(byte[] bytes, int offset, int length);

    @Override
    default T decode(byte[] bytes) {
      return decode(bytes, 0, bytes.length);
    }
  }

  private static void requireLength(int expected, int length) {
    if (length != expected) {
      throw new CodecException("expected " + expected + " bytes but found " + length);
    }
  }

  private record Text(String format, boolean isImmutable) implements InPlace<String> {
    @Override
    public byte[] encode(String value) {
      return HalfPairs.toUtf8(value);
    }

    @Override
    public String decode(byte[] bytes, int offset, int length) {
      String text = new String(bytes, offset, length, UTF_8);
      try {
        // Replacing bad bytes silently would merge different keys into one.
        return text.indexOf(0xFFFD) < 0
            ? text
            : UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes, offset, length)).toString();
      } catch (CharacterCodingException e) {
        throw new CodecException("not UTF-8 text");
      }
    }
  }

  private record Longs(String format, boolean isImmutable) implements InPlace<Long> {
    private static final VarHandle VIEW =
        MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    @Override
    public byte[] encode(Long value) {
      byte[] bytes = new byte[Long.BYTES];
      VIEW.set(bytes, 0, value.longValue());
      return bytes;
    }

    @Override
    public Long decode(byte[] bytes, int offset, int length) {
      requireLength(Long.BYTES, length);
      return (long) VIEW.get(bytes, offset);
    }
  }

  private record Ints(String format, boolean isImmutable) implements InPlace<Integer> {
    @Override
    public byte[] encode(Integer value) {
      return ByteBuffer.allocate(Integer.BYTES).putInt(value).array();
    }

    @Override
    public Integer decode(byte[] bytes, int offset, int length) {
      requireLength(Integer.BYTES, length);
      return ByteBuffer.wrap(bytes).getInt(offset);
    }
  }

  private record Doubles(String format, boolean isImmutable) implements InPlace<Double> {
    @Override
    public byte[] encode(Double value) {
      return LONG.encode(Double.doubleToLongBits(value));
    }

    @Override
    public Double decode(byte[] bytes, int offset, int length) {
      return Double.longBitsToDouble(LONG.decode(bytes, offset, length));
    }
  }

  private record Booleans(String format, boolean isImmutable) implements InPlace<Boolean> {
    @Override
    public byte[] encode(Boolean value) {
      return new byte[] {(byte) (value ? 1 : 0)};
    }

    @Override
    public Boolean decode(byte[] bytes, int offset, int length) {
      requireLength(1, length);
      if ((bytes[offset] & ~1) != 0) {
        throw new CodecException("expected a byte of 0 or 1");
      }
      return bytes[offset] == 1;
    }
  }

  /** It copies both ways, since user code may change the array that it is given. */
  private record Bytes(String format) implements InPlace<byte[]> {
    @Override
    public byte[] encode(byte[] value) {
      return value.clone();
    }

    @Override
    public byte[] decode(byte[] bytes, int offset, int length) {
      Objects.checkFromIndexSize(offset, length, bytes.length);
      return Arrays.copyOfRange(bytes, offset, offset + length);
    }
  }
}
