package io.millrace.ops.cli;

import io.millrace.Maintenance;
import io.millrace.config.Config;
import io.millrace.status.Application;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Shows, confirms and runs {@link Maintenance#reset}. */
@Command(name = "reset", description = "Delete all state, offsets and dead letters.")
final class ResetCommand extends OfflineCommand {

  @Mixin Consent consent = new Consent();

  ResetCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Cluster cluster, Config config) {
    List<String> ledger =
        Ledger.existsAndIsOurs(cluster) ? List.of(Ledger.topic(cluster)) : List.of();
    list(
        "topics",
        "Resetting '%s' on %s deletes its offsets, and these topics with all state and dead letters:"
            .formatted(cluster.id(), config.bootstrapServers()),
        Stream.concat(
                cluster.application.topics().stream().map(Application.Topic::name), ledger.stream())
            .toList());
    terminal.say(
        "Inputs and outputs are kept. The next start is a first one, so it may write the same output again.");
    if (consent.isGiven(terminal, cluster.id())) {
      try (var unused = new ProgressPrinter(terminal, "Deleting the group and the topics")) {
        Maintenance.reset(config);
        // Last: dead letters that outlived it would be sent a second time.
        Cluster.await(cluster.admin.deleteTopics(ledger).all());
      }
      terminal.put("done", true);
      terminal.say("'" + cluster.id() + "' has been reset");
    }
  }
}
