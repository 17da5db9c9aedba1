package io.millrace.state;

/** Bytes that a codec cannot decode. The message holds nothing of them, so it is safe to log. */
public final class CodecException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public CodecException(String message) {
    super(message);
  }
}
