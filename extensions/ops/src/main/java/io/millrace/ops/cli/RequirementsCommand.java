package io.millrace.ops.cli;

import io.millrace.Requirements;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.status.MillraceException;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourceType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints {@link Requirements} as a shell script. */
@Command(
    name = "requirements",
    description = "Print the commands that create the required topics and ACLs.")
final class RequirementsCommand extends ApplicationCommand {

  @Mixin UserCode code = new UserCode();

  @Option(
      names = "--principal",
      paramLabel = "NAME",
      description = "Who is given access. By default User:<application id>.")
  @Nullable String principal;

  @Option(
      names = "--width",
      paramLabel = "TASKS",
      description =
          "Overrides width. With a width, no cluster is asked; without, the cluster gives width and generation.")
  @Nullable Integer width;

  @Option(
      names = "--generation",
      paramLabel = "N",
      description = "For the topics after a resize. The first one makes generation 1.")
  @Nullable Integer generation;

  /** An ACL in JSON, with the names of Kafka's own constants. */
  record Acl(
      ResourceType resourceType, String name, PatternType patternType, AclOperation operation) {
    Acl(Requirements.Acl acl) {
      this(
          acl.resource().resourceType(),
          acl.resource().name(),
          acl.resource().patternType(),
          acl.operation());
    }
  }

  RequirementsCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run() {
    Topology topology = code.topology();
    Map<Object, Object> settings = settings();
    if (width != null) {
      settings.put("width", width);
    }
    int present = 0;
    if (!settings.containsKey("width")) {
      if (!settings.containsKey(BOOTSTRAP_SERVERS)) {
        throw new MillraceException("Give --width: as a rule, the widest input's partition count");
      }
      try (Cluster cluster = connect()) {
        settings.put("width", cluster.application.width());
        present = cluster.application.generation();
      }
    }
    // A configuration must name brokers, though none is contacted.
    settings.putIfAbsent(BOOTSTRAP_SERVERS, "unused.invalid:9092");
    Config config = Config.from(settings);
    Requirements needs =
        Requirements.of(topology, config, Objects.requireNonNullElse(generation, present));
    terminal.put("internalTopics", needs.internalTopics());
    terminal.put("userTopics", needs.userTopics());
    terminal.put("acls", needs.acls().stream().map(Acl::new).toList());
    terminal.put("unlisted", needs.unlisted());
    needs
        .commands(Objects.requireNonNullElse(principal, "User:" + config.applicationId()))
        .lines()
        .forEach(terminal::say);
  }
}
