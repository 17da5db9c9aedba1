package io.millrace.ops.cli;

import io.millrace.status.MillraceException;
import picocli.CommandLine.Option;

/** The options of a command that cannot be undone, and the question that it asks. */
final class Consent {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask. Needed where there is no terminal.")
  boolean yes;

  @Option(names = "--dry-run", description = "Only show what would be done.")
  boolean dryRun;

  /** Says whether to go on with what has just been shown. Throws if the answer is no. */
  boolean isGiven(Terminal terminal, String applicationId) {
    terminal.put("dryRun", dryRun);
    if (dryRun || yes) {
      return !dryRun;
    }
    if (!terminal.canAsk()) {
      throw new MillraceException(
          "Nothing was changed: there is no terminal to confirm on. Add --yes to go on");
    }
    String answer = terminal.ask("This cannot be undone. Type " + applicationId + " to go on: ");
    if (answer == null || !answer.strip().equals(applicationId)) {
      throw new MillraceException(
          "Nothing was changed: the answer was not '" + applicationId + "'");
    }
    return true;
  }
}
