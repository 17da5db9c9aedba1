package io.millrace.ops.cli;

import static java.util.Objects.requireNonNull;

import io.millrace.Maintenance;
import io.millrace.ops.internal.Text;
import io.millrace.status.Lag;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import picocli.CommandLine.Command;

/** Compares the group's committed offsets with the ends of its inputs and exchanges. */
@Command(name = "lag", description = "Show how far it is behind, by input and by partition.")
final class LagCommand extends ApplicationCommand {

  LagCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  void run() {
    try (Cluster cluster = connect()) {
      List<Lag> lags = Maintenance.lags(cluster.config);
      if (lags.isEmpty()) {
        terminal.put("partitions", List.of());
        terminal.say(
            "'"
                + cluster.id()
                + "' has no offsets in inputs or exchanges, so its lag is unknown. It has committed none yet, or they were deleted or have expired");
        return;
      }
      long total = lags.stream().mapToLong(Lag::records).sum();
      terminal.say("'" + cluster.id() + "' has " + Text.count(total, "offset") + " left to read");
      terminal.put("lag", total);
      tellSinks(lags);
      terminal.table(
          "inputs",
          List.of("topic", "lag", "seconds"),
          byName(lags, Lag.Kind.INPUT).entrySet().stream()
              .<List<?>>map(
                  input ->
                      List.of(input.getKey(), records(input.getValue()), seconds(input.getValue())))
              .toList());
      terminal.table(
          "partitions",
          List.of("topic", "partition", "position", "end", "lag", "seconds"),
          lags.stream()
              .<List<?>>map(
                  lag ->
                      List.of(
                          lag.topic(),
                          lag.partition(),
                          lag.position(),
                          lag.end(),
                          lag.records(),
                          lag.behind().toSeconds()))
              .toList());
      tellGone(
          cluster, byName(lags, Lag.Kind.INPUT).values().stream().flatMap(List::stream).toList());
    }
  }

  private void tellSinks(List<Lag> lags) {
    Map<String, Long> bySink = new TreeMap<>();
    byName(lags, Lag.Kind.SINK).forEach((sink, own) -> bySink.put(sink, records(own)));
    bySink.forEach(
        (sink, lag) ->
            terminal.say(
                "Of those, the sink '%s' has yet to publish %s"
                    .formatted(sink, Text.count(lag, "offset"))));
    terminal.put("sinks", bySink);
  }

  private void tellGone(Cluster cluster, List<Lag> inputs) {
    Map<TopicPartition, Long> starts =
        cluster.offsets(
            inputs.stream().map(LagCommand::partitionOf).toList(), OffsetSpec.earliest());
    List<String> gone =
        inputs.stream()
            .filter(
                lag ->
                    lag.position() < requireNonNull(starts.get(partitionOf(lag)))
                        || lag.position() > lag.end())
            .map(lag -> partitionOf(lag).toString())
            .toList();
    terminal.put("gone", gone);
    gone.forEach(
        partition ->
            terminal.note(
                "The position in "
                    + partition
                    + " is no longer in the log, which stops the application"));
  }

  private static Map<String, List<Lag>> byName(List<Lag> lags, Lag.Kind kind) {
    return lags.stream()
        .filter(lag -> lag.kind() == kind)
        .collect(Collectors.groupingBy(Lag::name, TreeMap::new, Collectors.toList()));
  }

  private static long records(List<Lag> lags) {
    return lags.stream().mapToLong(Lag::records).sum();
  }

  private static long seconds(List<Lag> lags) {
    return lags.stream().mapToLong(lag -> lag.behind().toSeconds()).max().orElse(0);
  }

  private static TopicPartition partitionOf(Lag lag) {
    return new TopicPartition(lag.topic(), lag.partition());
  }
}
