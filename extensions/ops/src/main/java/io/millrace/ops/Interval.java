package io.millrace.ops;

import io.millrace.status.Measure;
import io.millrace.status.Stage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What happened between two readings. */
record Interval(Reading before, Reading now) {
  double seconds() {
    return (now.nanos() - before.nanos()) / 1e9;
  }

  double rise(Measure counter) {
    return rise(counter, 0);
  }

  double rise(Measure counter, int stage) {
    return now.get(counter, stage) - before.get(counter, stage);
  }

  double perSecond(double rise) {
    return seconds() > 0 ? rise / seconds() : 0;
  }

  /** The records that reached an operator or a sink. */
  double into(Stage stage) {
    return rise(Measure.OPERATOR_RECORDS_IN, stage.id()) + rise(Measure.SINK_RECORDS, stage.id());
  }

  /** The records that left a source or an operator. */
  double outOf(Stage stage) {
    return rise(Measure.SOURCE_RECORDS, stage.id())
        + rise(Measure.OPERATOR_RECORDS_OUT, stage.id());
  }

  /** The records that reached any sink, exactly once or not. */
  double written(List<Stage> stages) {
    return stages.stream().mapToDouble(stage -> rise(Measure.SINK_RECORDS, stage.id())).sum();
  }

  /** The mean; null if there was no commit. */
  @Nullable Double commitMillis() {
    return rise(Measure.COMMITS) > 0
        ? 1000 * rise(Measure.COMMIT_TIME) / rise(Measure.COMMITS)
        : null;
  }
}
