package io.millrace.internal.engine;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Manifest;
import io.millrace.internal.plan.Mistakes;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.wire.AnchorNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Topics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Mends a group whose offsets were deleted or have expired, or lists all that a person must set.
 *
 * <p>Only a person can know where the inputs stood. An anchor may lie anywhere: it vouches for the
 * inputs' offsets, and the person who sets those does that instead. An exchange is purged only as
 * far as it has been processed, so one that holds no record can be read from its start. One that
 * holds some may have been processed in part, and nothing tells how far.
 */
record LostOffsets(Log log, String group, Manifest manifest) {
  private static final String HEADING =
      "The application has run before, but offsets of the group '%s' are gone: they were deleted, or expired while no instance ran. Its state is intact. Set each of these with kafka-consumer-groups --group %1$s --reset-offsets --execute, and start again";

  void mend(List<Partition> inputs) {
    Topics topics = manifest.topics(group);
    Map<Partition, Committed> known = log.lastCommitted(group);
    List<Partition> unvouched =
        partitions(topics.progress(), IntStream.range(0, manifest.width()).boxed().toList())
            .filter(anchor -> !AnchorNote.isOurs(known.get(anchor)))
            .toList();
    if (unvouched.isEmpty() || log.groupHasMembers(group)) {
      return;
    }
    // A task's first commit holds a progress record. A resize leaves none, but has run all tasks.
    Set<Partition> anchors = LogScan.firstRecords(log, log.startOffsets(unvouched)).keySet();
    boolean resized =
        manifest.generation() > 0
            && known.values().stream().noneMatch(offset -> OffsetNote.isOurs(offset.metadata()));
    List<Integer> tasks = anchors.stream().map(Partition::number).sorted().toList();
    List<Partition> read =
        inputs.stream()
            .filter(it -> resized || tasks.contains(it.number() % manifest.width()))
            .toList();
    if (!tasks.isEmpty() || !read.isEmpty()) {
      mend(
          anchors,
          read,
          manifest.operators().entrySet().stream()
              .filter(operator -> operator.getValue().hasExchange())
              .flatMap(operator -> partitions(topics.exchange(operator.getKey()), tasks))
              .toList());
    }
  }

  private void mend(Set<Partition> anchors, List<Partition> inputs, List<Partition> exchanges) {
    Map<Partition, Long> starts = log.startOffsets(exchanges);
    Set<Partition> unread = LogScan.undrained(log, starts);
    // Last, and waiting for any commit: another instance may have started meanwhile.
    Map<Partition, Committed> committed =
        log.committed(
            group, Stream.of(anchors, inputs, exchanges).flatMap(Collection::stream).toList());
    if (anchors.stream().anyMatch(anchor -> AnchorNote.isOurs(committed.get(anchor)))
        || log.groupHasMembers(group)) {
      return;
    }
    List<String> missing = new ArrayList<>();
    options(inputs, committed)
        .forEach(
            option ->
                missing.add(
                    option
                        + " --to-offset N, or --to-datetime, for where this input had been read to. An earlier place counts records twice, and a later one skips some"));
    options(unread, committed)
        .forEach(
            option ->
                missing.add(
                    option
                        + " --to-latest if the application had no lag when it stopped. --to-earliest loses nothing, but may count the records of this exchange twice"));
    Mistakes.report(HEADING.formatted(group), missing);

    Map<Partition, Long> offsets = new HashMap<>(log.endOffsets(anchors));
    exchanges.forEach(exchange -> offsets.put(exchange, requireNonNull(starts.get(exchange))));
    offsets.keySet().removeAll(committed.keySet());
    log.setOffsets(group, offsets);
  }

  /** For each topic, the option that names its partitions without an offset. */
  private static List<String> options(
      Collection<Partition> partitions, Map<Partition, Committed> committed) {
    Map<String, Set<Integer>> byTopic = new TreeMap<>();
    partitions.stream()
        .filter(partition -> !committed.containsKey(partition))
        .forEach(
            it -> byTopic.computeIfAbsent(it.topic(), unused -> new TreeSet<>()).add(it.number()));
    return byTopic.entrySet().stream()
        .map(
            topic ->
                topic.getValue().stream()
                    .map(String::valueOf)
                    .collect(Collectors.joining(",", "--topic " + topic.getKey() + ":", "")))
        .toList();
  }

  private static Stream<Partition> partitions(String topic, List<Integer> tasks) {
    return tasks.stream().map(task -> new Partition(topic, task));
  }
}
