package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.NUMBERS;
import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.reading;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyedStateTest {
  /** Appends each value to the state, which "x" deletes. */
  private static final Topology TRAILS =
      reading(
          TEXT,
          in ->
              in.updateStateByKey(
                      "trail",
                      Codec.string(),
                      (values, state) -> {
                        assertThat(values).isNotEmpty();
                        String trail = state.orElse("") + String.join("", values);
                        return Optional.of(trail.substring(trail.lastIndexOf('x') + 1))
                            .filter(rest -> !rest.isEmpty());
                      })
                  .to(Sink.kafka("out")));

  @OnEveryLayout
  void everyFoldKeepsTheOrderOfAKeysRecordsThroughCrashesAndScaling(TestOptions layout) {
    Aggregator<String, String, String> append =
        Aggregator.of(Codec.string(), () -> "", String::concat);
    var topology =
        reading(
            TEXT,
            in -> {
              in.count("count").to(Sink.kafka("count"));
              in.reduce("reduce", String::concat).to(Sink.kafka("reduce"));
              in.aggregate("fold", append).to(Sink.kafka("fold"));
              in.aggregate("merge", append.withMerge(String::concat)).to(Sink.kafka("merge"));
              in.updateStateByKey(
                      "update",
                      Codec.string(),
                      (values, state) -> Optional.of(state.orElse("") + String.join("", values)))
                  .to(Sink.kafka("update"));
            });
    var random = new Random(3);
    Map<String, String> trails = new HashMap<>();
    Map<String, Long> counts = new HashMap<>();
    try (var driver = TestDriver.of(topology, layout)) {
      for (Runnable event :
          List.<Runnable>of(
              driver::run,
              driver::crash,
              driver::addInstance,
              driver::crash,
              driver::run,
              driver::crashInstance,
              driver::restart,
              driver::addInstance,
              driver::removeInstance)) {
        for (int i = 0; i < 100; i++) {
          int key = random.nextInt(20);
          String value = String.valueOf(random.nextInt(10));
          // Not the default partitioner's choice, so that most keys must move.
          driver.input("in").partition(key % 4).send("k" + key, value);
          trails.merge("k" + key, value, String::concat);
          counts.merge("k" + key, 1L, Long::sum);
        }
        event.run();
      }
      driver.output("count").expectLatest(counts);
      for (String topic : List.of("reduce", "fold", "merge", "update")) {
        driver.output(topic).expectLatest(trails);
      }
    }
  }

  @OnEveryLayout
  void anEmptyResultDeletesTheStateForGood(TestOptions layout) {
    try (var driver = TestDriver.of(TRAILS, layout)) {
      var out = driver.output("out");
      driver.input("in").send("a", "1").send("a", "2").send("b", "3");
      out.expectLatest(Map.of("a", "12", "b", "3"));
      driver.restart();
      driver.input("in").send("a", "x");
      out.expectLatest(Map.of("b", "3"));
      driver.crash();
      driver.input("in").send("a", "4");
      out.expectLatest(Map.of("a", "4", "b", "3"));
    }
  }

  @Test
  void anExchangeIsPurgedOfWhatHasBeenConsumedWhileTheApplicationRuns() {
    try (var driver = TestDriver.of(TRAILS, TestOptions.defaults().instances(4))) {
      IntStream.range(0, 4).forEach(p -> driver.input("in").partition(p).send("k", "v"));
      driver.output("out").expectLatest(Map.of("k", "vvvv"));
      assertThat(driver.output("test-trail-exchange", Codec.bytes(), Codec.bytes()).records())
          .isNotEmpty();
      driver.advanceClock(Duration.ofMinutes(1));
      assertThat(driver.output("test-trail-exchange", Codec.bytes(), Codec.bytes()).records())
          .isEmpty();
    }
  }

  @Test
  void deletingAKeyThatHasNoStateEmitsNothing() {
    try (var driver = TestDriver.of(TRAILS)) {
      driver.input("in").send("a", "x");
      driver.output("out").expectValues();
    }
  }

  @Test
  void aKeyChangedManyTimesInOneCommitIsEmittedAndLoggedOnce() {
    try (var driver = TestDriver.of(reading(TEXT, in -> in.count("n").to(Sink.kafka("out"))))) {
      IntStream.range(0, 1000).forEach(i -> driver.input("in").send("k", "v"));
      driver.output("out").expectValues(1000L);
      assertThat(driver.output("test-n-changelog", Codec.bytes(), Codec.bytes()).records())
          .hasSize(1);
    }
  }

  @OnEveryLayout
  void anAggregatorThatMergesNeedsNoValueCodecAndMayFinishAsAnotherType(TestOptions layout) {
    var topology =
        reading(
            NUMBERS,
            in ->
                in.mapValues(AtomicLong::new)
                    .aggregate(
                        "sum",
                        Aggregators.sum(AtomicLong::get)
                            .withFinish(sum -> "$" + sum, Codec.string()))
                    .to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, layout)) {
      IntStream.range(0, 4).forEach(p -> driver.input("in").partition(p).send("k", 10L + p));
      driver.output("out").expectLatest(Map.of("k", "$46"));
    }
  }

  @OnEveryLayout
  void aStatelessStageAddedInFrontKeepsTheState(TestOptions layout) {
    var before = reading(NUMBERS, in -> in.reduce("sum", Long::sum).to(Sink.kafka("out")));
    var after =
        reading(
            NUMBERS,
            in -> in.filter((key, n) -> n > 0).reduce("sum", Long::sum).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(before, layout)) {
      driver.input("in").send("k", 5L).send("k", -1L);
      driver.restart(after);
      driver.input("in").send("k", 3L).send("k", -1L);
      driver.output("out").expectLatest(Map.of("k", 7L));
    }
  }

  @OnEveryLayout
  void stateManyTimesTheMemoryBudgetIsRightAndStaysOutOfMemory(TestOptions layout) {
    long budget = 128 << 10;
    var random = new Random(5);
    Map<String, String> expected = new HashMap<>();
    try (var driver =
        TestDriver.of(TRAILS, layout.config(config -> config.withMemoryBudgetBytes(budget)))) {
      var input = driver.input("in");
      for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4000; i++) {
          String key = "k" + random.nextInt(5000);
          if (random.nextInt(10) == 0) {
            input.send(key, "x");
            expected.remove(key);
          } else {
            String value = String.valueOf(i).repeat(100);
            input.send(key, value);
            expected.merge(key, value, String::concat);
          }
        }
        assertThat(driver.status().cachedBytes()).isBetween(1L, 4 * budget);
        driver.crash();
      }
      assertThat(expected.values().stream().mapToLong(String::length).sum())
          .isGreaterThan(20 * budget);
      driver.output("out").expectLatest(expected);
    }
  }
}
