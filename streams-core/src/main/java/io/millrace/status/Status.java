package io.millrace.status;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A snapshot of one instance, at most a tenth of a second old. Counts are of committed work since
 * it started.
 *
 * @param standbys tasks that run elsewhere, and that it keeps a copy of or is warming up
 * @param instances all of the application's, as of the last rebalance; empty while this one is not
 *     in the group
 * @param recordsOut records written to Kafka sinks, or committed for sink connectors
 * @param skippedNulls records left out of streams because their value was null
 * @param late late records, whether they went to the dead-letter topic or to a side stream, and
 *     updates that came behind an as-of join's table
 * @param cachedBytes the estimated heap that cached state holds
 * @param lags of the whole application, as the brokers told about a second ago
 */
public record Status(
    RunState state,
    List<Task> tasks,
    List<Task> standbys,
    List<Instance> instances,
    List<Watermark> watermarks,
    long recordsIn,
    long recordsOut,
    long skippedNulls,
    long late,
    Map<BadRecord, Long> deadLetters,
    long commits,
    long cachedBytes,
    List<Lag> lags) {

  /**
   * One of this instance's tasks.
   *
   * @param lag offsets left to read: of its changelogs while it restores, else of its inputs and of
   *     what its sink connectors have yet to write. A split that has not caught up counts as one.
   * @param restored how much of its restoring is done, from 0 to 1
   * @param timeLeft to restore the rest, at the recent speed; empty until that is known
   * @param failures of its connectors, which are being tried again
   * @param paused the partitions and source connectors that it does not read for now, by name
   */
  public record Task(
      int id,
      boolean restoring,
      long lag,
      double restored,
      Optional<Duration> timeLeft,
      List<String> failures,
      Map<String, PauseReason> paused) {}

  /**
   * How far event time has come for an operator, in the slowest of this instance's tasks.
   *
   * @param time empty until every input partition has had a record or gone idle
   * @param heldBy the input partition that is furthest behind, with any earlier application that it
   *     waits for; a task not yet heard from; or batches that are catching up
   */
  public record Watermark(String operator, Optional<Instant> time, String heldBy) {}

  /**
   * One of the application's instances. A task that is on the move is in none's {@code tasks}.
   *
   * @param id from its state folder, so the same after a restart
   * @param address its {@code advertised.address}
   * @param zone empty if it has none
   * @param local whether it is the instance that was asked
   * @param tasks those that it runs or restores
   * @param standbys those that it keeps a copy of or is warming up
   * @param start empty if it, or the group's leader, runs a release that does not tell
   */
  public record Instance(
      String id,
      Optional<String> address,
      String zone,
      boolean local,
      Set<Integer> tasks,
      Set<Integer> standbys,
      Optional<Start> start) {}

  /**
   * An instance's latest start.
   *
   * @param time by its own clock
   * @param restart whether its state folder had been used before
   */
  public record Start(Instant time, boolean restart) {}

  /** The sum of its tasks' lags, also of those that it has closed after a failure. */
  public long lag() {
    Set<Integer> open = tasks.stream().map(Task::id).collect(Collectors.toSet());
    return tasks.stream().mapToLong(Task::lag).sum()
        + ownLags().stream()
            .filter(lag -> !open.contains(lag.task()))
            .mapToLong(Lag::records)
            .sum();
  }

  /** The part of {@link #lags} that this instance's tasks read. */
  public List<Lag> ownLags() {
    return instances.stream()
        .filter(Instance::local)
        .flatMap(local -> lags.stream().filter(lag -> local.tasks().contains(lag.task())))
        .toList();
  }
}
