package io.millrace.internal.engine;

import io.millrace.internal.context.Counts;
import io.millrace.internal.group.Directory;
import io.millrace.internal.worker.Trouble;
import io.millrace.internal.worker.Worker;
import io.millrace.status.Health;
import io.millrace.status.Health.Condition;
import io.millrace.status.Lag;
import io.millrace.status.MillraceException;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an instance at one moment, and what follows for its health.
 *
 * @param stepAge the time since its slowest worker last reported
 * @param cutOff whether the brokers have stopped answering
 * @param stageMillis the time that its workers have spent in each stage, by id
 */
public record Vitals(
    RunState state,
    List<Worker.Snapshot> snapshots,
    @Nullable MillraceException failure,
    Duration stepAge,
    boolean cutOff,
    List<Lag> lags,
    List<Long> stageMillis) {

  /** Of an instance that no other thread watches. */
  public Vitals(RunState state, List<Worker.Snapshot> snapshots) {
    this(state, snapshots, null, Duration.ZERO, false, List.of(), List.of());
  }

  Counts counts() {
    Counts counts = new Counts();
    snapshots.forEach(snapshot -> counts.add(snapshot.counts()));
    return counts;
  }

  long millisIn(int stage) {
    return stage < stageMillis.size() ? stageMillis.get(stage) : 0;
  }

  Duration jobAge() {
    return longest(Worker.Snapshot::jobAge);
  }

  Duration batchesBehind() {
    return longest(Worker.Snapshot::batchesBehind);
  }

  private Duration longest(Function<Worker.Snapshot, Duration> ofWorker) {
    return snapshots.stream().map(ofWorker).max(Duration::compareTo).orElse(Duration.ZERO);
  }

  static Stream<Lag> ofSource(String name, List<Lag> lags) {
    return lags.stream().filter(lag -> lag.kind() == Lag.Kind.INPUT && lag.name().equals(name));
  }

  public Status status() {
    Counts counts = counts();
    Map<String, Status.Watermark> lowest = new LinkedHashMap<>();
    BinaryOperator<Status.Watermark> lower =
        BinaryOperator.minBy(
            Comparator.comparing(watermark -> watermark.time().orElse(Instant.MIN)));
    snapshots.forEach(
        snapshot ->
            snapshot
                .watermarks()
                .forEach(watermark -> lowest.merge(watermark.operator(), watermark, lower)));
    return new Status(
        state,
        withMeasuredLag(inOrder(snapshots, Worker.Snapshot::tasks)),
        inOrder(snapshots, Worker.Snapshot::standbys),
        Directory.latest(snapshots.stream().map(Worker.Snapshot::directory)).instances(),
        List.copyOf(lowest.values()),
        counts.recordsIn,
        counts.recordsOut,
        counts.skippedNulls,
        counts.late,
        Map.copyOf(counts.deadLetters),
        counts.commits,
        snapshots.stream().mapToLong(Worker.Snapshot::cachedBytes).sum(),
        lags);
  }

  /** A worker hears of new input sooner than the meter, but only while it fetches. */
  private List<Status.Task> withMeasuredLag(List<Status.Task> tasks) {
    Map<Integer, Long> measured =
        lags.stream()
            .filter(lag -> lag.kind() != Lag.Kind.SINK)
            .collect(Collectors.groupingBy(Lag::task, Collectors.summingLong(Lag::records)));
    return tasks.stream()
        .map(
            task ->
                task.restoring()
                    ? task
                    : new Status.Task(
                        task.id(),
                        false,
                        Math.max(task.lag(), measured.getOrDefault(task.id(), 0L)),
                        task.restored(),
                        task.timeLeft(),
                        task.failures(),
                        task.paused()))
        .toList();
  }

  private static List<Status.Task> inOrder(
      List<Worker.Snapshot> snapshots, Function<Worker.Snapshot, List<Status.Task>> tasks) {
    return snapshots.stream()
        .map(tasks)
        .flatMap(List::stream)
        .sorted(Comparator.comparingInt(Status.Task::id))
        .toList();
  }

  /** The findings are added unless it has ended, and the first is the reason if it is ready. */
  public Health health(Duration stuckTimeout, List<Health.Finding> findings) {
    Health health = health(stuckTimeout);
    return findings.isEmpty() || failure != null || state == RunState.STOPPED
        ? health
        : new Health(
            health.condition(),
            health.ready() ? findings.get(0).detail() : health.reason(),
            findings);
  }

  public Health health(Duration stuckTimeout) {
    if (failure != null) {
      return new Health(Condition.FAILED, String.valueOf(failure.getMessage()));
    }
    if (state == RunState.STOPPED) {
      return new Health(Condition.STOPPED, "It has stopped");
    }
    if (stepAge.compareTo(stuckTimeout) > 0) {
      return new Health(
          Condition.STUCK,
          "A worker has been in one step for %d s. A thread dump shows where"
              .formatted(stepAge.toSeconds()));
    }
    if (jobAge().compareTo(stuckTimeout) > 0) {
      return new Health(
          Condition.STUCK,
          "A commit or a write to disk has taken over %d s. A thread dump shows where"
              .formatted(stuckTimeout.toSeconds()));
    }
    if (state == RunState.STOPPING) {
      return new Health(Condition.STOPPING, "It is handing its tasks over and stopping");
    }
    if (cutOff) {
      return new Health(
          Condition.UNREACHABLE,
          "No broker has answered for over %d s. It keeps trying, and will go on from its last commit"
              .formatted(Contact.MAX_UNANSWERED));
    }
    return retrying().or(this::failingConnector).or(this::restoring).orElseGet(this::untroubled);
  }

  private Optional<Health> retrying() {
    return snapshots.stream()
        .flatMap(snapshot -> Stream.ofNullable(snapshot.trouble()))
        .min(Comparator.comparing(Trouble::since))
        .map(
            trouble ->
                new Health(
                    Condition.RETRYING,
                    "It has been trying again since "
                        + trouble.since()
                        + ": "
                        + trouble.message()));
  }

  private Optional<Health> failingConnector() {
    return snapshots.stream()
        .flatMap(snapshot -> snapshot.tasks().stream())
        .flatMap(task -> task.failures().stream())
        .findFirst()
        .map(failure -> new Health(Condition.RETRYING, "It is trying again: " + failure));
  }

  private Optional<Health> restoring() {
    return snapshots.stream()
        .flatMap(snapshot -> snapshot.tasks().stream())
        .filter(Status.Task::restoring)
        .min(Comparator.comparingDouble(Status.Task::restored))
        .map(
            task ->
                new Health(
                    Condition.RESTORING,
                    task.lag() == 0
                        ? "Task %d has read its changelogs, and is getting ready to run"
                            .formatted(task.id())
                        : "Task %d is %d%% restored"
                            .formatted(task.id(), (int) (100 * task.restored()))));
  }

  /** Every instance takes part in a rebalance, so that must not make them all unready at once. */
  private Health untroubled() {
    return state == RunState.STARTING
        ? new Health(Condition.STARTING, "It is joining the group and warming up its tasks")
        : new Health(
            Condition.READY,
            state == RunState.RUNNING ? "All its tasks are running" : "Tasks are moving");
  }
}
