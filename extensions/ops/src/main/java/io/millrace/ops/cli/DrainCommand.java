package io.millrace.ops.cli;

import io.millrace.Maintenance;
import io.millrace.Topology;
import io.millrace.config.Config;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Runs {@link Maintenance#drain}. */
@Command(name = "drain", description = "Process the records that are on their way between tasks.")
final class DrainCommand extends OfflineCommand {

  @Mixin UserCode code = new UserCode();

  DrainCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Cluster cluster, Config config) {
    Topology topology = code.topology();
    try (var unused = new ProgressPrinter(terminal, "Restoring state and draining the exchanges")) {
      Maintenance.drain(topology, config);
    }
    terminal.put("done", true);
    terminal.say("The exchanges of '" + cluster.id() + "' are empty");
  }
}
