package io.millrace.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.context.Counts;
import io.millrace.internal.group.Directory;
import io.millrace.internal.plan.Plan;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.Health.Finding;
import io.millrace.status.Health.Symptom;
import io.millrace.status.Lag;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Each test tells what changes in a second, and checks what is found within fifteen. */
class SymptomsTest {
  private final Plan plan = plan();
  private final Counts counts = new Counts();
  private final List<Long> stageMillis = new ArrayList<>(Collections.nCopies(9, 0L));
  private Symptoms symptoms = new Symptoms(plan, Duration.ZERO);
  private long written;
  private long committed;
  private long watermark;
  private int second;
  private long callSeconds;
  private boolean restoring;
  private long batchSecondsBehind;

  private static Plan plan() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()).eventTime(Duration.ZERO))
        .window(Windows.tumbling(Duration.ofSeconds(1)))
        .count("w")
        .toStream(OutputMode.APPEND)
        .to(Sink.foreach((window, count) -> {}));
    return TopologyPlan.of(topology.build());
  }

  @Test
  void aWorkerThatKeepsUpIsWellThoughItsLagIsASawtooth() {
    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      assertThat(
              after(1, () -> flow(random.nextInt(2000), second % 2 == 0 ? 0 : written - committed)))
          .isEmpty();
    }
  }

  @Test
  void lagThatGrowsIsFallingBehindAndThenCatchingUp() {
    after(60, () -> flow(400, 400));
    assertThat(after(15, () -> flow(400, 200)))
        .extracting(Finding::symptom)
        .containsExactly(Symptom.FALLING_BEHIND);
    after(100, () -> flow(400, 200));
    assertThat(after(15, () -> flow(400, 900)))
        .extracting(Finding::symptom)
        .containsExactly(Symptom.CATCHING_UP);
    assertThat(after(40, () -> flow(400, 900))).isEmpty();
  }

  @Test
  void slowCodeIsNamedWithItsTimeForARecord() {
    Runnable slow =
        () -> {
          flow(400, 50);
          stageMillis.set(2, stageMillis.get(2) + 1000);
        };
    assertThat(after(15, slow))
        .extracting(Finding::detail)
        .containsExactly(
            "Input is waiting, and it is falling behind: its lag has gone from 350 to 5,250 in 14 s, and in-0 is 0 s behind",
            "It is slow in "
                + plan.nodes().get(1).label()
                + ", which takes 20 ms for each record that it reads");
  }

  @Test
  void aBacklogThatIsWorkedOffQuicklyIsNotSlow() {
    written = 100_000_000;
    Runnable quick =
        () -> {
          flow(0, 1_000_000);
          stageMillis.set(2, stageMillis.get(2) + 1000);
        };
    assertThat(after(15, quick)).extracting(Finding::symptom).containsExactly(Symptom.CATCHING_UP);
  }

  @Test
  void slowCommitsAreSlow() {
    Runnable throttled =
        () -> {
          flow(10, 10);
          counts.commits += second % 2;
          counts.commitNanos += 1_000_000_000;
        };
    assertThat(after(15, throttled)).singleElement().asString().contains("SLOW", "2,000 ms");
  }

  @Test
  void inputThatWaitsForItsTriggerIsNotBehindUntilATriggerIsMissed() {
    symptoms = new Symptoms(plan, Duration.ofSeconds(60));
    for (int i = 0; i < 400; i++) {
      watermark++;
      assertThat(after(1, () -> flow(10, second % 60 == 0 ? written - committed : 0))).isEmpty();
    }
    assertThat(after(130, () -> flow(10, 0)))
        .extracting(Finding::symptom)
        .containsExactly(Symptom.FALLING_BEHIND);
  }

  @Test
  void onlyInputThatIsMostlyRejectedIsAmiss() {
    assertThat(after(60, () -> reject(10))).isEmpty();
    assertThat(after(15, () -> reject(98)))
        .singleElement()
        .asString()
        .contains("MOSTLY_REJECTED", "1,000 records and made 980", "UNDECODABLE");
    assertThat(after(15, () -> reject(0))).isEmpty();
  }

  @Test
  void aSilentSourceIsNamedWhileEventTimeWaitsForIt() {
    after(20, () -> flow(5, 5));
    assertThat(after(15, () -> flow(0, 0)))
        .singleElement()
        .asString()
        .contains("SOURCE_SILENT", plan.nodes().get(0).label());
    assertThat(after(15, () -> watermark++)).as("the clock moves its time").isEmpty();
  }

  @Test
  void batchesThatWereMissedAreCatchingUpThoughNoInputWaits() {
    batchSecondsBehind = 360;
    Runnable replay =
        () -> {
          batchSecondsBehind -= 24;
          watermark++;
        };
    assertThat(after(3, replay)).singleElement().asString().contains("CATCHING_UP", "288 s behind");
    assertThat(after(12, replay)).isEmpty();
  }

  @Test
  void aCallWithoutAnAnswerIsNamed() {
    Runnable hang =
        () -> {
          flow(5, 5);
          callSeconds++;
        };
    assertThat(after(4, hang)).isEmpty();
    assertThat(after(8, hang))
        .singleElement()
        .asString()
        .contains("BLOCKED", "mapAsync 'call'", "12 s");
  }

  @Test
  void inputThatWaitedForARestoreIsNotFallingBehind() {
    restoring = true;
    written = 3;
    assertThat(after(8, () -> watermark++)).isEmpty();
    restoring = false;
    assertThat(after(2, () -> watermark++)).isEmpty();
  }

  private void flow(long in, long done) {
    written += in;
    long taken = Math.min(done, written - committed);
    committed += taken;
    counts.recordsIn += taken;
    counts.of(plan.nodes().get(0)).in += taken;
    watermark += taken;
  }

  private void reject(long ofAHundred) {
    flow(100, 100);
    counts.deadLetters.merge(BadRecord.UNDECODABLE, ofAHundred, Long::sum);
  }

  private List<Finding> after(int seconds, Runnable eachSecond) {
    List<Finding> findings = List.of();
    for (int i = 0; i < seconds; i++) {
      second++;
      eachSecond.run();
      findings = symptoms.look(vitals(), Optional.empty());
    }
    return findings;
  }

  private Vitals vitals() {
    var local =
        new Status.Instance("a", Optional.empty(), "", true, Set.of(0), Set.of(), Optional.empty());
    var snapshot =
        new Worker.Snapshot(
            true,
            List.of(new Status.Task(0, restoring, 0, 1, Optional.empty(), List.of(), Map.of())),
            List.of(),
            List.of(
                new Status.Watermark("w", Optional.of(Instant.ofEpochMilli(watermark)), "in-0")),
            Map.of(),
            new Counts().add(counts),
            0,
            Duration.ZERO,
            Duration.ofSeconds(batchSecondsBehind),
            Map.of("mapAsync 'call'", Duration.ofSeconds(callSeconds)),
            new Directory(1, List.of(local)),
            null);
    Lag lag = new Lag(Lag.Kind.INPUT, "in", "in", 0, 0, committed, written, Duration.ZERO);
    return new Vitals(
        RunState.RUNNING,
        List.of(snapshot),
        null,
        Duration.ZERO,
        false,
        List.of(lag),
        List.copyOf(stageMillis));
  }
}
