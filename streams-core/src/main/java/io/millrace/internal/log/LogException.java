package io.millrace.internal.log;

import org.jspecify.annotations.Nullable;

/** A failure of the log. The message names the cause and, where there is one, the fix. */
public final class LogException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final boolean retriable;

  private LogException(String message, @Nullable Throwable cause, boolean retriable) {
    super(message, cause);
    this.retriable = retriable;
  }

  /** Going back to the last commit may cure it: a timeout, an outage, a fenced writer. */
  public static LogException retriable(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, true);
  }

  /** Only a person can cure it: a missing permission, a wrong setting, a lost offset. */
  public static LogException fatal(String message, @Nullable Throwable cause) {
    return new LogException(message, cause, false);
  }

  public boolean isRetriable() {
    return retriable;
  }
}
