package io.millrace.status;

import org.jspecify.annotations.Nullable;

/** Why an application could not be built or started, or has stopped, and what to do about it. */
public class MillraceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MillraceException(String message) {
    super(message);
  }

  public MillraceException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
