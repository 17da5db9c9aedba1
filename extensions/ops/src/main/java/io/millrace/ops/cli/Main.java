package io.millrace.ops.cli;

import io.millrace.status.MillraceException;
import io.millrace.status.SafeLog;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The {@code millrace} command. It exits with 0, with 1 after a failure, or with 2 for bad usage.
 */
@Command(
    name = "millrace",
    description = "Looks after a Millrace application.",
    synopsisSubcommandLabel = "COMMAND")
public final class Main {
  private static final int FAILED = 1;
  private static final int BAD_USAGE = 2;
  private static final String JSON = "--json";

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-v", "--verbose"},
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show the log, and a failure's stack trace.")
  boolean verbose;

  @Option(
      names = JSON,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Print the result or the failure as one JSON object.")
  boolean json;

  private final Terminal terminal;

  private Main(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Runs one command, and exits. */
  public static void main(String[] arguments) {
    VerboseLog.install();
    System.exit(run(Terminal.ofProcess(), arguments));
  }

  static int run(Terminal terminal, String... arguments) {
    int code =
        new Main(terminal).execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
    terminal.finish();
    return code;
  }

  private int execute(String[] arguments) {
    try {
      CommandLine.ParseResult parsed = commands().parseArgs(arguments);
      if (CommandLine.printHelpIfRequested(parsed)) {
        return 0;
      }
      if (json) {
        terminal.useJson();
      }
      if (verbose) {
        VerboseLog.showOn(terminal);
      }
      return new CommandLine.RunLast().execute(parsed);
    } catch (CommandLine.ParameterException mistake) {
      // The parser may have stopped before it came to the option.
      if (List.of(arguments).contains(JSON)) {
        terminal.useJson();
      }
      String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
      report(new MillraceException(mistake.getMessage() + ". See '" + command + " --help'"));
      return BAD_USAGE;
    } catch (RuntimeException | Error e) {
      Throwable failure =
          e instanceof CommandLine.ExecutionException && e.getCause() != null ? e.getCause() : e;
      report(failure);
      if (verbose) {
        SafeLog.clean(failure).printStackTrace(terminal.err());
      }
      return FAILED;
    }
  }

  private void report(Throwable thrown) {
    Failure failure = Failure.of(thrown);
    terminal.put("error", failure);
    terminal.note("millrace: " + failure.line());
  }

  private CommandLine commands() {
    return new CommandLine(this)
        .addSubcommand(new DescribeCommand(terminal))
        .addSubcommand(new LagCommand(terminal))
        .addSubcommand(new RequirementsCommand(terminal))
        .addSubcommand(new DeadLettersCommand(terminal))
        .addSubcommand(new RedriveCommand(terminal))
        .addSubcommand(new SkipCommand(terminal))
        .addSubcommand(new DrainCommand(terminal))
        .addSubcommand(new CleanUpCommand(terminal))
        .addSubcommand(new ResizeCommand(terminal))
        .addSubcommand(new ResetCommand(terminal))
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpLongOptionsMaxWidth(28)
        // Or a mistaken @settings.properties would be echoed as unknown arguments.
        .setExpandAtFiles(false);
  }
}
