package io.millrace.ops.cli;

import io.millrace.Maintenance;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.status.Application;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Shows, confirms and runs {@link Maintenance#resize}. */
@Command(name = "resize", description = "Change the width, and keep all state.")
final class ResizeCommand extends OfflineCommand {

  @Option(
      names = "--width",
      required = true,
      paramLabel = "TASKS",
      description = "The new width. The present one cancels an interrupted resize.")
  int width;

  @Mixin UserCode code = new UserCode();
  @Mixin Consent consent = new Consent();

  ResizeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run(Cluster cluster, Config given) {
    Config config = given.withWidth(width);
    Topology topology = code.topology();
    Application application = cluster.application;
    List<String> unused = Maintenance.unusedTopics(topology, config);
    terminal.put("fromWidth", application.width());
    terminal.put("toWidth", width);
    if (width == application.width()) {
      terminal.say("'%s' already has a width of %d".formatted(cluster.id(), width));
      if (application.unfinished().isEmpty() && unused.isEmpty()) {
        return;
      }
      list(
          "unusedTopics",
          "This ends any interrupted resize, and deletes those of these topics that it left behind:",
          unused);
    } else {
      terminal.say(
          "Resizing '%s' on %s from %d to %d tasks drains it, and copies its state into new topics."
              .formatted(cluster.id(), config.bootstrapServers(), application.width(), width));
      list(
          "copiedTopics",
          "These are then deleted:",
          application.topics().stream()
              .filter(
                  topic ->
                      topic.role() != Application.Role.META
                          && topic.role() != Application.Role.DEAD_LETTERS)
              .map(Application.Topic::name)
              .filter(name -> !unused.contains(name))
              .toList());
      list(
          "unusedTopics",
          application.unfinished().isEmpty()
              ? "These are deleted and NOT copied, because this topology does not use them:"
              : "These are deleted and NOT copied, but for those that the interrupted run was filling:",
          unused);
    }
    if (consent.isGiven(terminal, cluster.id())) {
      try (var progress = new ProgressPrinter(terminal, "Checking the cluster")) {
        Maintenance.resize(topology, config, width, progress::at);
      }
      terminal.put("done", true);
      terminal.say(
          "The width is %d. Start the instances with that width, or with none set"
              .formatted(width));
    }
  }
}
