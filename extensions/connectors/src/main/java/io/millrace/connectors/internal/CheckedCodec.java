package io.millrace.connectors.internal;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.RowMapping;
import io.millrace.state.Codec;
import io.millrace.state.CodecException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a sink's values through its internal topic. A value that the sink could not write is
 * refused here, before it is committed: afterwards it would block all that follows it.
 */
public record CheckedCodec<T>(
    RowMapping<T> mapping, Codec<Object[]> rows, Consumer<@Nullable Object[]> check)
    implements Codec<T> {
  public static <T> Codec<T> of(RowMapping<T> mapping, Consumer<@Nullable Object[]> check) {
    return new CheckedCodec<>(mapping, RowMapping.of(mapping.columns()).codec(), check);
  }

  @Override
  public byte[] encode(T value) {
    @Nullable Object[] row = mapping.toRow(value);
    byte[] bytes = rows.encode(row);
    try {
      check.accept(row);
    } catch (BadRowException e) {
      throw new CodecException("a row cannot be written: " + e.getMessage());
    }
    return bytes;
  }

  @Override
  public T decode(byte[] bytes) {
    return mapping.fromRow(rows.decode(bytes));
  }

  @Override
  public String format() {
    return rows.format();
  }
}
