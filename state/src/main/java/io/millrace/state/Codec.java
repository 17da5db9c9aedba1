package io.millrace.state;

import io.millrace.state.internal.ConvertingCodec;
import io.millrace.state.internal.OptionalCodec;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.ObjectMapper;

/**
 * Turns values into bytes and back, for topics and for state.
 *
 * <pre>{@code
 * Source.kafka("orders", Codec.string(), Codec.json(Order.class))
 * }</pre>
 *
 * <p>A codec is shared between threads. Decoding what it encoded must give an equal value, and a
 * codec for keys must give equal keys equal bytes. The number codecs match Kafka's serializers.
 */
public interface Codec<T> {
  byte[] encode(T value);

  /**
   * Decodes bytes. Any exception marks them as bad, except {@link CodecUnavailableException}, after
   * which the call is tried again.
   */
  T decode(byte[] bytes);

  /**
   * Decodes a part of an array, which it must neither change nor keep. Sources call this, so a
   * codec that can read in place saves a copy by overriding it.
   */
  default T decode(byte[] bytes, int offset, int length) {
    Objects.checkFromIndexSize(offset, length, bytes.length);
    return decode(
        length == bytes.length ? bytes : Arrays.copyOfRange(bytes, offset, offset + length));
  }

  /** Names the format of the bytes. A change of it is refused at start-up for stored state. */
  String format();

  /** Whether a value can never change, so that it may be shared instead of copied. */
  default boolean isImmutable() {
    return false;
  }

  /** An equal value that shares nothing mutable with this one. */
  default T copy(T value) {
    return isImmutable() ? value : decode(encode(value));
  }

  /**
   * This codec for a topic in which null is a value too: it becomes an empty {@code Optional}.
   * Elsewhere its bytes are a 0 for empty, or a 1 and then the value's, and its format is this
   * one's after {@code "optional "}.
   */
  default Codec<Optional<T>> optional() {
    return new OptionalCodec<>(this);
  }

  /**
   * This codec for state that was stored with another. Each earlier value is converted when it is
   * read, so the conversion must stay in the code. Topics are read and written as by this codec
   * alone. Not for keys.
   *
   * <pre>{@code
   * Codec.json(Total.class).convertedFrom(Codec.longs(), cents -> new Total(cents, "EUR"))
   * }</pre>
   */
  default <E> Codec<T> convertedFrom(Codec<E> earlier, Function<? super E, ? extends T> convert) {
    return new ConvertingCodec<>(this, earlier, convert);
  }

  /**
   * This codec as topics get it: without what {@link #convertedFrom} adds, and without the checks
   * that {@link #json} makes of what is stored. One that wraps other codecs passes the call on.
   */
  default Codec<T> withoutConversion() {
    return this;
  }

  /** UTF-8 text. */
  static Codec<String> string() {
    return PlainCodecs.STRING;
  }

  static Codec<Long> longs() {
    return PlainCodecs.LONG;
  }

  static Codec<Integer> ints() {
    return PlainCodecs.INT;
  }

  static Codec<Double> doubles() {
    return PlainCodecs.DOUBLE;
  }

  static Codec<Boolean> booleans() {
    return PlainCodecs.BOOLEAN;
  }

  static Codec<byte[]> bytes() {
    return PlainCodecs.BYTES;
  }

  /**
   * JSON, by Jackson. Unknown fields are ignored. A fraction for a whole number, or a primitive
   * field that is null or missing, makes the bytes bad. Use a boxed type for a field that may be
   * left out. A time that is a number is read by {@link EpochTime}.
   *
   * <p>A key or a value that would not come back as it went in is refused: by {@code build()} if
   * its type tells, and otherwise with a {@link CodecException} when it is encoded.
   */
  static <T> Codec<T> json(Class<T> type) {
    return new StoredJson<>(type);
  }

  /** JSON for a generic type: {@code Codec.json(new TypeReference<List<Order>>() {})}. */
  static <T> Codec<T> json(TypeReference<T> type) {
    return new StoredJson<>(type.getType());
  }

  /** JSON by the application's own mapper and its settings. */
  static <T> Codec<T> json(Class<T> type, ObjectMapper mapper) {
    return new StoredJson<>(mapper, type);
  }

  /** A codec made of two functions. */
  static <T> Codec<T> of(String format, Function<T, byte[]> encode, Function<byte[], T> decode) {
    return new SimpleCodec<>(format, encode, decode);
  }
}
