package io.millrace.state.internal;

/** Bytes that Millrace wrote itself and cannot read back. Always stops the application. */
public final class CorruptDataException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CorruptDataException(String message) {
    super(message);
  }

  public CorruptDataException(String message, Throwable cause) {
    super(message, cause);
  }
}
