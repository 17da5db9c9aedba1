package io.millrace.internal.task;

import io.millrace.internal.input.Inputs;
import io.millrace.internal.input.PartitionInlet;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.LogException;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Deployment;
import io.millrace.status.MillraceException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Looks for the input partitions that a worker's tasks have yet to read. It is made on the worker's
 * thread, copies what it needs, and may then run on any.
 */
final class InputSearch implements Supplier<InputSearch.Found> {
  /**
   * The answer.
   *
   * @param ready the tasks that were about to run
   * @param topicIds of all the input partitions that exist
   */
  record Found(List<Task> ready, Map<Partition, String> topicIds, List<Inputs.Start> starts) {
    void requireSameTopic(PartitionInlet<?, ?> inlet) {
      String now = topicIds.get(inlet.partition);
      if (now == null && inlet.lag() > 0) {
        throw new MillraceException(
            "The input topic '%s' has been deleted with %d offsets of %s unread. Start again to go on without them"
                .formatted(inlet.partition.topic(), inlet.lag(), inlet.partition));
      }
      if (!inlet.topicId.equals(now)) {
        throw LogException.retriable(
            "The input topic '" + inlet.partition.topic() + "' has been deleted", null);
      }
    }
  }

  private final Log log;
  private final Deployment deployment;
  private final long nowMillis;
  private final List<Task> ready;
  private final BitSet readers = new BitSet();
  private final Set<Partition> known;

  /** A task's first commit always holds a progress record. These have one, but had no offset. */
  private final List<Task> withoutOffsets = new ArrayList<>();

  InputSearch(Log log, Tasks tasks, List<Task> ready) {
    this.log = log;
    this.deployment = tasks.worker.deployment();
    this.nowMillis = tasks.worker.nowMillis();
    this.ready = ready;
    this.known = tasks.partitions().map(inlet -> inlet.partition).collect(Collectors.toSet());
    tasks.running().forEach(task -> readers.set(task.id));
    for (Task task : ready) {
      readers.set(task.id);
      if (task.state() instanceof Task.Restoring restoring
          && !restoring.handover().hasCommitted(task)
          && tasks.board.hasHeardFrom(task.id)) {
        withoutOffsets.add(task);
      }
    }
  }

  @Override
  public Found get() {
    if (!withoutOffsets.isEmpty()) {
      Task task = withoutOffsets.get(0);
      throw log.committed(deployment.config().applicationId(), List.of(task.anchor)).isEmpty()
          ? Handover.offsetsGone(deployment, task.id)
          : LogException.retriable("Another worker has taken over task " + task.id, null);
    }
    Map<Partition, String> topicIds = new HashMap<>();
    List<Inputs.InputPartition> unread = new ArrayList<>();
    for (Inputs.InputPartition input : Inputs.find(log, deployment.plan(), deployment.topics())) {
      topicIds.put(input.partition(), input.topicId());
      if (readers.get(input.partition().number() % deployment.width())
          && !known.contains(input.partition())) {
        unread.add(input);
      }
    }
    return new Found(ready, topicIds, Inputs.starts(log, deployment, unread, nowMillis));
  }
}
