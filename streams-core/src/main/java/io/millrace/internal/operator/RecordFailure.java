package io.millrace.internal.operator;

import io.millrace.internal.log.LogRecord;
import io.millrace.status.MillraceException;
import io.millrace.status.Skip;
import org.jspecify.annotations.Nullable;

/** A failure that data has caused. If it stops the application, the ways past it are added. */
public class RecordFailure extends MillraceException {
  private static final long serialVersionUID = 1;

  private final transient @Nullable Skip skip;
  private final boolean yieldsToSetting;

  /**
   * Makes one.
   *
   * @param skip what gets past it, if anything does
   * @param yieldsToSetting whether {@code dead.letter.failures} does
   */
  public RecordFailure(
      String message, @Nullable Skip skip, boolean yieldsToSetting, @Nullable Throwable cause) {
    super(message, cause);
    this.skip = skip;
    this.yieldsToSetting = yieldsToSetting;
  }

  /** One that only a skip of this record gets past. */
  public RecordFailure(String message, @Nullable LogRecord record, @Nullable Throwable cause) {
    this(message, skipOf(record), false, cause);
  }

  public @Nullable Skip skip() {
    return skip;
  }

  public boolean yieldsToSetting() {
    return yieldsToSetting;
  }

  static @Nullable Skip skipOf(@Nullable LogRecord record) {
    return record == null || record.offset() < 0
        ? null
        : record.partition().skip(record.offset(), record.offset());
  }
}
