package io.millrace.ops.cli;

import io.millrace.Maintenance;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.ops.internal.Text;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Shows, confirms and runs {@link Maintenance#cleanUp}. */
@Command(name = "clean-up", description = "Delete the topics that only earlier versions used.")
final class CleanUpCommand extends OfflineCommand {

  @Mixin UserCode code = new UserCode();
  @Mixin Consent consent = new Consent();

  CleanUpCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Cluster cluster, Config config) {
    Topology topology = code.topology();
    List<String> topics = Maintenance.unusedTopics(topology, config);
    list(
        "topics",
        "Cleaning up '%s' on %s drains it, and deletes these topics:"
            .formatted(cluster.id(), config.bootstrapServers()),
        topics);
    if (topics.isEmpty()) {
      terminal.say(
          "This topology uses every internal topic of '"
              + cluster.id()
              + "'. There is nothing to delete");
      return;
    }
    if (consent.isGiven(terminal, cluster.id())) {
      try (var unused = new ProgressPrinter(terminal, "Restoring state, draining and deleting")) {
        Maintenance.cleanUp(topology, config);
      }
      terminal.put("done", true);
      terminal.say("Deleted " + Text.count(topics.size(), "topic"));
    }
  }
}
