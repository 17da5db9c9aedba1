package io.millrace.ops;

import io.millrace.status.Lag;
import io.millrace.status.Measure;
import io.millrace.status.Stage;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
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

  /** The partitions in which a record has waited all this time, whatever its timestamp says. */
  List<Lag> waitingThroughout() {
    Function<Lag, String> partition = lag -> lag.topic() + ":" + lag.partition();
    Map<String, Long> ends =
        before.status().lags().stream().collect(Collectors.toMap(partition, Lag::end, Math::min));
    return now.status().lags().stream()
        .filter(lag -> lag.position() < ends.getOrDefault(partition.apply(lag), 0L))
        .toList();
  }

  /** The mean; null if there was no commit. */
  @Nullable Double commitMillis() {
    return rise(Measure.COMMITS) > 0
        ? 1000 * rise(Measure.COMMIT_TIME) / rise(Measure.COMMITS)
        : null;
  }
}
