package io.millrace.connectors.format;

import io.millrace.connectors.row.BadRowException;
import io.millrace.connectors.row.RowMapping;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What the readers of text formats share. */
abstract class LineInput<T> implements RowReader<T> {
  final Lines lines;
  final RowMapping<T> mapping;

  LineInput(Lines lines, RowMapping<T> mapping) {
    this.lines = lines;
    this.mapping = mapping;
  }

  abstract @Nullable Object[] decode();

  @Override
  public final T value() {
    if (lines.fault != null) {
      throw new BadRowException(lines.fault);
    }
    return mapping.fromRow(decode());
  }

  @Override
  public final long line() {
    return lines.line();
  }

  @Override
  public final byte[] raw() {
    return lines.raw();
  }

  @Override
  public final Position position() {
    return lines.position();
  }

  @Override
  public final void close() throws IOException {
    lines.close();
  }

  @Override
  public final int size() {
    return lines.end - lines.start;
  }

  @Override
  public final boolean hasHeldBack() {
    return lines.hasHeldBack();
  }
}
