package io.millrace.ops;

import io.millrace.config.Trigger;
import io.millrace.status.BadRecord;
import io.millrace.status.Health;
import io.millrace.status.Measure;
import io.millrace.status.RunState;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * The answer to "why is there no output?", as a pure function of one instance's recent past.
 *
 * @param silentSinks why each sink got nothing, where others did or the reasons differ
 */
record Diagnosis(Cause cause, String summary, String detail, List<String> silentSinks) {
  private static final int SLOW_SINK_SECONDS = 10;

  /** What decides. Of the causes that may hold for one sink, the earlier is the more telling. */
  enum Cause {
    FAILED,
    STUCK,
    STOPPED,
    UNREACHABLE,
    RETRYING,
    STARTING,
    RESTORING,
    REBALANCING,
    NO_TASKS,
    SINK_BEHIND,
    FLOWING,
    LATE,
    DEAD_LETTERED,
    NULL_VALUES,
    AWAITING_TRIGGER,
    BUSY,
    WATERMARK_HELD,
    WINDOWS_OPEN,
    ABSORBED,
    FILTERED,
    NO_INPUT
  }

  Diagnosis(Cause cause, String summary, String detail) {
    this(cause, summary, detail, List.of());
  }

  static Diagnosis of(Interval recent, List<Stage> stages, Trigger trigger) {
    return ofHealth(recent.now().health())
        .or(() -> ofSlowSinks(recent.now(), stages))
        .orElseGet(() -> ofFlow(recent, stages, trigger));
  }

  private static Diagnosis ofFlow(Interval recent, List<Stage> stages, Trigger trigger) {
    Map<Stage, Diagnosis> silent = new LinkedHashMap<>();
    stages.stream()
        .filter(stage -> stage.kind() == Stage.Kind.SINK && recent.into(stage) == 0)
        .forEach(sink -> silent.put(sink, Trail.ofPath(recent, Trail.upstreamOf(sink, stages))));
    if (recent.written(stages) > 0) {
      return flowing(recent, stages).besides(silent);
    }
    return ofInstance(recent, trigger)
        .or(() -> ofRejects(recent))
        .orElseGet(
            () -> {
              Diagnosis first =
                  silent.values().stream()
                      .min(Comparator.comparing(Diagnosis::cause))
                      .orElseGet(() -> Trail.ofPath(recent, stages));
              silent.values().removeIf(first::equals);
              return first.besides(silent);
            });
  }

  /** A connector's records count as written once they wait for it in Kafka. */
  private static Optional<Diagnosis> ofSlowSinks(Reading now, List<Stage> stages) {
    ToDoubleFunction<Stage> delay = stage -> now.get(Measure.SINK_DELAY, stage.id());
    return stages.stream()
        .max(Comparator.comparingDouble(delay))
        .filter(sink -> delay.applyAsDouble(sink) >= SLOW_SINK_SECONDS)
        .map(
            sink ->
                new Diagnosis(
                    Cause.SINK_BEHIND,
                    "The " + sink.label() + " is behind",
                    "Its destination is slow, and lacks up to %d s of output. That waits in Kafka, and input is held back once there is much of it."
                        .formatted(Math.round(delay.applyAsDouble(sink)))));
  }

  private Diagnosis besides(Map<Stage, Diagnosis> silent) {
    return new Diagnosis(
        cause,
        summary,
        detail,
        silent.entrySet().stream()
            .map(
                sink ->
                    "Nothing for "
                        + sink.getKey().name()
                        + ". "
                        + sink.getValue().summary
                        + ". "
                        + sink.getValue().detail)
            .toList());
  }

  private static Optional<Diagnosis> ofHealth(Health health) {
    String reason = health.reason().endsWith(".") ? health.reason() : health.reason() + ".";
    return Optional.ofNullable(
        switch (health.condition()) {
          case FAILED -> new Diagnosis(Cause.FAILED, "This instance has failed", reason);
          case STUCK -> new Diagnosis(Cause.STUCK, "A worker is stuck", reason);
          case UNREACHABLE -> new Diagnosis(Cause.UNREACHABLE, "Kafka cannot be reached", reason);
          case RETRYING ->
              new Diagnosis(
                  Cause.RETRYING, "Calls to Kafka, a connector or a codec are failing", reason);
          case STOPPING -> new Diagnosis(Cause.STOPPED, "This instance is stopping", reason);
          case STOPPED ->
              new Diagnosis(
                  Cause.STOPPED,
                  "This instance has stopped",
                  "It was closed, or has finished its run.");
          case STARTING -> new Diagnosis(Cause.STARTING, "This instance is starting", reason);
          case RESTORING ->
              new Diagnosis(
                  Cause.RESTORING,
                  "State is being restored",
                  reason + " A task reads no input until it is done.");
          case READY -> null;
        });
  }

  private static Diagnosis flowing(Interval recent, List<Stage> stages) {
    double rejected = recent.rise(Measure.DEAD_LETTERS);
    return new Diagnosis(
        Cause.FLOWING,
        "Output is flowing",
        "In the last %d s this instance read %s and wrote %s."
                .formatted(
                    Math.round(recent.seconds()),
                    records(recent.rise(Measure.RECORDS_IN)),
                    records(recent.written(stages)))
            + (rejected > 0 ? " It sent " + records(rejected) + " to the dead-letter topic." : ""));
  }

  private static Optional<Diagnosis> ofInstance(Interval recent, Trigger trigger) {
    Status status = recent.now().status();
    if (status.state() == RunState.REBALANCING) {
      return Optional.of(
          new Diagnosis(
              Cause.REBALANCING,
              "Tasks are moving between instances",
              "Nothing commits in the middle of a rebalance."));
    }
    if (status.tasks().isEmpty()) {
      return Optional.of(
          new Diagnosis(
              Cause.NO_TASKS,
              "This instance has no tasks",
              "Others do the work: it is warming up, or there are more workers than tasks, or another version has taken over."));
    }
    if (recent.rise(Measure.RECORDS_IN) > 0 || status.lag() == 0) {
      return Optional.empty();
    }
    String waiting = String.format(Locale.ROOT, "The lag is %,d.", status.lag());
    return Optional.of(
        trigger.kind() == Trigger.Kind.PROCESSING_TIME
            ? new Diagnosis(
                Cause.AWAITING_TRIGGER,
                "Input is waiting for the next trigger",
                waiting + " The trigger is " + trigger + ".")
            : new Diagnosis(
                Cause.BUSY,
                "Input is waiting, but nothing has been committed",
                waiting
                    + " The application's code may be slow, or a producer's open transaction may hold the input back."));
  }

  private static Optional<Diagnosis> ofRejects(Interval recent) {
    double read = recent.rise(Measure.RECORDS_IN);
    double late = recent.rise(Measure.LATE);
    double nulls = recent.rise(Measure.SKIPPED_NULLS);
    Map<BadRecord, Long> bad = new EnumMap<>(BadRecord.class);
    recent
        .now()
        .status()
        .deadLetters()
        .forEach(
            (reason, count) ->
                bad.put(
                    reason,
                    count - recent.before().status().deadLetters().getOrDefault(reason, 0L)));
    bad.entrySet().removeIf(entry -> entry.getKey() == BadRecord.LATE || entry.getValue() == 0);
    double letters = bad.values().stream().mapToDouble(Long::doubleValue).sum();
    if (read == 0 || late + nulls + letters < read) {
      return Optional.empty();
    }
    if (late >= Math.max(nulls, letters)) {
      return Optional.of(
          new Diagnosis(
              Cause.LATE,
              "The input is late",
              "%s came behind the watermark. Raise the source's delay, or look for a record whose time was far ahead."
                  .formatted(records(late))));
    }
    return Optional.of(
        letters >= nulls
            ? new Diagnosis(
                Cause.DEAD_LETTERED,
                "The input goes to the dead-letter topic",
                bad.entrySet().stream()
                        .map(
                            entry ->
                                entry.getKey()
                                    + ": "
                                    + records(entry.getValue().doubleValue())
                                    + ". ")
                        .collect(Collectors.joining())
                    + "The command 'millrace dead-letters' lists them.")
            : new Diagnosis(
                Cause.NULL_VALUES,
                "The input has only null values",
                "A stream skips those, unless its codec is optional()."));
  }

  static String records(double count) {
    return String.format(Locale.ROOT, "%,.0f record%s", count, count == 1 ? "" : "s");
  }
}
