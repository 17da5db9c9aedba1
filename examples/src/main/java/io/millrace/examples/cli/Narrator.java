package io.millrace.examples.cli;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;

/** Prints what a run does, each line with the time since it began. */
public final class Narrator {
  private final PrintWriter out;
  private final long startNanos = System.nanoTime();

  /** Starts the clock. */
  public Narrator(PrintWriter out) {
    this.out = out;
  }

  /** Prints a line, given as for {@link String#format}. */
  @SuppressWarnings("AnnotateFormatMethod")
  public void say(String format, Object... arguments) {
    String line = String.format(Locale.ROOT, format, arguments);
    out.printf(Locale.ROOT, "%3d s  %s%n", elapsed().toSeconds(), line).flush();
  }

  /** The time since the run began. */
  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }
}
