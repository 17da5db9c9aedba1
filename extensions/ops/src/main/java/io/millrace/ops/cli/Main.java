package io.millrace.ops.cli;

import io.millrace.status.MillraceException;
import java.io.IOException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.ApiException;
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

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  /** Runs one command, and exits. */
  public static void main(String[] arguments) {
    System.exit(run(Terminal.ofProcess(), arguments));
  }

  static int run(Terminal terminal, String... arguments) {
    int code =
        new CommandLine(new Main())
            .addSubcommand(new DescribeCommand(terminal))
            .addSubcommand(new LagCommand(terminal))
            .addSubcommand(new RequirementsCommand(terminal))
            .addSubcommand(new DeadLettersCommand(terminal))
            .addSubcommand(new RedriveCommand(terminal))
            .addSubcommand(new DrainCommand(terminal))
            .addSubcommand(new CleanUpCommand(terminal))
            .addSubcommand(new ResizeCommand(terminal))
            .addSubcommand(new ResetCommand(terminal))
            .setOut(terminal.out())
            .setErr(terminal.err())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setUsageHelpLongOptionsMaxWidth(28)
            // Or a mistaken @settings.properties would be echoed as unknown arguments.
            .setExpandAtFiles(false)
            .setParameterExceptionHandler(
                (mistake, unused) -> {
                  String command = mistake.getCommandLine().getCommandSpec().qualifiedName();
                  terminal.error(mistake.getMessage() + ". See '" + command + " --help'");
                  return BAD_USAGE;
                })
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> {
                  terminal.error(explain(failure));
                  return FAILED;
                })
            .execute(arguments.length == 0 ? new String[] {"--help"} : arguments);
    terminal.out().flush();
    return code;
  }

  /**
   * Quotes only messages that are known to hold no secret: a client's parser may quote a password.
   */
  private static String explain(Throwable failure) {
    if (failure instanceof MillraceException || failure instanceof ConfigException) {
      return String.valueOf(failure.getMessage());
    }
    String name = failure.getClass().getSimpleName();
    if (failure instanceof ApiException || failure instanceof IOException) {
      return name + ": " + failure.getMessage();
    }
    if (failure.getCause() != null) {
      return (failure instanceof KafkaException ? failure.getMessage() + ": " : "")
          + explain(failure.getCause());
    }
    return name;
  }
}
