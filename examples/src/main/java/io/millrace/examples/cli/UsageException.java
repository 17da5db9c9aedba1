package io.millrace.examples.cli;

/** A mistake on the command line. Its message is for the person who typed it. */
public final class UsageException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Says what is wrong, and what to type instead. */
  public UsageException(String message) {
    super(message);
  }
}
