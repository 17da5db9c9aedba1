package io.millrace.sql.internal.row;

import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A codec of values that are packed behind a version.
 *
 * @param format says what the values mean, since that is all that the manifest knows of them
 * @param copier null if nothing ever changes a value
 */
public record Packed<T>(
    String format,
    BiConsumer<Packer, T> writer,
    Function<Unpacker, T> reader,
    @Nullable UnaryOperator<T> copier)
    implements Codec<T> {
  private static final int VERSION = 1;

  public static <T> Codec<T> immutable(
      String format, BiConsumer<Packer, T> writer, Function<Unpacker, T> reader) {
    return new Packed<>(format, writer, reader, null);
  }

  @Override
  public byte[] encode(T value) {
    return Packer.pack(value, (out, same) -> writer.accept(out.put(VERSION), same));
  }

  @Override
  public T decode(byte[] bytes) {
    Unpacker in = new Unpacker(bytes);
    try {
      if (in.get() != VERSION) {
        throw new CodecException("a row is of an unknown version");
      }
      T value = reader.apply(in);
      if (in.hasMore()) {
        throw new CodecException("a row is longer than its columns");
      }
      return value;
    } catch (IndexOutOfBoundsException e) {
      throw new CodecException("a row is shorter than its columns");
    }
  }

  @Override
  public boolean isImmutable() {
    return copier == null;
  }

  @Override
  public T copy(T value) {
    return copier == null ? value : copier.apply(value);
  }
}
