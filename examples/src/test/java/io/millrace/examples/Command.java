package io.millrace.examples;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** What {@code examples/run} did. */
record Command(int exitCode, String out, String err) {
  static Command run(String... words) throws InterruptedException {
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode = Main.run(List.of(words), new PrintWriter(out), new PrintWriter(err));
    return new Command(exitCode, out.toString(), err.toString());
  }
}
