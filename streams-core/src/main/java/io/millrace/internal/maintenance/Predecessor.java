package io.millrace.internal.maintenance;

import io.millrace.connect.StartAt;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.status.MillraceException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The application whose state a seeding takes over. Its rows and its offsets are read at different
 * moments, and fit together only if it has stood still all along. One thread owns it.
 */
final class Predecessor {
  private static final String CHANGELOG = "-changelog";

  private final Offline offline;
  private final Log log;
  private final List<SourceSpec<?, ?>> inputs;
  private final SourceSpec<?, ?> rows;
  private final List<Partition> partitionsOfRows;
  private final String heading;
  private @Nullable Map<Partition, Long> endsOfRows;

  Predecessor(
      Offline offline,
      Plan plan,
      String operator,
      SourceSpec<?, ?> rows,
      List<Partition> partitionsOfRows,
      String heading) {
    this.offline = offline;
    this.log = offline.log;
    this.inputs =
        plan.operator(operator).sources().stream()
            .<SourceSpec<?, ?>>map(index -> plan.sources().get(index).node().spec())
            .toList();
    this.rows = rows;
    this.partitionsOfRows = partitionsOfRows;
    this.heading = heading;
  }

  /** Call it before the seeding, and again when all rows have been read. */
  void requireStopped() {
    for (String group : groups()) {
      if (!offline.hasStopped(group)) {
        throw refusal(
            "the application '%s' is still running, so its rows and its offsets do not fit together. Stop it, wait until its group is empty, and seed again"
                .formatted(group));
      }
    }
    Map<Partition, Long> ends = log.endOffsets(partitionsOfRows);
    if (endsOfRows != null && !endsOfRows.equals(ends)) {
      throw refusal(rows.name() + " is still being written. Stop its writer, and seed again");
    }
    endsOfRows = ends;
    offline.meta.read();
    inputs.forEach(this::requireOffsetsAsNoted);
  }

  /** A source's start is fixed once, which may have been at an earlier try. */
  private void requireOffsetsAsNoted(SourceSpec<?, ?> input) {
    if (!(input.startAt() instanceof StartAt.Group group)) {
      return;
    }
    List<String> started = offline.meta.startedTopics().stream().filter(input::reads).toList();
    for (TopicInfo topic : log.describe(started).values()) {
      Map<Integer, Long> noted = offline.meta.starts().getOrDefault(topic.id(), Map.of());
      log.committed(group.groupId(), LogScan.partitions(topic))
          .forEach(
              (partition, committed) -> {
                Long start = noted.get(partition.number());
                if (start != null && start != committed.offset()) {
                  throw refusal(
                      "the application '%s' has run since this one took over its offset in %s, so the records in between would count twice. Call Maintenance.reset, and seed again"
                          .formatted(group.groupId(), partition));
                }
              });
    }
  }

  private Set<String> groups() {
    Set<String> groups = new TreeSet<>();
    for (SourceSpec<?, ?> input : inputs) {
      if (input.startAt() instanceof StartAt.Group group) {
        groups.add(group.groupId());
      }
    }
    rows.topics().forEach(topic -> ownerOf(topic).ifPresent(groups::add));
    return groups;
  }

  /**
   * Kafka Streams names a changelog {@code <group>-<store>-changelog}, and both may hold dashes.
   */
  private Optional<String> ownerOf(String topic) {
    int end = topic.endsWith(CHANGELOG) ? topic.length() - CHANGELOG.length() : 0;
    for (; end > 0; end = topic.lastIndexOf('-', end - 1)) {
      if (log.groupExists(topic.substring(0, end))) {
        return Optional.of(topic.substring(0, end));
      }
    }
    return Optional.empty();
  }

  private MillraceException refusal(String causeAndFix) {
    return new MillraceException(heading + ": " + causeAndFix);
  }
}
