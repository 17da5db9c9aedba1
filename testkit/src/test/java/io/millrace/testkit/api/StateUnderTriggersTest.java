package io.millrace.testkit.api;

import io.millrace.Topology;
import io.millrace.config.Trigger;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.batches.BatchJob;
import io.millrace.testkit.custom.TimerJob;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Batches and custom logic give the same answers under every trigger, on two instances. */
class StateUnderTriggersTest {
  private static final int SEEDS = 3;
  private static final int PARTITIONS = 3;
  private static final Duration INTERVAL = Duration.ofMinutes(10);

  /** With intervals that are shorter and longer than a batch's, and do not divide it. */
  static Stream<Arguments> triggersAndSeeds() {
    return Stream.of(
            Trigger.processingTime(Duration.ofMinutes(3)),
            Trigger.processingTime(Duration.ofMinutes(25)),
            Trigger.availableNow(),
            Trigger.continuous(Duration.ofMinutes(3)),
            Trigger.continuous(Duration.ofMinutes(25)))
        .flatMap(
            trigger ->
                IntStream.rangeClosed(1, SEEDS).mapToObj(seed -> Arguments.of(trigger, seed)));
  }

  @ParameterizedTest
  @MethodSource("triggersAndSeeds")
  void batchesAgreeWithAPlainComputation(Trigger trigger, int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    BatchJob job = new BatchJob(random, INTERVAL, 3);
    Map<String, List<String>> sent = Map.of("left", new ArrayList<>(), "right", new ArrayList<>());
    try (var driver = TestDriver.of(job.topology(), options(trigger, seed))) {
      for (int i = 0; i < 40; i++) {
        String topic = random.nextInt(3) == 0 ? "right" : "left";
        String key = "k" + random.nextInt(5);
        long value = 1L + random.nextInt(4);
        driver.input(topic).partition(random.nextInt(PARTITIONS)).send(key, value);
        sent.get(topic).add(key + "=" + value);
        if (random.nextInt(8) == 0) {
          pass(driver, trigger, INTERVAL);
        } else if (random.nextInt(20) == 0 && trigger.kind() != Trigger.Kind.CONTINUOUS) {
          driver.crash();
        }
      }
      pass(driver, trigger, INTERVAL);
      pass(driver, trigger, INTERVAL.multipliedBy(BatchJob.AFTERMATH));

      job.check(sent::get, driver.<String, String>output("out").values());
    }
  }

  @ParameterizedTest
  @MethodSource("triggersAndSeeds")
  void timersFireOnceAndNoLaterThanTheTriggerThatMakesThemDue(Trigger trigger, int seed) {
    Random random = new Random(new SplittableRandom(seed).nextLong());
    List<Long> sent = new ArrayList<>();
    try (var driver =
        TestDriver.of(TimerJob.addTo(Topology.builder(), ""), options(trigger, seed))) {
      for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 30; i++) {
          long time = sent.size();
          driver.input("in").partition(i % PARTITIONS).send("k" + random.nextInt(5), time);
          sent.add(time);
        }
        if (random.nextBoolean() && trigger.kind() != Trigger.Kind.CONTINUOUS) {
          driver.crash();
        }
        pass(driver, trigger, Duration.ZERO);
        TimerJob.checkSpans(
            sent, sent.size() - PARTITIONS, driver.<String, String>output("timers").values());
      }
      pass(driver, trigger, TimerJob.REPORT_DELAY);

      TimerJob.checkReports(sent, driver.<String, String>output("timers").values());
    }
  }

  private static TestOptions options(Trigger trigger, int seed) {
    return TestOptions.defaults()
        .partitions(PARTITIONS)
        .instances(2)
        .seed(seed)
        .config(config -> config.withTrigger(trigger).withIdleTimeout(Duration.ofDays(1)));
  }

  /** Lets time pass, and then has one trigger. */
  private static void pass(TestDriver driver, Trigger trigger, Duration time) {
    if (trigger.kind() == Trigger.Kind.AVAILABLE_NOW) {
      driver.run();
      driver.stop();
      driver.advanceClock(time);
      driver.restart();
      driver.run();
    } else {
      driver.advanceClock(time);
      driver.trigger();
    }
  }
}
