package io.millrace.internal.log;

import org.jspecify.annotations.Nullable;

/** A failure of the log. The message names the cause and, where there is one, the fix. */
public final class LogException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private enum Kind {
    RETRIABLE,
    FATAL,
    OFFSET_GONE
  }

  private final Kind kind;

  private LogException(String message, @Nullable Throwable cause, Kind kind) {
    super(message, cause);
    this.kind = kind;
  }

  /** Going back to the last commit may cure it: a timeout, an outage, a fenced writer. */
  public static LogException retriable(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, Kind.RETRIABLE);
  }

  /** Only a person can cure it: a missing permission, a wrong setting, a lost offset. */
  public static LogException fatal(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, Kind.FATAL);
  }

  /** A reader is at an offset that the log does not hold. Reading it again cannot help. */
  public static LogException offsetGone(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, Kind.OFFSET_GONE);
  }

  public boolean isOffsetGone() {
    return kind == Kind.OFFSET_GONE;
  }

  public boolean isRetriable() {
    return kind == Kind.RETRIABLE;
  }
}
