package io.millrace.ops.cli;

import static java.util.Objects.requireNonNull;

import io.millrace.ops.internal.Text;
import io.millrace.status.Application;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;

/** Compares the group's committed offsets with the ends of its inputs and exchanges. */
@Command(name = "lag", description = "Show the offsets left to read, by partition.")
final class LagCommand extends ApplicationCommand {

  LagCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run() {
    try (Cluster cluster = connect()) {
      Map<TopicPartition, Long> positions = positions(cluster);
      List<TopicPartition> partitions =
          positions.keySet().stream()
              .map(TopicPartition::topic)
              .distinct()
              .sorted()
              .flatMap(name -> cluster.topic(name).stream())
              .flatMap(topic -> Cluster.partitions(topic).stream())
              .toList();
      if (partitions.isEmpty()) {
        terminal.put("partitions", List.of());
        terminal.say(
            "'"
                + cluster.id()
                + "' has committed no offsets yet, so the cluster does not know its inputs");
        return;
      }
      Map<TopicPartition, Long> starts = cluster.offsets(partitions, OffsetSpec.earliest());
      Map<TopicPartition, Long> ends = cluster.offsets(partitions, OffsetSpec.latest());
      List<List<?>> rows = new ArrayList<>();
      List<TopicPartition> gone = new ArrayList<>();
      Map<String, Long> bySink = new TreeMap<>();
      long total = 0;
      for (TopicPartition partition : partitions) {
        long start = requireNonNull(starts.get(partition));
        long end = requireNonNull(ends.get(partition));
        long position = positions.getOrDefault(partition, start);
        long lag = Math.max(0, end - Math.max(start, position));
        total += lag;
        sinkOf(cluster, partition).ifPresent(sink -> bySink.merge(sink, lag, Long::sum));
        rows.add(List.of(partition.topic(), partition.partition(), position, end, lag));
        if ((position < start || position > end)
            && !is(cluster, partition, Application.Role.EXCHANGE)) {
          gone.add(partition);
        }
      }
      terminal.say("'" + cluster.id() + "' has " + Text.count(total, "offset") + " left to read");
      bySink.forEach(
          (sink, lag) ->
              terminal.say(
                  "Of those, the sink '%s' has yet to publish %s"
                      .formatted(sink, Text.count(lag, "offset"))));
      terminal.put("lag", total);
      terminal.put("sinks", bySink);
      terminal.put("gone", gone.stream().map(TopicPartition::toString).toList());
      terminal.table("partitions", List.of("topic", "partition", "position", "end", "lag"), rows);
      gone.forEach(
          partition ->
              terminal.note(
                  "The position in "
                      + partition
                      + " is no longer in the log, which stops the application"));
    }
  }

  private static Map<TopicPartition, Long> positions(Cluster cluster) {
    Map<TopicPartition, Long> positions = new HashMap<>();
    cluster
        .application
        .starts()
        .forEach(
            (topic, offsets) ->
                offsets.forEach(
                    (number, offset) -> positions.put(new TopicPartition(topic, number), offset)));
    Cluster.await(
            cluster.admin.listConsumerGroupOffsets(cluster.id()).partitionsToOffsetAndMetadata())
        .forEach(
            (partition, committed) -> {
              // An offset in the progress topic only fences: it says nothing of reading.
              if (committed != null && !is(cluster, partition, Application.Role.PROGRESS)) {
                positions.put(partition, committed.offset());
              }
            });
    return positions;
  }

  /** The sink connector whose output waits in this partition, if any. */
  private static Optional<String> sinkOf(Cluster cluster, TopicPartition partition) {
    return cluster.application.operators().stream()
        .filter(operator -> operator.kind().equals("outbox"))
        .map(Application.Operator::name)
        .filter(
            name ->
                partition
                    .topic()
                    .matches(Pattern.quote(cluster.id() + "-" + name) + "-exchange(-\\d+)?"))
        .findAny();
  }

  private static boolean is(Cluster cluster, TopicPartition partition, Application.Role role) {
    return cluster.application.topics().stream()
        .anyMatch(topic -> topic.role() == role && topic.name().equals(partition.topic()));
  }
}
