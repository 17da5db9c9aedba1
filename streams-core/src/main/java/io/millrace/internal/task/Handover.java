package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.exchange.Exchange;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Deployment;
import io.millrace.status.MillraceException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the log said once some tasks' earlier owners had finished.
 *
 * @param committed the offsets of the anchors and exchanges
 * @param ends of their changelogs, and of all progress and exchange partitions
 */
record Handover(Map<Partition, Committed> committed, Map<Partition, Long> ends) {
  /** The offsets come first: asking for them waits out the earlier owner's last transaction. */
  static Handover read(Log log, Deployment deployment, List<Exchange> exchanges, List<Task> tasks) {
    List<Partition> anchors = tasks.stream().map(task -> task.anchor).toList();
    List<Partition> exchanged = new ArrayList<>();
    List<Partition> withEnds = new ArrayList<>();
    IntStream.range(0, deployment.width())
        .forEach(id -> withEnds.add(new Partition(deployment.topics().progress(), id)));
    tasks.forEach(task -> withEnds.addAll(task.changelogs));
    for (Exchange exchange : exchanges) {
      if (exchange.planned().hasExchange()) {
        tasks.forEach(task -> exchanged.add(exchange.partition(task.id)));
        IntStream.range(0, deployment.width()).forEach(id -> withEnds.add(exchange.partition(id)));
      }
    }
    // Purging follows committing, so these are never past the offsets that are read after them.
    Map<Partition, Long> oldest = log.startOffsets(exchanged);
    Handover handover =
        new Handover(
            log.committed(
                deployment.config().applicationId(),
                Stream.concat(anchors.stream(), exchanged.stream()).toList()),
            log.endOffsets(withEnds));
    oldest.forEach((exchange, first) -> handover.checkHeld(deployment, exchange, first));
    return handover;
  }

  static MillraceException offsetsGone(Deployment deployment, int task) {
    return new MillraceException(
        "Task %d has run before, but the offsets of the group '%s' are gone: they were deleted, or expired while no instance ran. Reading the inputs again would count records twice. Restore the offsets, or start afresh with a new application id"
            .formatted(task, deployment.config().applicationId()));
  }

  long end(Partition partition) {
    return requireNonNull(ends.get(partition));
  }

  private void checkHeld(Deployment deployment, Partition exchange, long first) {
    Committed last = committed.get(exchange);
    Partition anchor = new Partition(deployment.topics().progress(), exchange.number());
    long position = last == null ? 0 : last.offset();
    if (position < first && !committed.containsKey(anchor)) {
      throw offsetsGone(deployment, exchange.number());
    }
    if (position < first || position > end(exchange)) {
      throw new MillraceException(
          "The exchange %s is to be read from offset %d, but now holds only %d to %d, so records are gone. Start afresh with a new application id"
              .formatted(exchange, position, first, end(exchange)));
    }
  }
}
