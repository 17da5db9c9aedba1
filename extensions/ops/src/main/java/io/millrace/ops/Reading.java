package io.millrace.ops;

import io.millrace.Millrace;
import io.millrace.status.Health;
import io.millrace.status.Measure;
import io.millrace.status.Metric;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * All that an instance says of itself at one moment.
 *
 * @param nanos on a clock that only goes forward
 */
record Reading(
    Instant time, long nanos, Health health, Status status, Map<Reading.Id, Double> values) {
  /** A metric: of a stage, or with 0 of the whole instance. */
  record Id(Measure measure, int stage) {}

  static Reading of(Millrace app) {
    Map<Id, Double> values = new HashMap<>();
    for (Metric metric : app.metrics()) {
      values.merge(
          new Id(metric.measure(), Integer.parseInt(metric.tags().getOrDefault("node", "0"))),
          metric.value(),
          Double::sum);
    }
    return new Reading(Instant.now(), System.nanoTime(), app.health(), app.status(), values);
  }

  double get(Measure measure) {
    return get(measure, 0);
  }

  double get(Measure measure, int stage) {
    return values.getOrDefault(new Id(measure, stage), 0.0);
  }

  Optional<Status.Watermark> watermark(Stage stage) {
    return status.watermarks().stream()
        .filter(
            watermark ->
                stage.kind() == Stage.Kind.OPERATOR && watermark.operator().equals(stage.name()))
        .findAny();
  }
}
