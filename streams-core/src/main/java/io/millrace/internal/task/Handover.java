package io.millrace.internal.task;

import static java.util.Objects.requireNonNull;

import io.millrace.internal.log.Committed;
import io.millrace.internal.log.Log;
import io.millrace.internal.log.Partition;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.upgrade.LogScan;
import io.millrace.internal.wire.Topics;
import io.millrace.status.MillraceException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What the log said of some tasks, once their earlier owners had finished.
 *
 * @param committed the offsets of the anchors and exchanges of those that are to be owned
 * @param starts of their changelogs and exchanges, and of all progress partitions
 * @param ends of their changelogs, and of all progress and exchange partitions
 */
public record Handover(
    Map<Partition, Committed> committed, Map<Partition, Long> starts, Map<Partition, Long> ends) {
  private static final long TAIL_OFFSETS = 1000;

  /**
   * The offsets come before the ends: asking for them waits out the earlier owner's last
   * transaction.
   */
  static Handover read(Log log, Deployment deployment, Set<Integer> tasks, Set<Integer> owned) {
    Topics topics = deployment.topics();
    List<Integer> all = IntStream.range(0, deployment.width()).boxed().toList();
    List<Partition> logs = new ArrayList<>(partitions(topics.progress(), all));
    List<Partition> ownExchanges = new ArrayList<>();
    List<Partition> allExchanges = new ArrayList<>();
    for (Plan.PlannedOperator operator : deployment.plan().operators()) {
      logs.addAll(partitions(topics.changelog(operator.name()), tasks));
      if (operator.hasExchange()) {
        ownExchanges.addAll(partitions(topics.exchange(operator.name()), owned));
        allExchanges.addAll(partitions(topics.exchange(operator.name()), all));
      }
    }
    // Purging follows committing, so these are never past the offsets that are read after them.
    Map<Partition, Long> starts = new HashMap<>(log.startOffsets(both(logs, ownExchanges)));
    if (deployment.progressIsCompactedLate() && !owned.isEmpty()) {
      starts.putAll(recentRecords(log, partitions(topics.progress(), all), starts));
    }
    Map<Partition, Committed> committed =
        owned.isEmpty()
            ? Map.of()
            : log.committed(
                deployment.config().applicationId(),
                both(partitions(topics.progress(), owned), ownExchanges));
    Handover handover = new Handover(committed, starts, log.endOffsets(both(logs, allExchanges)));
    ownExchanges.forEach(
        exchange -> handover.checkHeld(deployment, exchange, handover.start(exchange)));
    return handover;
  }

  /** Only a task's last progress record counts, so reading may begin at any that is committed. */
  private static Map<Partition, Long> recentRecords(
      Log log, List<Partition> progress, Map<Partition, Long> starts) {
    Map<Partition, Long> tails = new HashMap<>(log.endOffsets(progress));
    tails.replaceAll((partition, end) -> end - TAIL_OFFSETS);
    tails.entrySet().removeIf(tail -> tail.getValue() <= requireNonNull(starts.get(tail.getKey())));
    return LogScan.firstRecords(log, tails);
  }

  static MillraceException offsetsGone(Deployment deployment, int task) {
    return new MillraceException(
        "Task %d has run before, but the offsets of the group '%s' are gone: they were deleted, or expired while no instance ran. Reading the inputs again would count records twice. Stop all instances and start one, which lists the offsets to set"
            .formatted(task, deployment.config().applicationId()));
  }

  private static List<Partition> partitions(String topic, Collection<Integer> tasks) {
    return tasks.stream().map(task -> new Partition(topic, task)).toList();
  }

  private static List<Partition> both(List<Partition> first, List<Partition> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  public boolean hasCommitted(Task task) {
    return committed.containsKey(task.anchor);
  }

  long start(Partition partition) {
    return requireNonNull(starts.get(partition));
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
          "The exchange %s is to be read from offset %d, but now holds only %d to %d, so records are gone. To go on without them, stop all instances and run: kafka-consumer-groups --group %s --reset-offsets --to-earliest --execute --topic %s:%d"
              .formatted(
                  exchange,
                  position,
                  first,
                  end(exchange),
                  deployment.config().applicationId(),
                  exchange.topic(),
                  exchange.number()));
    }
  }
}
