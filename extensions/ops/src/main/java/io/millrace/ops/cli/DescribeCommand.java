package io.millrace.ops.cli;

import io.millrace.status.Application;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;

/** Describes an application from the cluster alone. */
@Command(
    name = "describe",
    description = "Show an application's width, operators, workers and topics.")
final class DescribeCommand extends ApplicationCommand {

  DescribeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run() {
    try (Cluster cluster = connect()) {
      Application application = cluster.application;
      Collection<MemberDescription> members = cluster.members();
      terminal.say("Application  " + cluster.id());
      terminal.say(
          "State        "
              + (members.isEmpty()
                  ? "stopped"
                  : "running, with " + Text.count(members.size(), "worker")));
      terminal.say("Width        " + application.width());
      terminal.say("Generation   " + application.generation());
      application
          .unfinished()
          .ifPresent(
              job -> terminal.say("Unfinished   " + job + ": no instance starts until it is done"));
      if (!application.operators().isEmpty()) {
        terminal.table(
            List.of("OPERATOR", "KIND", "PARAMETERS", "STATE"),
            application.operators().stream().map(DescribeCommand::row).toList());
      }
      if (!members.isEmpty()) {
        terminal.table(
            List.of("WORKER", "HOST", "TASKS"),
            members.stream()
                .sorted(Comparator.comparing(DescribeCommand::name))
                .map(DescribeCommand::row)
                .toList());
      }
      terminal.table(
          List.of("INTERNAL TOPIC", "PARTITIONS"),
          application.topics().stream()
              .<List<?>>map(topic -> List.of(topic.name(), topic.partitions()))
              .toList());
    }
  }

  private static List<?> row(Application.Operator operator) {
    return List.of(
        operator.name(),
        operator.kind(),
        operator.parameters(),
        String.join(", ", operator.stateFormats()));
  }

  /** A worker's tasks are its partitions of the progress topic. */
  private static List<?> row(MemberDescription member) {
    String tasks =
        member.assignment().topicPartitions().stream()
            .map(TopicPartition::partition)
            .sorted()
            .map(String::valueOf)
            .collect(Collectors.joining(" "));
    return List.of(name(member), member.host().replaceFirst("^/", ""), tasks);
  }

  private static String name(MemberDescription member) {
    return member.groupInstanceId().orElse(member.consumerId());
  }
}
