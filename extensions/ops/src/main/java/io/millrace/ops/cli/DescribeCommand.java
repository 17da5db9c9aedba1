package io.millrace.ops.cli;

import io.millrace.ops.internal.Text;
import io.millrace.status.Application;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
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
      terminal.put("running", !members.isEmpty());
      terminal.put("width", application.width());
      terminal.put("generation", application.generation());
      application.unfinished().ifPresent(job -> terminal.put("unfinished", job));
      terminal.table(
          "operators",
          List.of("operator", "kind", "parameters", "state"),
          application.operators().stream().map(DescribeCommand::row).toList());
      terminal.table(
          "workers",
          List.of("worker", "host", "tasks"),
          members.stream()
              .sorted(Comparator.comparing(DescribeCommand::name))
              .map(DescribeCommand::row)
              .toList());
      terminal.table(
          "topics",
          List.of("internalTopic", "partitions"),
          application.topics().stream()
              .<List<?>>map(topic -> List.of(topic.name(), topic.partitions()))
              .toList());
    }
  }

  private static List<?> row(Application.Operator operator) {
    return List.of(
        operator.name(), operator.kind(), operator.parameters(), operator.stateFormats());
  }

  /** A worker's tasks are its partitions of the progress topic. */
  private static List<?> row(MemberDescription member) {
    List<Integer> tasks =
        member.assignment().topicPartitions().stream()
            .map(TopicPartition::partition)
            .sorted()
            .toList();
    return List.of(name(member), member.host().replaceFirst("^/", ""), tasks);
  }

  private static String name(MemberDescription member) {
    return member.groupInstanceId().orElse(member.consumerId());
  }
}
