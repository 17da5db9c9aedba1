package io.millrace.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Guarantee;
import io.millrace.connect.Sink;
import io.millrace.connect.SinkConnector;
import io.millrace.connect.SinkWriter;
import io.millrace.connect.Source;
import io.millrace.internal.TopologyPlan;
import io.millrace.internal.context.Counts;
import io.millrace.internal.group.Directory;
import io.millrace.internal.worker.Trouble;
import io.millrace.internal.worker.Worker;
import io.millrace.state.Codec;
import io.millrace.status.Health;
import io.millrace.status.Health.Condition;
import io.millrace.status.Measure;
import io.millrace.status.Metric;
import io.millrace.status.RunState;
import io.millrace.status.Status;
import io.millrace.windowing.Windows;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MetricsTest {
  private static final Instant NOW = Instant.parse("2025-01-01T00:00:00Z");
  private static final Duration STUCK = Duration.ofMinutes(10);
  private static final Status.Task RUNNING =
      new Status.Task(0, false, 7, 1, Optional.empty(), List.of(), Map.of());
  private static final Status.Task RESTORING =
      new Status.Task(1, true, 300, 0.25, Optional.empty(), List.of(), Map.of());

  private static Worker.Snapshot worker(
      List<Status.Task> tasks, Optional<Instant> watermark, Duration jobAge, Trouble trouble) {
    return new Worker.Snapshot(
        false,
        tasks,
        List.of(new Status.Task(2, false, 20, 1, Optional.empty(), List.of(), Map.of())),
        List.of(new Status.Watermark("w", watermark, "in-0")),
        Map.of("db", Duration.ofMillis(1500)),
        new Counts(),
        0,
        jobAge,
        Duration.ZERO,
        Map.of(),
        Directory.NONE,
        trouble);
  }

  private static List<Metric> metrics(Optional<Instant> watermark) {
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", Codec.string(), Codec.string()).eventTime(Duration.ZERO))
        .window(Windows.tumbling(Duration.ofSeconds(1)))
        .count("w")
        .toStream(OutputMode.APPEND)
        .to(Sink.into("db", new Nowhere<>()));
    var workers = List.of(worker(List.of(RUNNING, RESTORING), watermark, Duration.ZERO, null));
    Vitals vitals = new Vitals(RunState.REBALANCING, workers);
    return Metrics.of(
        TopologyPlan.of(topology.build()),
        vitals,
        vitals.health(STUCK),
        new Rates.PerSecond(0, 0),
        0,
        NOW);
  }

  private static Map<Measure, Double> values(List<Metric> metrics) {
    return metrics.stream().collect(Collectors.toMap(Metric::measure, Metric::value, Double::sum));
  }

  @Test
  void everyMeasureIsReportedAndLagsAreKeptApart() {
    assertThat(values(metrics(Optional.of(NOW.minusMillis(2500)))))
        .containsOnlyKeys(Measure.values())
        .containsAllEntriesOf(
            Map.of(
                Measure.LIVE,
                1.0,
                Measure.READY,
                0.0,
                Measure.LAG,
                7.0,
                Measure.SINK_DELAY,
                1.5,
                Measure.RESTORE_LAG,
                300.0,
                Measure.STANDBY_LAG,
                20.0,
                Measure.RESTORE_PROGRESS,
                0.25,
                Measure.TASKS_RUNNING,
                1.0,
                Measure.WATERMARK_DELAY,
                2.5));
    assertThat(values(metrics(Optional.empty())).get(Measure.WATERMARK_DELAY)).isNaN();
  }

  @Test
  void onlyAFailureOrBeingStuckEndsLiveness() {
    Duration over = STUCK.plusSeconds(1);
    Trouble outage = new Trouble("no broker", NOW);
    assertThat(health(RunState.STARTING, STUCK, STUCK, null).condition())
        .isEqualTo(Condition.STARTING);
    assertThat(health(RunState.REBALANCING, STUCK, STUCK, null).ready()).isTrue();
    assertThat(health(RunState.RUNNING, STUCK, STUCK, outage))
        .isEqualTo(
            new Health(
                Condition.RETRYING, "It has been trying again since " + NOW + ": no broker"));
    assertThat(health(RunState.RUNNING, over, STUCK, null).live()).isFalse();
    assertThat(health(RunState.RUNNING, STUCK, over, null).live()).isFalse();
    assertThat(health(RunState.STOPPING, over, STUCK, outage).live()).isFalse();
  }

  private static Health health(RunState state, Duration stepAge, Duration jobAge, Trouble trouble) {
    var workers = List.of(worker(List.of(RUNNING), Optional.empty(), jobAge, trouble));
    return new Vitals(state, workers, null, stepAge, false, List.of(), List.of()).health(STUCK);
  }

  @Test
  void aRateFollowsTheLastTenSeconds() {
    Rates rates = new Rates();
    Map<Integer, Rates.PerSecond> bySecond = new HashMap<>();
    for (int second = 0; second <= 40; second++) {
      int worked = Math.min(second, 20);
      bySecond.put(second, rates.at(second * 1_000_000_000L, 100L * worked, 10L * worked));
    }
    assertThat(bySecond.get(3)).isEqualTo(new Rates.PerSecond(100, 10));
    assertThat(bySecond.get(25)).isEqualTo(new Rates.PerSecond(50, 5));
    assertThat(bySecond.get(30)).isEqualTo(new Rates.PerSecond(0, 0));
  }

  @Test
  void theManualListsEveryMeasureAndCondition() throws IOException {
    List<String> page = Files.readAllLines(Path.of("../docs/metrics.md"));
    assertThat(page.stream().filter(line -> line.startsWith("| `millrace.")))
        .containsExactlyElementsOf(Stream.of(Measure.values()).map(MetricsTest::row).toList());
    for (Condition condition : Condition.values()) {
      Health health = new Health(condition, "");
      String start =
          "| `%s` | %s | %s |"
              .formatted(condition, health.live() ? "yes" : "no", health.ready() ? "yes" : "no");
      assertThat(page).anyMatch(line -> line.startsWith(start));
    }
  }

  private static String row(Measure measure) {
    return "| `%s` | %s | %s | %s | %s |"
        .formatted(
            measure.id(),
            measure.kind().name().toLowerCase(Locale.ROOT),
            measure.unit(),
            String.join(", ", measure.tags()),
            measure.description());
  }

  @Test
  void silentBrokersEndReadinessUntilAnyQuestionIsAnswered() {
    List<Runnable> questions = new ArrayList<>();
    var contact = new Contact(questions::add);
    for (int i = 0; i <= Contact.MAX_UNANSWERED; i++) {
      assertThat(contact.isLost()).isFalse();
      contact.ask();
    }
    assertThat(contact.isLost()).isTrue();
    questions.get(3).run();
    assertThat(contact.isLost()).isFalse();
    var workers = List.of(worker(List.of(RUNNING), Optional.empty(), Duration.ZERO, null));
    assertThat(
            new Vitals(RunState.RUNNING, workers, null, Duration.ZERO, true, List.of(), List.of())
                .health(STUCK)
                .condition())
        .isEqualTo(Condition.UNREACHABLE);
  }

  @Test
  void aTaskThatHasReadAllIsNotCalledRestoredBeforeItRuns() {
    var writing = new Status.Task(0, true, 0, 1, Optional.empty(), List.of(), Map.of());
    var workers = List.of(worker(List.of(writing), Optional.empty(), Duration.ZERO, null));
    assertThat(new Vitals(RunState.STARTING, workers).health(STUCK).reason())
        .isEqualTo("Task 0 has read its changelogs, and is getting ready to run");
  }

  private static final class Nowhere<K, V> implements SinkConnector<K, V> {
    @Override
    public String description() {
      return "nowhere";
    }

    @Override
    public Guarantee guarantee() {
      return Guarantee.AT_LEAST_ONCE;
    }

    @Override
    public SinkWriter<K, V> open(Context context) {
      return batch -> {};
    }
  }
}
