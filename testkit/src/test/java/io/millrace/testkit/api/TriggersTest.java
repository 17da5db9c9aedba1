package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.config.Trigger;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import io.millrace.status.Listener;
import io.millrace.status.MillraceException;
import io.millrace.status.RunState;
import io.millrace.status.TriggerProgress;
import io.millrace.testkit.Patience;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TriggersTest {
  private static final Duration HOUR = Duration.ofHours(1);

  /** Counts values, and then how many values have each count: two exchanges, one after another. */
  private static final Topology COUNTING =
      Fixtures.reading(
          Fixtures.TEXT,
          in -> {
            var counts = in.keyBy(value -> value, Codec.string()).count("n");
            counts.to(Sink.kafka("out"));
            counts.groupBy(count -> count, Codec.longs()).count("m").to(Sink.kafka("histogram"));
          });

  private static TestDriver driver(TestOptions options, Trigger trigger) {
    return TestDriver.of(COUNTING, options.config(config -> config.withTrigger(trigger)));
  }

  private static void send(TestDriver driver, int eachOfFive) {
    for (int i = 0; i < 5 * eachOfFive; i++) {
      driver.input("in").send("k" + i, "v" + i % 5);
    }
  }

  private static void expectCounts(TestDriver driver, long count) {
    assertThat(driver.<String, Long>state("n").values()).hasSize(5).containsOnly(count);
    assertThat(driver.<Long, Long>output("histogram").latest()).isEqualTo(Map.of(count, 5L));
  }

  @OnEveryLayout
  void processingTimeLeavesInputUntilTheNextTrigger(TestOptions layout) {
    try (var driver = driver(layout, Trigger.processingTime(HOUR))) {
      send(driver, 2);
      expectCounts(driver, 2);
      send(driver, 3);
      driver.advanceClock(Duration.ofMinutes(59));
      expectCounts(driver, 2);
      driver.advanceClock(Duration.ofMinutes(1));
      expectCounts(driver, 5);
      send(driver, 1);
      driver.trigger();
      expectCounts(driver, 6);
    }
  }

  @Test
  void aTriggerWritesEachChangedRowOnceAndIsReported() {
    try (var driver = driver(TestOptions.defaults(), Trigger.processingTime(HOUR))) {
      driver.run();
      for (int minute = 0; minute < 60; minute++) {
        send(driver, 1);
        driver.advanceClock(Duration.ofMinutes(1));
      }
      assertThat(driver.progress()).hasSize(1);
      TriggerProgress report = driver.progress().get(0);
      assertThat(report.recordsIn()).isEqualTo(300);
      assertThat(report.recordsOut()).isEqualTo(5 + 1);
      assertThat(report.inputRowsPerSecond()).isEqualTo(300 / 3600.0);
      assertThat(report.lag()).isZero();
      assertThat(report.cachedBytes()).isPositive();
    }
  }

  @OnEveryLayout
  void availableNowStopsAtTheEndsItFoundAndARestartGoesOn(TestOptions layout) {
    try (var driver = driver(layout, Trigger.availableNow())) {
      for (int run = 1; run <= 3; run++) {
        send(driver, 1);
        expectCounts(driver, 2L * run - 1);
        assertThat(driver.status().state()).isEqualTo(RunState.STOPPED);
        send(driver, 1);
        expectCounts(driver, 2L * run - 1);
        driver.restart();
      }
    }
  }

  @Test
  void aRunEndsOnlyWhenAllIsThroughWhateverCrashes() {
    for (int seed = 1; seed <= 40; seed++) {
      try (var driver =
          driver(TestOptions.defaults().instances(3).seed(seed), Trigger.availableNow())) {
        send(driver, 20);
        driver.crash();
        driver.crashInstance();
        driver.loseLocalState();
        expectCounts(driver, 20);
        assertThat(driver.status().state()).isEqualTo(RunState.STOPPED);
      }
    }
  }

  @Test
  void anInterruptedRunResumesWithItsOwnEnds() {
    var broken = new AtomicBoolean(true);
    Topology topology =
        Fixtures.reading(
            Fixtures.TEXT, in -> in.peek((key, value) -> assertThat(broken).isFalse()).count("n"));
    var options = TestOptions.defaults().config(c -> c.withTrigger(Trigger.availableNow()));
    try (var driver = TestDriver.of(topology, options)) {
      driver.input("in").send("a", "first");
      assertThatThrownBy(driver::run).isInstanceOf(MillraceException.class);
      broken.set(false);
      driver.input("in").send("a", "second");
      driver.restart();
      assertThat(driver.state("n")).isEqualTo(Map.of("a", 1L));
      driver.restart();
      assertThat(driver.state("n")).isEqualTo(Map.of("a", 2L));
    }
  }

  @Test
  void continuousWritesBeforeItCommitsAndCountsOnceAfterACrash() {
    try (var driver = driver(TestOptions.defaults(), Trigger.continuous(HOUR))) {
      send(driver, 2);
      assertThat(driver.<String, Long>output("out").latest().values()).hasSize(5).containsOnly(2L);
      assertThat(driver.state("n")).isEmpty();
      driver.crash();
      driver.advanceClock(HOUR);
      expectCounts(driver, 2);
    }
  }

  @Test
  void aTriggerIsReadFromText() {
    Config config = Config.of("a", "localhost:9092");
    assertThat(config.with("trigger", "continuous 1h").trigger())
        .isEqualTo(Trigger.continuous(HOUR));
    assertThatThrownBy(() -> config.with("trigger", "continuous"))
        .hasMessageContaining("continuous 1s");
    assertThatThrownBy(() -> Trigger.processingTime(Duration.ZERO)).hasMessageContaining("1 ms");
  }

  @Test
  void oneApplicationRunsUnderEachTriggerOnABroker(@TempDir Path folder) throws Exception {
    try (var broker = new OnBroker(folder)) {
      broker.create(broker.in, broker.out);
      Topology topology = broker.counting(broker.source());
      Config config = broker.config("a").withWorkers(2);
      var rowsIn = new AtomicLong();
      Listener listener =
          new Listener() {
            @Override
            public void stateChanged(RunState from, RunState to) {}

            @Override
            public void progressed(TriggerProgress progress) {
              rowsIn.addAndGet(progress.recordsIn());
            }
          };
      broker.sendToBoth(broker.in, "x", "y");
      var once = broker.start(topology, config.withTrigger(Trigger.availableNow()), listener);
      assertThat(once.awaitTermination(Patience.PATIENCE)).isTrue();
      assertThat(rowsIn).hasValue(4);
      broker.awaitCounts(Map.of("x", 2L, "y", 2L));
      long count = 2;
      Duration interval = Duration.ofMillis(200);
      for (Trigger trigger :
          List.of(Trigger.processingTime(interval), Trigger.continuous(interval))) {
        try (var app = broker.start(topology, config.withTrigger(trigger), listener)) {
          OnBroker.awaitTasks(app, 2);
          broker.sendToBoth(broker.in, "x", "y");
          count += 2;
          broker.awaitCounts(Map.of("x", count, "y", count));
        }
      }
    }
  }
}
