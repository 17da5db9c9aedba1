package io.millrace.state.internal;

import static java.util.Objects.requireNonNull;

import io.millrace.state.Codec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What {@link Codec#convertedFrom} returns. In state and exchanges a mark tells its own bytes from
 * the earlier codec's.
 */
public final class ConvertingCodec<T> implements Codec<T>, Vetted, CodecShape.Known {
  /** Joins the formats of a chain of conversions, oldest first. */
  private static final String ARROW = " converted to ";

  /** No text starts like this, and no double but a NaN. The number of the conversion follows. */
  private static final byte[] MARK = HexFormat.of().parseHex("fff94d7c1eb2d68a");

  private final Codec<T> current;
  private final Codec<?> earlier;
  private final Function<byte[], T> decodeEarlier;
  private final String format;
  private final byte[] mark;

  public <E> ConvertingCodec(
      Codec<T> current, Codec<E> earlier, Function<? super E, ? extends T> convert) {
    if (isIn(current)) {
      throw new IllegalArgumentException(
          "This codec already converts. Chain conversions as newest.convertedFrom(middle.convertedFrom(oldest, ...), ...)");
    }
    this.current = current;
    this.earlier = earlier;
    this.decodeEarlier =
        bytes ->
            requireNonNull(
                convert.apply(Accepted.decode(earlier, bytes)), "the conversion gave null");
    this.format = earlier.format() + ARROW + current.format();
    this.mark =
        new ByteWriter()
            .writeRaw(MARK)
            .writeUnsigned(format.split(ARROW, -1).length - 1L)
            .toArray();
  }

  /** Whether the codec converts. Its format tells, since any codec may wrap one that does. */
  public static boolean isIn(Codec<?> codec) {
    return codec.format().contains(ARROW);
  }

  /** Whether a codec of this format decodes what one of the earlier format has written. */
  public static boolean reads(String format, String earlier) {
    return format.equals(earlier) || format.startsWith(earlier + ARROW);
  }

  @Override
  public Codec<T> withoutConversion() {
    return current.withoutConversion();
  }

  @Override
  public Optional<String> objection(Use use) {
    return Vetted.objection(current, use);
  }

  @Override
  public byte[] encode(T value) {
    return ByteWriter.concat(mark, current.encode(value));
  }

  @Override
  public T decode(byte[] bytes) {
    return bytes.length >= mark.length && Arrays.equals(bytes, 0, mark.length, mark, 0, mark.length)
        ? current.decode(Arrays.copyOfRange(bytes, mark.length, bytes.length))
        : decodeEarlier.apply(bytes);
  }

  @Override
  public CodecShape shape() {
    return new CodecShape(
        CodecShape.CONVERTED,
        List.of(
            CodecShape.Part.of("#0", CodecShape.of(earlier)),
            CodecShape.Part.of("#1", CodecShape.of(current))));
  }

  @Override
  public String format() {
    return format;
  }

  @Override
  public boolean isImmutable() {
    return current.isImmutable();
  }

  @Override
  public T copy(T value) {
    return current.copy(value);
  }
}
