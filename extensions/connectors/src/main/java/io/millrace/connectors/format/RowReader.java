package io.millrace.connectors.format;

import io.millrace.connectors.row.BadRowException;
import java.io.Closeable;
import java.io.IOException;

/**
 * Reads one file, row by row. For one thread.
 *
 * <pre>{@code
 * try (RowReader<Flight> rows = Format.csv(Flight.class).open(file)) {
 *   while (rows.next()) {
 *     Flight flight = rows.value();
 *   }
 * }
 * }</pre>
 */
public interface RowReader<T> extends Closeable {
  /** A place between two rows, from which a later reader can go on. */
  record Position(long offset, long line) {
    public static final Position START = new Position(0, 0);
  }

  /**
   * Moves to the next row, good or bad. False at the end.
   *
   * @throws UnreadableFileException if the fault is not one row's
   */
  boolean next() throws IOException;

  /**
   * Decodes this row.
   *
   * @throws BadRowException if it is bad, after which reading can go on
   */
  T value();

  /** The line on which this row starts, from 1. In Avro and Parquet, its number. */
  long line();

  /** This row as the file has it, for a dead letter. */
  byte[] raw();

  /** Roughly how many bytes this row holds. */
  int size();

  /** At the end: whether an unfinished last row was left, because the file may still grow. */
  default boolean hasHeldBack() {
    return false;
  }

  /** The place after this row. */
  Position position();
}
