package io.millrace.testkit.simulation;

import io.millrace.internal.log.Partition;
import io.millrace.testkit.internal.MemoryCluster;
import java.util.stream.Stream;

/**
 * A task's next owner waits only for its anchor offset, so each transaction that changes a task
 * must hold that. The schedule in which a missing one changes a result is too rare to wait for.
 */
final class AnchorAudit {

  private AnchorAudit() {}

  static void check(World world, String writer) {
    MemoryCluster.Pending pending = world.cluster.pending(writer);
    if (pending.offsets().isEmpty()) {
      return;
    }
    Stream.concat(
            pending.written().stream()
                .filter(
                    each ->
                        each.topic().endsWith("-changelog")
                            || each.topic().equals(world.topics.progress())),
            pending.offsets().stream().filter(each -> each.topic().endsWith("-exchange")))
        .filter(
            each ->
                !pending.offsets().contains(new Partition(world.topics.progress(), each.number())))
        .findFirst()
        .ifPresent(
            each -> {
              throw new AssertionError(
                  writer + " commits " + each + " without that task's anchor offset");
            });
  }
}
