package io.millrace.ops;

import io.millrace.process.Trigger;
import io.millrace.status.BadRecord;
import io.millrace.status.Health;
import io.millrace.status.Measure;
import io.millrace.status.RunState;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The answer to "why is there no output?", as a pure function of one instance's recent past.
 *
 * @param silentSinks why each sink got nothing, where others did or the reasons differ
 */
record Diagnosis(Cause cause, String summary, String detail, List<String> silentSinks) {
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

  private Diagnosis(Cause cause, String summary, String detail) {
    this(cause, summary, detail, List.of());
  }

  static Diagnosis of(Interval recent, List<Stage> stages, Trigger trigger) {
    Health health = recent.now().health();
    if (recent.now().brokersSilent()
        && health.live()
        && health.condition() != Health.Condition.STOPPED) {
      return new Diagnosis(
          Cause.UNREACHABLE,
          "Kafka cannot be reached",
          "No broker answers. The instance keeps trying, and will go on from its last commit.");
    }
    return ofHealth(health)
        .orElseGet(
            () -> {
              Map<Stage, Diagnosis> silent = new LinkedHashMap<>();
              stages.stream()
                  .filter(stage -> stage.kind() == Stage.Kind.SINK && recent.into(stage) == 0)
                  .forEach(sink -> silent.put(sink, ofPath(recent, upstreamOf(sink, stages))));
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
                                .orElseGet(() -> ofPath(recent, stages));
                        silent.values().removeIf(first::equals);
                        return first.besides(silent);
                      });
            });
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

  /** Follows the records towards a sink, and names the stage where they stop. */
  private static Diagnosis ofPath(Interval recent, List<Stage> path) {
    List<Stage> sources = path.stream().filter(stage -> stage.kind() == Stage.Kind.SOURCE).toList();
    if (sources.stream().allMatch(source -> recent.outOf(source) == 0)) {
      boolean timed = path.stream().anyMatch(stage -> recent.now().watermark(stage).isPresent());
      return new Diagnosis(
          Cause.NO_INPUT,
          "There is no input",
          "This instance has had nothing new from "
              + sources.stream().map(Stage::label).collect(Collectors.joining(" or "))
              + "."
              + (timed
                  ? " Event time moves only with records, so open windows stay open, unless a source has advanceWhenQuiet."
                  : ""));
    }
    return path.stream()
        .filter(
            stage ->
                stage.kind() == Stage.Kind.OPERATOR
                    && recent.into(stage) > 0
                    && recent.outOf(stage) == 0)
        .map(operator -> ofOperator(recent, operator))
        .min(Comparator.comparing(Diagnosis::cause))
        .orElseGet(
            () ->
                new Diagnosis(
                    Cause.FILTERED,
                    "Records are read, but none gets through",
                    "A filter or another stateless step drops them."));
  }

  private static Diagnosis ofOperator(Interval recent, Stage operator) {
    Status.Watermark watermark = recent.now().watermark(operator).orElse(null);
    if (watermark == null) {
      return new Diagnosis(
          Cause.ABSORBED,
          "The " + operator.label() + " emits nothing",
          "It got "
              + records(recent.into(operator))
              + ", and had no result. Their keys may belong to other instances.");
    }
    String time =
        watermark
            .time()
            .map(at -> "is at " + at.truncatedTo(ChronoUnit.SECONDS))
            .orElse("has not started");
    boolean moves =
        watermark.time().isPresent()
            && !watermark
                .time()
                .equals(recent.before().watermark(operator).flatMap(Status.Watermark::time));
    return moves
        ? new Diagnosis(
            Cause.WINDOWS_OPEN,
            "The " + operator.label() + " is waiting for event time",
            "Its watermark " + time + " and moving, but has closed nothing lately.")
        : new Diagnosis(
            Cause.WATERMARK_HELD,
            "Event time is held back by " + watermark.heldBy(),
            "The watermark of the "
                + operator.label()
                + " "
                + time
                + ", and moves only when all its partitions have later records or have gone idle.");
  }

  /** Upstream first. A stage's id is its place in the list, from 1. */
  private static List<Stage> upstreamOf(Stage sink, List<Stage> stages) {
    BitSet reached = new BitSet();
    reached.set(sink.id());
    for (int id = sink.id(); id > 0; id = reached.previousSetBit(id - 1)) {
      stages.get(id - 1).inputs().forEach(edge -> reached.set(edge.from()));
    }
    return reached.stream().mapToObj(id -> stages.get(id - 1)).toList();
  }

  private static String records(double count) {
    return String.format(Locale.ROOT, "%,.0f record%s", count, count == 1 ? "" : "s");
  }
}
