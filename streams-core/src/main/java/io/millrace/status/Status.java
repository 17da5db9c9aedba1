package io.millrace.status;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A snapshot of one instance, at most a tenth of a second old. Counts are of committed work since
 * it started.
 *
 * @param standbys tasks that run elsewhere, and that it keeps a copy of or is warming up
 * @param recordsOut records written to Kafka sinks
 * @param skippedNulls records left out of streams because their value was null
 * @param late late records, whether they went to the dead-letter topic or to a side stream
 * @param cachedBytes the estimated heap that cached state holds
 */
public record Status(
    RunState state,
    List<Task> tasks,
    List<Task> standbys,
    List<Watermark> watermarks,
    long recordsIn,
    long recordsOut,
    long skippedNulls,
    long late,
    Map<BadRecord, Long> deadLetters,
    long commits,
    long cachedBytes) {

  /**
   * One of this instance's tasks.
   *
   * @param lag offsets left to read: of its changelogs while it restores, else of its inputs
   * @param restored how much of its restoring is done, from 0 to 1
   * @param timeLeft to restore the rest, at the speed so far; empty until there is one
   */
  public record Task(
      int id, boolean restoring, long lag, double restored, Optional<Duration> timeLeft) {}

  /**
   * How far event time has come for an operator, in the slowest of this instance's tasks.
   *
   * @param time empty until every input partition has had a record or gone idle
   * @param heldBy the input partition that is furthest behind, or a task not yet heard from
   */
  public record Watermark(String operator, Optional<Instant> time, String heldBy) {}

  /** The sum of the tasks' lags. */
  public long lag() {
    return tasks.stream().mapToLong(Task::lag).sum();
  }
}
