package io.millrace.examples.compatibility;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Partition;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;

/** All that a cluster holds. Its topics are in the order of their creation, which gives the ids. */
record ClusterImage(List<Topic> topics) {
  /** Jackson's own, so that a change of {@link Codec#json} cannot change how the image is read. */
  static final JsonMapper JSON = JsonMapper.shared();

  record Topic(String name, String id, Map<String, String> settings, List<Part> partitions) {}

  /**
   * One partition.
   *
   * @param checkpointed where it ended when the local state was last written
   * @param committed the group's offset
   */
  record Part(
      long start,
      long end,
      long checkpointed,
      @Nullable Committed committed,
      List<Entry> records) {}

  @SuppressWarnings("ArrayRecordComponent")
  record Entry(
      long offset,
      long timestamp,
      byte @Nullable [] key,
      byte @Nullable [] value,
      List<Header> headers) {}

  static ClusterImage of(Rig rig, Map<Partition, Long> checkpointed) {
    List<Partition> all = rig.partitions();
    Map<Partition, Long> starts = rig.log.startOffsets(all);
    Map<Partition, Long> ends = rig.log.endOffsets(all);
    Map<Partition, Committed> committed = rig.log.committed(Rig.ID, all);
    return new ClusterImage(
        rig.log.describe(rig.log.topics()).values().stream()
            .sorted(Comparator.comparing(topic -> Integer.valueOf(topic.id().substring(6))))
            .map(
                topic ->
                    new Topic(
                        topic.name(),
                        topic.id(),
                        rig.log.settings(topic.name()),
                        all.stream()
                            .filter(partition -> partition.topic().equals(topic.name()))
                            .map(
                                partition ->
                                    new Part(
                                        starts.getOrDefault(partition, 0L),
                                        ends.getOrDefault(partition, 0L),
                                        checkpointed.getOrDefault(partition, 0L),
                                        committed.get(partition),
                                        entries(rig, partition)))
                            .toList()))
            .toList());
  }

  private static List<Entry> entries(Rig rig, Partition partition) {
    return rig.log.readAll(partition).stream()
        .map(it -> new Entry(it.offset(), it.timestamp(), it.key(), it.value(), it.headers()))
        .toList();
  }
}
