package io.millrace.sql.internal.code;

import org.apache.calcite.rel.type.RelDataType;
import org.jspecify.annotations.Nullable;

/**
 * A column as a stream holds it.
 *
 * @param meaning how it comes from the tables' columns. State is labelled with it.
 * @param reader null if the stream's value is an array, with this field at its own index
 * @param time null if it is not known to be near the record's event time
 */
public record Field(
    RelDataType type, String meaning, @Nullable Reader reader, @Nullable Lead time) {
  /**
   * How far a timestamp lies ahead of its record's event time: from {@code least} to {@code most}
   * milliseconds.
   *
   * @param ofWindow whether it bounds a window, so that rows grouped by it wait for the watermark
   */
  public record Lead(long least, long most, boolean ofWindow) {
    public static Lead exactly(long millis, boolean ofWindow) {
      return new Lead(millis, millis, ofWindow);
    }

    public boolean isExact() {
      return least == most;
    }

    public Lead plus(long toLeast, long toMost) {
      return new Lead(least + toLeast, most + toMost, ofWindow);
    }
  }

  public Field withReader(@Nullable Reader other) {
    return new Field(type, meaning, other, time);
  }

  public Field withTime(@Nullable Lead other) {
    return new Field(type, meaning, reader, other);
  }

  /** The same field, where event times have been moved forward by up to so much. */
  public Field afterDelay(long millis) {
    return withTime(time == null ? null : time.plus(-millis, 0));
  }
}
