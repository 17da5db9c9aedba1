package io.millrace.ops;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.millrace.config.Trigger;
import io.millrace.status.BadRecord;
import io.millrace.status.Health;
import io.millrace.status.Lag;
import io.millrace.status.Measure;
import io.millrace.status.RunState;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/**
 * The answer to "is it well, and if there is no output, why?", as a pure function of one instance's
 * recent past.
 *
 * @param alsoFound lesser troubles beside the cause
 * @param silentSinks why each sink got nothing, where others did or the reasons differ
 */
record Diagnosis(
    Cause cause, String summary, String detail, List<String> alsoFound, List<String> silentSinks) {
  private static final int BEHIND_SECONDS = 10;

  /** How much a cause should worry an operator: the page shows grey, green, amber or red. */
  enum Level {
    QUIET,
    GOOD,
    WARNING,
    BAD
  }

  /** What decides. Of the causes that may hold for one sink, the earlier is the more telling. */
  enum Cause {
    FAILED(Level.BAD),
    STUCK(Level.BAD),
    STOPPED(Level.WARNING),
    UNREACHABLE(Level.BAD),
    RETRYING(Level.BAD),
    STARTING(Level.WARNING),
    RESTORING(Level.WARNING),
    BLOCKED(Level.BAD),
    MOSTLY_REJECTED(Level.BAD),
    FALLING_BEHIND(Level.WARNING),
    SLOW(Level.WARNING),
    CATCHING_UP(Level.WARNING),
    SOURCE_SILENT(Level.WARNING),
    BEHIND(Level.WARNING),
    REBALANCING(Level.WARNING),
    NO_TASKS(Level.QUIET),
    SINK_BEHIND(Level.WARNING),
    FLOWING(Level.GOOD),
    TURNED_AWAY(Level.WARNING),
    AWAITING_TRIGGER(Level.QUIET),
    BUSY(Level.WARNING),
    WATERMARK_HELD(Level.WARNING),
    WINDOWS_OPEN(Level.QUIET),
    ABSORBED(Level.QUIET),
    FILTERED(Level.QUIET),
    NO_INPUT(Level.QUIET);

    private final Level level;

    Cause(Level level) {
      this.level = level;
    }
  }

  Diagnosis(Cause cause, String summary, String detail) {
    this(cause, summary, detail, List.of(), List.of());
  }

  @JsonProperty
  Level level() {
    return cause.level;
  }

  static Diagnosis of(Interval recent, List<Stage> stages, Trigger trigger) {
    Health health = recent.now().health();
    List<Diagnosis> troubles =
        Stream.of(
                ofCondition(health).stream(),
                health.findings().stream().map(Diagnosis::ofFinding),
                ofSlowSinks(recent.now(), stages).stream())
            .flatMap(some -> some)
            .toList();
    if (troubles.isEmpty()) {
      return ofFlow(recent, stages, trigger);
    }
    Diagnosis first = troubles.get(0);
    return new Diagnosis(
        first.cause,
        first.summary,
        first.detail,
        troubles.stream().skip(1).map(Diagnosis::detail).toList(),
        List.of());
  }

  /** All that the brokers can tell of an instance that cannot be asked. */
  static Optional<Diagnosis> fromOutside(
      Status.Instance instance, Interval recent, Trigger trigger) {
    return recent.waitingThroughout().stream()
        .filter(lag -> instance.tasks().contains(lag.task()))
        .max(Comparator.comparing(Lag::behind))
        .filter(
            lag ->
                lag.behind().minus(trigger.interval().multipliedBy(2)).toSeconds()
                    >= BEHIND_SECONDS)
        .map(
            lag ->
                new Diagnosis(
                    Cause.BEHIND,
                    "This instance is behind",
                    "It has yet to process %s of %s-%d, and is %d s behind there. Its own page says why."
                        .formatted(
                            records((double) lag.records()),
                            lag.topic(),
                            lag.partition(),
                            lag.behind().toSeconds())));
  }

  private static Diagnosis ofFinding(Health.Finding finding) {
    String detail = sentence(finding.detail());
    return switch (finding.symptom()) {
      case BLOCKED -> new Diagnosis(Cause.BLOCKED, "Processing is blocked", detail);
      case MOSTLY_REJECTED ->
          new Diagnosis(Cause.MOSTLY_REJECTED, "Most of the input is rejected", detail);
      case FALLING_BEHIND ->
          new Diagnosis(Cause.FALLING_BEHIND, "Processing is falling behind", detail);
      case SLOW -> new Diagnosis(Cause.SLOW, "Processing is slow", detail);
      case CATCHING_UP -> new Diagnosis(Cause.CATCHING_UP, "Processing is catching up", detail);
      case SOURCE_SILENT ->
          new Diagnosis(Cause.SOURCE_SILENT, "Results wait for a silent source", detail);
    };
  }

  private String sentences() {
    return summary + ". " + detail;
  }

  /** A command at the end is left as it must be typed. */
  private static String sentence(String text) {
    return text.endsWith(".") || text.contains("millrace skip --") ? text : text + ".";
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
        .or(() -> ofTurnedAway(recent))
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
        .filter(sink -> delay.applyAsDouble(sink) >= BEHIND_SECONDS)
        .map(
            sink ->
                new Diagnosis(
                    Cause.SINK_BEHIND,
                    "The " + sink.label() + " is behind",
                    "The destination of %s is slow, and lacks up to %d s of output. That waits in Kafka, and input is held back once there is much of it."
                        .formatted(sink.name(), Math.round(delay.applyAsDouble(sink)))));
  }

  private Diagnosis besides(Map<Stage, Diagnosis> silent) {
    return new Diagnosis(
        cause,
        summary,
        detail,
        alsoFound,
        silent.entrySet().stream()
            .map(
                sink ->
                    "This instance has nothing for "
                        + sink.getKey().name()
                        + ". "
                        + sink.getValue().sentences())
            .toList());
  }

  private static Optional<Diagnosis> ofCondition(Health health) {
    String reason = sentence(health.reason());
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

  /**
   * For what health does not count as rejected: a trickle, nulls, and late records that are kept.
   */
  private static Optional<Diagnosis> ofTurnedAway(Interval recent) {
    ToDoubleFunction<Reading> lateLetters =
        reading -> reading.status().deadLetters().getOrDefault(BadRecord.LATE, 0L);
    double read = recent.rise(Measure.RECORDS_IN);
    double late = recent.rise(Measure.LATE);
    double nulls = recent.rise(Measure.SKIPPED_NULLS);
    double bad =
        recent.rise(Measure.DEAD_LETTERS)
            - (lateLetters.applyAsDouble(recent.now())
                - lateLetters.applyAsDouble(recent.before()));
    if (read == 0 || late + nulls + bad < read) {
      return Optional.empty();
    }
    String why =
        late >= Math.max(nulls, bad)
            ? records(late)
                + " came behind the watermark. Raise the source's delay, or look for a record whose time was far ahead."
            : bad >= nulls
                ? records(bad) + " went to the dead-letter topic."
                : records(nulls)
                    + " had a null value. A stream skips those, unless its codec is optional().";
    return Optional.of(new Diagnosis(Cause.TURNED_AWAY, "All input is turned away", why));
  }

  static String records(double count) {
    return String.format(Locale.ROOT, "%,.0f record%s", count, count == 1 ? "" : "s");
  }
}
