package io.millrace.status;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Why an application could not be built or started, or has stopped, and what to do about it. Its
 * message and its printed stack trace are {@linkplain SafeLog#clean(String) safe to log}.
 */
public class MillraceException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MillraceException(String message) {
    super(clean(message));
  }

  public MillraceException(String message, @Nullable Throwable cause) {
    super(clean(message), cause);
  }

  private MillraceException(List<String> lines) {
    super(lines.stream().map(SafeLog::clean).collect(Collectors.joining("\n  - ")));
  }

  /** Several reasons at once: the first line is a heading, and each other an item below it. */
  public static MillraceException listing(List<String> lines) {
    return new MillraceException(lines);
  }

  private static String clean(String message) {
    return SafeLog.clean(String.valueOf(message));
  }

  /** The JVM prints an uncaught exception this way, and a cause may quote a record. */
  @Override
  public void printStackTrace(PrintStream out) {
    SafeLog.clean(this).printStackTrace(out);
  }

  @Override
  public void printStackTrace(PrintWriter out) {
    SafeLog.clean(this).printStackTrace(out);
  }
}
