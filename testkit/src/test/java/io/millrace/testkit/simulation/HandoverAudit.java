package io.millrace.testkit.simulation;

import io.millrace.internal.log.Partition;
import io.millrace.testkit.internal.MemoryCluster.Request;
import io.millrace.testkit.internal.MemoryLog;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A task's next owner first fences the writers that have left, then waits for the task's anchor
 * offset, and only then asks where its topics end. Each of the two guards hides a fault in the
 * other, and a transaction's timeout hides both, so no result would show one. The run's thread owns
 * it.
 */
final class HandoverAudit {
  private final World world;
  private final Map<MemoryLog, List<Partition>> justAwaited = new HashMap<>();
  private final Map<MemoryLog, Set<Partition>> takenInOrder = new HashMap<>();

  HandoverAudit(World world) {
    this.world = world;
  }

  void request(MemoryLog connection, Request request, Collection<Partition> partitions) {
    List<Partition> awaited = justAwaited.remove(connection);
    if (request == Request.COMMITTED) {
      List<Partition> anchors = partitions.stream().filter(this::isAnchor).toList();
      justAwaited.put(connection, anchors);
      expectNoDepartedWriter(connection, anchors);
    } else if (awaited != null && partitions.containsAll(awaited)) {
      taken(connection).addAll(awaited);
    }
  }

  void commit(MemoryLog connection, String writer) {
    for (Partition partition : world.cluster.pending(writer).offsets()) {
      if (isAnchor(partition) && !taken(connection).contains(partition)) {
        throw new AssertionError(
            writer + " commits " + partition + ", but did not ask for its ends after its offsets");
      }
    }
  }

  /** A member that has been dropped, or is in mid-rebalance, cannot know who has left. */
  private void expectNoDepartedWriter(MemoryLog connection, List<Partition> anchors) {
    Map<String, MemoryLog> members = world.cluster.members(world.topics.applicationId());
    if (members.containsValue(connection) && !world.cluster.isRebalancing()) {
      for (String writer : world.cluster.openWriters()) {
        if (!members.containsKey(writer)
            && world.cluster.pending(writer).offsets().stream().anyMatch(anchors::contains)) {
          throw new AssertionError(
              "The next owner of "
                  + anchors
                  + " waits for "
                  + writer
                  + ", which nobody has fenced");
        }
      }
    }
  }

  private Set<Partition> taken(MemoryLog connection) {
    return takenInOrder.computeIfAbsent(connection, unused -> new HashSet<>());
  }

  private boolean isAnchor(Partition partition) {
    return partition.topic().equals(world.topics.progress());
  }
}
