package io.millrace.internal.input;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.log.TopicInfo;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.wire.Topics;
import io.millrace.status.MillraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the partitions that a plan's sources read, and where to start in each. */
public final class Inputs {
  /** One input partition. */
  public record InputPartition(
      Plan.PlannedSource source, Partition partition, String topicId, int partitionsInTopic) {}

  /** Where a task takes up a partition, and where that partition ended at a moment. */
  public record Start(
      InputPartition input,
      long position,
      @Nullable Committed committed,
      long end,
      long endMillis) {}

  private Inputs() {}

  /** The partitions as they are now. Fails if a topic or partition that is named is missing. */
  public static List<InputPartition> find(Log log, Plan plan, Topics internal) {
    Set<String> names = new TreeSet<>();
    plan.sources().forEach(source -> names.addAll(source.node().spec().topics()));
    if (plan.sources().stream().anyMatch(source -> source.node().spec().pattern() != null)) {
      log.topics().stream()
          .filter(topic -> !internal.isInternal(topic) && !readers(plan, topic).isEmpty())
          .forEach(names::add);
    }
    Map<String, TopicInfo> found = log.describe(names);
    List<InputPartition> inputs = new ArrayList<>();
    List<String> mistakes = new ArrayList<>();
    for (String name : names) {
      List<Plan.PlannedSource> readers = readers(plan, name);
      TopicInfo topic = found.get(name);
      if (readers.size() > 1) {
        mistakes.add(Mistakes.readTwice(name));
      } else if (topic != null) {
        addPartitions(readers.get(0), topic, inputs, mistakes);
      } else if (readers.get(0).node().spec().pattern() == null) {
        mistakes.add(
            "The input topic '" + name + "' does not exist. Create it, or correct the name");
      }
    }
    Mistakes.report("The inputs cannot be read", mistakes);
    return inputs;
  }

  public static List<Start> starts(
      Log log, Deployment deployment, List<InputPartition> inputs, long nowMillis) {
    if (inputs.isEmpty()) {
      return List.of();
    }
    List<Partition> partitions = inputs.stream().map(InputPartition::partition).toList();
    Map<Partition, Committed> committed =
        log.committed(deployment.config().applicationId(), partitions);
    Map<Partition, Long> oldest = log.startOffsets(partitions);
    Map<Partition, Long> ends = log.endOffsets(partitions);
    List<Start> starts = new ArrayList<>();
    for (InputPartition input : inputs) {
      Partition partition = input.partition();
      long first = requireNonNull(oldest.get(partition));
      long end = requireNonNull(ends.get(partition));
      Committed last = committed.get(partition);
      long position =
          last != null
              ? last.offset()
              : deployment
                  .startOffsets()
                  .getOrDefault(input.topicId(), Map.of())
                  .getOrDefault(partition.number(), first);
      if (position < first || position > end) {
        throw new MillraceException(
            "%s is to be read from offset %d, but now holds only %d to %d, so records are gone. To go on without them, stop all instances and set the offset of the group '%s' with kafka-consumer-groups"
                .formatted(partition, position, first, end, deployment.config().applicationId()));
      }
      starts.add(new Start(input, position, last, end, nowMillis));
    }
    return starts;
  }

  private static List<Plan.PlannedSource> readers(Plan plan, String topic) {
    return plan.sources().stream().filter(source -> source.node().spec().reads(topic)).toList();
  }

  private static void addPartitions(
      Plan.PlannedSource source,
      TopicInfo topic,
      List<InputPartition> inputs,
      List<String> mistakes) {
    Set<Integer> chosen = source.node().spec().partitions();
    if (source.node().spec().pattern() == null
        && chosen.stream().anyMatch(number -> number >= topic.partitions())) {
      mistakes.add(
          "The topic '%s' has %d partitions, numbered from 0, but its source asks for %s. Correct the list"
              .formatted(topic.name(), topic.partitions(), new TreeSet<>(chosen)));
    }
    IntStream.range(0, topic.partitions())
        .filter(number -> chosen.isEmpty() || chosen.contains(number))
        .forEach(
            number ->
                inputs.add(
                    new InputPartition(
                        source,
                        new Partition(topic.name(), number),
                        topic.id(),
                        topic.partitions())));
  }
}
