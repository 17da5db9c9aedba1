package io.millrace.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.config.Trigger;
import io.millrace.ops.Diagnosis.Cause;
import io.millrace.status.BadRecord;
import io.millrace.status.Health;
import io.millrace.status.Health.Condition;
import io.millrace.status.Lag;
import io.millrace.status.Measure;
import io.millrace.status.RunState;
import io.millrace.status.Stage;
import io.millrace.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each cause of silence, from readings made by hand. */
class DiagnosisTest {
  private static final Instant NOON = Instant.parse("2024-01-01T12:00:00Z");

  // clicks -> window -> minutes, and clicks -> filter -> rare.
  private static final List<Stage> STAGES =
      List.of(
          stage(1, Stage.Kind.SOURCE, "clicks"),
          stage(2, Stage.Kind.OPERATOR, "window", 1),
          stage(3, Stage.Kind.SINK, "minutes", 2),
          stage(4, Stage.Kind.STEP, "filter", 1),
          stage(5, Stage.Kind.SINK, "rare", 4));

  private final Map<Reading.Id, Double> rises = new HashMap<>();
  private final Map<BadRecord, Long> deadLetters = new HashMap<>();
  private Health health = new Health(Condition.READY, "");
  private RunState state = RunState.RUNNING;
  private List<Status.Task> tasks = withLag(0);
  private List<Status.Watermark> watermarks = watermarkAt(NOON);
  private List<Lag> lags = List.of();
  private Trigger trigger = Trigger.everyCommit();

  @Test
  void anInstanceThatIsNotReadySaysWhyWhateverItWroteBefore() {
    rise(Measure.SINK_RECORDS, 3, 10);
    Map.of(
            Condition.FAILED,
            Cause.FAILED,
            Condition.STUCK,
            Cause.STUCK,
            Condition.UNREACHABLE,
            Cause.UNREACHABLE,
            Condition.RETRYING,
            Cause.RETRYING,
            Condition.RESTORING,
            Cause.RESTORING,
            Condition.STARTING,
            Cause.STARTING,
            Condition.STOPPING,
            Cause.STOPPED)
        .forEach(
            (condition, cause) -> {
              health = new Health(condition, "Its own words");
              check(cause, "Its own words.");
            });
  }

  @Test
  void everySymptomIsAmberOrRedAlthoughOutputFlows() {
    rise(Measure.SINK_RECORDS, 3, 10);
    var lesser = new Health.Finding(Health.Symptom.SLOW, "Something lesser");
    for (Health.Symptom symptom : Health.Symptom.values()) {
      health =
          new Health(
              Condition.READY, "", List.of(new Health.Finding(symptom, "Its own words"), lesser));
      check(Cause.valueOf(symptom.name()), "Its own words.");
      assertThat(diagnose().level()).isIn(Diagnosis.Level.WARNING, Diagnosis.Level.BAD);
      assertThat(diagnose().alsoFound()).singleElement().asString().contains("Something lesser");
    }
  }

  @Test
  void anInstanceThatCannotBeAskedIsBehindOnlyIfItsOwnInputHasTrulyWaited() {
    assertThat(fromOutside(1, 99))
        .get()
        .extracting(Diagnosis::detail)
        .asString()
        .contains("401 records of clicks-1");
    assertThat(fromOutside(1, 100)).as("only its timestamps are old").isEmpty();
    assertThat(fromOutside(0, 99)).as("another instance's task").isEmpty();
    trigger = Trigger.processingTime(Duration.ofMinutes(1));
    assertThat(fromOutside(1, 99)).as("it waits for the trigger").isEmpty();
  }

  private Optional<Diagnosis> fromOutside(int task, long position) {
    Duration behind = Duration.ofSeconds(40);
    lags = List.of(new Lag(Lag.Kind.INPUT, "clicks", "clicks", 1, 1, 0, 100, behind));
    Reading before = reading(0, deadLetters, watermarks);
    lags = List.of(new Lag(Lag.Kind.INPUT, "clicks", "clicks", 1, 1, position, 500, behind));
    return Diagnosis.fromOutside(
        new Status.Instance(
            "b", Optional.empty(), "", false, Set.of(task), Set.of(), Optional.empty()),
        new Interval(before, reading(10, deadLetters, watermarks)),
        trigger);
  }

  @Test
  void aSlowConnectorIsNamedAlthoughItsRecordsCountAsWritten() {
    rise(Measure.SINK_RECORDS, 3, 10);
    rise(Measure.SINK_DELAY, 3, 2);
    check(Cause.FLOWING);
    rise(Measure.SINK_DELAY, 3, 40);
    check(Cause.SINK_BEHIND, "minutes is behind", "40 s");
  }

  @Test
  void noInputNamesTheSourceAndWhatThatMeansForWindows() {
    check(Cause.NO_INPUT, "from clicks", "advanceWhenQuiet");
    watermarks = List.of();
    assertThat(diagnose().detail()).doesNotContain("advanceWhenQuiet");
    assertThat(diagnose().silentSinks()).isEmpty();
  }

  @Test
  void unreadInputWaitsForATriggerOrForAWorker() {
    tasks = withLag(1200);
    check(Cause.BUSY, "1,200");
    trigger = Trigger.processingTime(Duration.ofMinutes(1));
    check(Cause.AWAITING_TRIGGER, "1,200", "processing-time");
  }

  @Test
  void aRebalanceOrHavingNoTasksComesBeforeNoInput() {
    tasks = List.of();
    check(Cause.NO_TASKS);
    state = RunState.REBALANCING;
    check(Cause.REBALANCING);
  }

  @Test
  void inputThatIsAllTurnedAwayIsBlamedOnTheCommonestReason() {
    read(100);
    rise(Measure.DEAD_LETTERS, 0, 60);
    assertThat(diagnose().cause()).isEqualTo(Cause.WATERMARK_HELD);
    rise(Measure.SKIPPED_NULLS, 0, 40);
    check(Cause.TURNED_AWAY, "60 records went to the dead-letter topic");
    rise(Measure.SKIPPED_NULLS, 0, 61);
    check(Cause.TURNED_AWAY, "61 records had a null value");
    rise(Measure.LATE, 0, 70);
    check(Cause.TURNED_AWAY, "70 records came behind the watermark");
  }

  @Test
  void aLateDeadLetterCountsOnce() {
    read(100);
    rise(Measure.LATE, 0, 50);
    rise(Measure.DEAD_LETTERS, 0, 50);
    deadLetters.put(BadRecord.LATE, 50L);
    check(Cause.WATERMARK_HELD);
  }

  @Test
  void aWatermarkThatStandsStillNamesItsPartition() {
    read(100);
    check(Cause.WATERMARK_HELD, "held back by clicks-7", "2024-01-01T12:00:00Z");
    assertThat(diagnose().silentSinks()).singleElement().asString().contains("rare", "filter");
    watermarks = watermarkAt(null);
    check(Cause.WATERMARK_HELD, "has not started");
    watermarks = watermarkAt(NOON.plusSeconds(5));
    check(Cause.WINDOWS_OPEN, "moving");
    watermarks = List.of();
    check(Cause.ABSORBED, "100 records");
  }

  @Test
  void aSilentSinkIsExplainedWhileAnotherGetsOutput() {
    read(100);
    rise(Measure.SINK_RECORDS, 5, 1);
    check(Cause.FLOWING, "last 10 s", "read 100 records and wrote 1 record.");
    assertThat(diagnose().silentSinks()).singleElement().asString().contains("minutes", "clicks-7");
  }

  @Test
  void theHistoryIsBoundedAndHoldsRates() {
    RateHistory history = new RateHistory(STAGES, reading(0, Map.of(), watermarks));
    for (int second = 1; second <= 2 * RateHistory.MAX_POINTS; second++) {
      rise(Measure.RECORDS_IN, 0, 50 * second);
      rise(Measure.SINK_RECORDS, 3, 7 * second);
      rise(Measure.COMMITS, 0, 250 * second);
      rise(Measure.COMMIT_TIME, 0, second);
      history.add(reading(second, deadLetters, watermarks));
    }
    assertThat(history.points())
        .hasSize(RateHistory.MAX_POINTS)
        .containsOnly(new RateHistory.Point(NOON.toEpochMilli(), 50, 7, 0, 4.0));
    assertThat(
            history
                .recentUntil(reading(2 * RateHistory.MAX_POINTS + 1, deadLetters, watermarks))
                .seconds())
        .isEqualTo(10);
  }

  private void check(Cause cause, String... words) {
    Diagnosis diagnosis = diagnose();
    assertThat(diagnosis.cause()).isEqualTo(cause);
    Stream.of(words).forEach(assertThat(diagnosis.summary() + diagnosis.detail())::contains);
  }

  private Diagnosis diagnose() {
    Reading before =
        new Reading(NOON, 0, health, reading(0, Map.of(), watermarkAt(NOON)).status(), Map.of());
    return Diagnosis.of(
        new Interval(before, reading(10, deadLetters, watermarks)), STAGES, trigger);
  }

  private Reading reading(int second, Map<BadRecord, Long> letters, List<Status.Watermark> marks) {
    Status status =
        new Status(state, tasks, List.of(), List.of(), marks, 0, 0, 0, 0, letters, 0, 0, lags);
    return new Reading(
        NOON, Duration.ofSeconds(second).toNanos(), health, status, Map.copyOf(rises));
  }

  private void read(int records) {
    rise(Measure.RECORDS_IN, 0, records);
    rise(Measure.SOURCE_RECORDS, 1, records);
    rise(Measure.OPERATOR_RECORDS_IN, 2, records);
  }

  private void rise(Measure measure, int stage, int by) {
    rises.put(new Reading.Id(measure, stage), (double) by);
  }

  private static List<Status.Task> withLag(long lag) {
    return List.of(new Status.Task(0, false, lag, 1, Optional.empty(), List.of(), Map.of()));
  }

  private static List<Status.Watermark> watermarkAt(Instant time) {
    return List.of(new Status.Watermark("window", Optional.ofNullable(time), "clicks-7"));
  }

  private static Stage stage(int id, Stage.Kind kind, String name, int... from) {
    return new Stage(
        id,
        kind,
        name,
        name,
        "",
        IntStream.of(from).mapToObj(parent -> new Stage.Edge(parent, false)).toList());
  }
}
