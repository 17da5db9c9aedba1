package io.millrace.state;

/**
 * A codec failed for a passing reason, such as a schema registry being down. The data is not bad.
 */
public final class CodecUnavailableException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CodecUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
