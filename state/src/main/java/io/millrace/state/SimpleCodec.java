package io.millrace.state;

import io.millrace.state.internal.HalfPairs;
import java.util.function.Function;

/** A codec made of two functions. */
record SimpleCodec<T>(String format, Function<T, byte[]> encoder, Function<byte[], T> decoder)
    implements Codec<T> {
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
}
