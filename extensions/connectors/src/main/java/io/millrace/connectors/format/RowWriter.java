package io.millrace.connectors.format;

import io.millrace.connectors.row.BadRowException;
import java.io.Closeable;
import java.io.IOException;

/** Writes rows to a stream. Closing it completes the file and closes the stream. For one thread. */
public interface RowWriter<T> extends Closeable {
  /**
   * Writes a row.
   *
   * @throws BadRowException if a value does not fit its column. Nothing of it has been written.
   */
  void write(T value) throws IOException;

  /** Hands what is held in memory to the stream. In Parquet, this ends a row group. */
  void flush() throws IOException;

  /** About how much a flush would free, beyond a small buffer. */
  default long heldBytes() {
    return 0;
  }
}
