package io.millrace.examples.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;

/**
 * One of the commands of {@code examples/run}.
 *
 * @param synopsis its operands and options
 */
public record Example(String name, String synopsis, String summary, Body body) {
  /** Runs an example, and returns if it succeeds. */
  public interface Body {
    void run(List<String> arguments, PrintWriter out) throws IOException, InterruptedException;
  }

  /** How to call it, and what it does. */
  public String usage() {
    return ("examples/run " + name + " " + synopsis).strip() + "\n" + summary.indent(4);
  }
}
