package io.millrace.state;

/**
 * Bytes that a codec cannot decode, or a value that it cannot encode. The message holds nothing of
 * either, so it is safe to log.
 */
public final class CodecException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CodecException(String message) {
    super(message);
  }
}
