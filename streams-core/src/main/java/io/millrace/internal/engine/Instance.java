package io.millrace.internal.engine;

import io.millrace.config.Config;
import io.millrace.internal.exchange.Counts;
import io.millrace.internal.plan.Deployment;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.plan.Tuning;
import io.millrace.internal.query.Mirrors;
import io.millrace.internal.task.GlobalTables;
import io.millrace.internal.worker.Directory;
import io.millrace.internal.worker.Environment;
import io.millrace.internal.worker.Worker;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/** An application instance with no threads of its own: whoever holds it steps its workers. */
public record Instance(Deployment deployment, List<Worker> workers, Mirrors mirrors) {
  /**
   * Sets the application up on the cluster, and makes the workers, which join at their first step.
   */
  public static Instance create(Plan plan, Config config, Tuning tuning, Environment environment) {
    List<Worker> workers = new ArrayList<>();
    try {
      Deployment deployment = Setup.deploy(plan, config, tuning, environment.log());
      GlobalTables globals =
          new GlobalTables(
              deployment,
              environment.log(),
              environment.errands(),
              Runtime.getRuntime().maxMemory() / 4);
      Mirrors mirrors = new Mirrors(deployment);
      while (workers.size() < config.workers()) {
        workers.add(new Worker(deployment, environment, globals, mirrors, workers.size()));
      }
      return new Instance(deployment, List.copyOf(workers), mirrors);
    } catch (RuntimeException e) {
      workers.forEach(Worker::abort);
      throw Worker.explain(e);
    }
  }

  /** The status of an instance whose workers have these snapshots. */
  public static Status status(RunState state, List<Worker.Snapshot> snapshots) {
    Counts counts = new Counts();
    snapshots.forEach(snapshot -> counts.add(snapshot.counts()));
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
        inOrder(snapshots, Worker.Snapshot::tasks),
        inOrder(snapshots, Worker.Snapshot::standbys),
        Directory.latest(snapshots.stream().map(Worker.Snapshot::directory)).instances(),
        List.copyOf(lowest.values()),
        counts.recordsIn,
        counts.recordsOut,
        counts.skippedNulls,
        counts.late,
        Map.copyOf(counts.deadLetters),
        counts.commits,
        snapshots.stream().mapToLong(Worker.Snapshot::cachedBytes).sum());
  }

  private static List<Status.Task> inOrder(
      List<Worker.Snapshot> snapshots, Function<Worker.Snapshot, List<Status.Task>> tasks) {
    return snapshots.stream()
        .map(tasks)
        .flatMap(List::stream)
        .sorted(Comparator.comparingInt(Status.Task::id))
        .toList();
  }
}
