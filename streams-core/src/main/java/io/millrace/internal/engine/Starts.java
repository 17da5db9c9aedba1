package io.millrace.internal.engine;

import io.millrace.connect.StartAt;
import io.millrace.connect.internal.SourceSpec;
import io.millrace.internal.input.Inputs.InputPartition;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.upgrade.MetaTopic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Works out where sources start in the topics that the application has not read before. */
record Starts(Plan plan, Log log, MetaTopic meta) {
  /** Fixed once, or a crash before the first commit would move "latest" on and skip records. */
  List<MetaTopic.Start> resolve(List<InputPartition> inputs) {
    Map<String, List<InputPartition>> byTopic =
        inputs.stream()
            .collect(
                Collectors.groupingBy(InputPartition::topicId, TreeMap::new, Collectors.toList()));
    byTopic.keySet().removeAll(meta.starts().keySet());
    List<MetaTopic.Start> starts = new ArrayList<>();
    byTopic.forEach(
        (topicId, ofTopic) -> {
          SourceSpec<?, ?> source = ofTopic.get(0).source().node().spec();
          // A topic that came after its pattern's first start has only records from after that
          // start.
          boolean cameLater = source.pattern() != null && meta.starts().containsKey(source.name());
          if (!(source.startAt() instanceof StartAt.Earliest) && !cameLater) {
            List<Partition> partitions = ofTopic.stream().map(InputPartition::partition).toList();
            Map<Integer, Long> offsets = new TreeMap<>();
            startOffsets(source.startAt(), partitions)
                .forEach((partition, offset) -> offsets.put(partition.number(), offset));
            starts.add(new MetaTopic.Start(partitions.get(0).topic(), topicId, offsets));
          }
        });
    for (Plan.PlannedSource planned : plan.sources()) {
      SourceSpec<?, ?> source = planned.node().spec();
      if (source.pattern() != null && !meta.starts().containsKey(source.name())) {
        starts.add(new MetaTopic.Start(source.name(), source.name(), Map.of()));
      }
    }
    return starts;
  }

  private Map<Partition, Long> startOffsets(StartAt start, List<Partition> partitions) {
    Map<Partition, Long> offsets = new HashMap<>();
    if (start instanceof StartAt.Timestamp at) {
      offsets.putAll(log.offsetsAt(partitions, Math.max(0, at.time().toEpochMilli())));
    } else if (start instanceof StartAt.Group other) {
      if (!log.groupExists(other.groupId())) {
        Mistakes.report(
            ClusterSetup.HEADING,
            List.of(
                "The group '"
                    + other.groupId()
                    + "', whose offsets a source is to start at, does not exist. Correct the name"));
      }
      log.committed(other.groupId(), partitions)
          .forEach((partition, committed) -> offsets.put(partition, committed.offset()));
    } else if (start instanceof StartAt.Offsets given) {
      String topic = partitions.get(0).topic();
      given
          .offsets()
          .getOrDefault(topic, Map.of())
          .forEach((number, offset) -> offsets.put(new Partition(topic, number), offset));
    } else {
      offsets.putAll(log.endOffsets(partitions));
    }
    checkStartOffsets(offsets, partitions);
    return offsets;
  }

  private void checkStartOffsets(Map<Partition, Long> offsets, List<Partition> partitions) {
    Map<Partition, Long> oldest = log.startOffsets(partitions);
    Map<Partition, Long> ends = log.endOffsets(partitions);
    List<String> mistakes = new ArrayList<>();
    offsets.forEach(
        (partition, offset) -> {
          Long first = oldest.get(partition);
          Long end = ends.get(partition);
          if (first == null || end == null || offset < first || offset > end) {
            mistakes.add(
                "A source is to start at offset %d of %s, which %s. Correct its startAt(...)"
                    .formatted(
                        offset,
                        partition,
                        first == null ? "it does not read" : "holds only " + first + " to " + end));
          }
        });
    Mistakes.report(ClusterSetup.HEADING, mistakes);
  }
}
