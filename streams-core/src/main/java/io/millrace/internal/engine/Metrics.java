package io.millrace.internal.engine;

import io.millrace.connect.internal.SinkSpec;
import io.millrace.internal.context.Counts;
import io.millrace.internal.context.Tally;
import io.millrace.internal.graph.Node;
import io.millrace.internal.graph.OperatorNode;
import io.millrace.internal.graph.SinkNode;
import io.millrace.internal.graph.SourceNode;
import io.millrace.internal.plan.Drawing;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.worker.Worker;
import io.millrace.status.BadRecord;
import io.millrace.status.Health;
import io.millrace.status.Lag;
import io.millrace.status.Measure;
import io.millrace.status.Metric;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Works out an instance's metrics from its workers' snapshots. One thread uses it, once. */
final class Metrics {
  private final List<Metric> all = new ArrayList<>();
  private final List<Worker.Snapshot> snapshots;
  private final Status status;
  private final Counts counts;

  private final List<Lag> ownLags;

  private Metrics(Vitals vitals) {
    this.status = vitals.status();
    this.snapshots = vitals.snapshots();
    this.counts = vitals.counts();

    this.ownLags = status.ownLags();
  }

  /** The plan alone decides which there are, and in which order. */
  static List<Metric> of(
      Plan plan, Vitals vitals, Health health, Rates.PerSecond rates, long diskBytes, Instant now) {
    Metrics metrics = new Metrics(vitals);
    metrics.add(Measure.LIVE, health.live() ? 1 : 0);
    metrics.add(Measure.READY, health.ready() ? 1 : 0);
    for (Health.Symptom symptom : Health.Symptom.values()) {
      boolean found = health.findings().stream().anyMatch(finding -> finding.symptom() == symptom);
      metrics.add(Measure.SYMPTOM, found ? 1 : 0, symptom.name());
    }
    metrics.add(Measure.RATE_IN, rates.in());
    metrics.add(Measure.RATE_OUT, rates.out());
    metrics.add(Measure.STEP_AGE, vitals.stepAge().toMillis() / 1e3);
    metrics.count(Measure.DISK_SIZE, diskBytes);
    plan.nodes().forEach(metrics::countThroughOutbox);
    metrics.addTotals();
    metrics.addTasks();
    for (Stage stage : new Drawing(plan).stages()) {
      metrics.add(
          Measure.STAGE_TIME, vitals.millisIn(stage.id()) / 1e3, stage.name(), "" + stage.id());
      metrics.addNode(plan.nodes().get(stage.id() - 1), stage.name(), "" + stage.id(), now);
    }
    return List.copyOf(metrics.all);
  }

  /** A connector's records are packed and counted for its sink, though they wait in its outbox. */
  private void countThroughOutbox(Node<?, ?> node) {
    if (node instanceof SinkNode<?, ?> sink && sink.sink() instanceof SinkSpec.Connected) {
      Tally outbox = counts.of(sink.parents().get(0));
      outbox.in = counts.of(sink).in;
      outbox.out = outbox.in;
    }
  }

  private void addTotals() {
    count(Measure.RECORDS_IN, counts.recordsIn);
    count(Measure.RECORDS_OUT, counts.recordsOut);
    count(Measure.SKIPPED_NULLS, counts.skippedNulls);
    count(Measure.LATE, counts.late);
    for (BadRecord reason : BadRecord.values()) {
      count(Measure.DEAD_LETTERS, counts.deadLetters.getOrDefault(reason, 0L), reason.name());
    }
    count(Measure.COMMITS, counts.commits);
    add(Measure.COMMIT_TIME, counts.commitNanos / 1e9);
    count(Measure.RETRIES, counts.retries);
    count(Measure.CACHE_HITS, counts.cacheHits);
    count(Measure.CACHE_MISSES, counts.cacheMisses);
    count(Measure.CACHE_SIZE, status.cachedBytes());
  }

  private void addTasks() {
    List<Status.Task> restoring = status.tasks().stream().filter(Status.Task::restoring).toList();
    Set<Integer> restoringIds = restoring.stream().map(Status.Task::id).collect(Collectors.toSet());
    long awaitingRestore =
        ownLags.stream()
            .filter(lag -> restoringIds.contains(lag.task()))
            .mapToLong(Lag::records)
            .sum();
    count(Measure.LAG, status.lag() - lag(restoring) + awaitingRestore);
    count(Measure.TASKS_RUNNING, status.tasks().size() - restoring.size());
    count(Measure.TASKS_RESTORING, restoring.size());
    count(Measure.TASKS_STANDBY, status.standbys().size());
    add(
        Measure.RESTORE_PROGRESS,
        restoring.stream().mapToDouble(Status.Task::restored).min().orElse(1));
    count(Measure.RESTORE_LAG, lag(restoring));
    count(Measure.STANDBY_LAG, lag(status.standbys()));
  }

  private void addNode(Node<?, ?> node, String name, String id, Instant now) {
    Tally tally = counts.of(node);
    if (node instanceof SourceNode<?, ?> source) {
      count(Measure.SOURCE_RECORDS, tally.in, name, id);
      if (source.spec().connected() == null) {
        List<Lag> lags = Vitals.ofSource(name, ownLags).toList();
        count(Measure.SOURCE_LAG, lags.stream().mapToLong(Lag::records).sum(), name, id);
        add(
            Measure.SOURCE_BEHIND,
            lags.stream().mapToLong(lag -> lag.behind().toMillis()).max().orElse(0) / 1e3,
            name,
            id);
      }
    } else if (node instanceof SinkNode<?, ?> sink) {
      count(Measure.SINK_RECORDS, tally.in, name, id);
      if (sink.sink() instanceof SinkSpec.Connected<?, ?> connected) {
        add(Measure.SINK_DELAY, sinkDelaySeconds(connected.name()), name, id);
      }
    } else if (node instanceof OperatorNode<?, ?> operator) {
      count(Measure.OPERATOR_RECORDS_IN, tally.in, name, id);
      count(Measure.OPERATOR_RECORDS_OUT, tally.out, name, id);
      if (operator.spec().usesTime()) {
        add(Measure.WATERMARK_DELAY, delaySeconds(name, now), name, id);
      }
    }
  }

  private double sinkDelaySeconds(String sink) {
    return snapshots.stream()
        .mapToDouble(
            worker -> worker.sinkDelays().getOrDefault(sink, Duration.ZERO).toMillis() / 1e3)
        .max()
        .orElse(0);
  }

  private double delaySeconds(String operator, Instant now) {
    return status.watermarks().stream()
        .filter(watermark -> watermark.operator().equals(operator))
        .flatMap(watermark -> watermark.time().stream())
        .mapToDouble(time -> Math.max(0, now.toEpochMilli() - time.toEpochMilli()) / 1e3)
        .findFirst()
        .orElse(Double.NaN);
  }

  private static long lag(List<Status.Task> tasks) {
    return tasks.stream().mapToLong(Status.Task::lag).sum();
  }

  private void count(Measure measure, long value, String... tagValues) {
    add(measure, (double) value, tagValues);
  }

  private void add(Measure measure, double value, String... tagValues) {
    Map<String, String> tags = new LinkedHashMap<>();
    measure.tags().forEach(tag -> tags.put(tag, tagValues[tags.size()]));
    all.add(new Metric(measure, Collections.unmodifiableMap(tags), value));
  }
}
