package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.NUMBERS;
import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.reading;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.MillraceException;
import io.millrace.testkit.Advice;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Aggregator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** User code throws, or gives an output that is too large. */
class UserFailuresTest {
  private static final Aggregator<Long, Long, Long> CHECKED_SUM =
      Aggregator.of(Codec.longs(), () -> 0L, (sum, n) -> sum + checked(n));

  /** Ways to sum each key's numbers that throw at a negative one, by the stage that throws. */
  private static final Map<String, Function<EventStream<String, Long>, Table<String, Long>>> SUMS =
      Map.of(
          "peek at UserFailuresTest.java:",
          in -> in.peek((key, n) -> checked(n)).reduce("sum", Long::sum),
          "aggregate 'fold'",
          in -> in.aggregate("fold", CHECKED_SUM),
          "aggregate 'merge'",
          in -> in.aggregate("merge", CHECKED_SUM.withMerge(Long::sum)),
          "updateStateByKey 'update'",
          in ->
              in.updateStateByKey(
                  "update",
                  Codec.longs(),
                  (values, sum) ->
                      Optional.of(
                          sum.orElse(0L) + values.stream().mapToLong(n -> checked(n)).sum())));

  @OnEveryLayout
  void theApplicationStopsAndNamesOperatorPartitionAndOffset(TestOptions layout) {
    SUMS.forEach(
        (stage, sum) -> {
          var topology = reading(NUMBERS, in -> sum.apply(in).to(Sink.kafka("out")));
          try (var driver = TestDriver.of(topology, layout)) {
            driver.input("in").partition(1).send("k", 1L).send("k", -100L).send("k", 2L);
            assertThatThrownBy(driver::run)
                .isInstanceOf(MillraceException.class)
                .hasMessageContainingAll(stage, "offset 1 of in-1", "IllegalArgumentException")
                .hasMessageNotContaining("secret")
                .hasRootCauseMessage("secret");
            assertThat(driver.output("out").values()).isSubsetOf(1L);
          }
        });
  }

  @OnEveryLayout
  void nothingOfTheRecordIsCommittedAndMendedCodeTakesItUp(TestOptions layout) {
    Function<Consumer<Long>, Topology> checking =
        check ->
            reading(
                NUMBERS,
                in -> {
                  in.to(Sink.kafka("copy"));
                  in.count("n").to(Sink.kafka("out"));
                  in.to(Sink.foreach((key, n) -> check.accept(n)));
                });
    try (var driver = TestDriver.of(checking.apply(UserFailuresTest::checked), layout)) {
      driver.input("in").send("k", 1L);
      driver.run();
      driver.input("in").send("k", -1L).send("k", 2L);
      assertThatThrownBy(driver::run).hasMessageContaining("foreach");
      driver.output("copy").expectValues(1L);
      driver.output("out").expectValues(1L);

      driver.restart(checking.apply(n -> {}));
      driver.output("copy").expectValues(1L, -1L, 2L);
      driver.output("out").expectLatest(Map.of("k", 3L));
    }
  }

  @OnEveryLayout
  void onRequestEachFailingRecordIsDeadLetteredOnceAndAllOthersCount(TestOptions layout) {
    SUMS.forEach(
        (stage, sum) -> {
          var topology = reading(NUMBERS, in -> sum.apply(in).to(Sink.kafka("out")));
          var random = new Random(11);
          Map<String, Long> sums = new HashMap<>();
          List<Long> bad = new ArrayList<>();
          try (var driver = TestDriver.of(topology, deadLettering(layout))) {
            for (long i = 1; i <= 200; i++) {
              String key = "k" + random.nextInt(8);
              long n = random.nextInt(12) == 0 ? -i : i;
              driver.input("in").partition(random.nextInt(4)).send(key, n);
              if (n < 0) {
                bad.add(n);
              } else {
                sums.merge(key, n, Long::sum);
              }
              if (i == 120) {
                driver.crash();
              }
            }
            driver.output("out").expectLatest(sums);
            assertThat(driver.deadLetters())
                .allMatch(letter -> letter.reason() == BadRecord.FAILED)
                .allMatch(letter -> letter.operator().startsWith(stage))
                .extracting(letter -> letter.value(Codec.longs()))
                .containsExactlyInAnyOrderElementsOf(bad);
          }
        });
  }

  @OnEveryLayout
  void aDeadLetteredRecordLeavesNoTraceOfTheWorkDoneBeforeItFailed(TestOptions layout) {
    var topology =
        reading(
            NUMBERS,
            in -> {
              var parts = in.flatMapValues(n -> List.of(10L, n)).withValueCodec(Codec.longs());
              parts.reduce("sum", Long::sum).to(Sink.kafka("sum"));
              parts.peek((key, n) -> checked(n)).to(Sink.kafka("parts"));
            });
    try (var driver = TestDriver.of(topology, deadLettering(layout))) {
      driver.input("in").partition(0).send("k", 1L).send("k", -1L).send("k", 2L);
      driver.output("sum").expectLatest(Map.of("k", 23L));
      driver.output("parts").expectValues(10L, 1L, 10L, 2L);
      assertThat(driver.deadLetters()).extracting("offset").containsExactly(1L);
    }
  }

  @ParameterizedTest
  @MethodSource
  void aCheckedExceptionOrAnErrorOfUserCodeIsAFailureLikeAnyOther(Throwable thrown) {
    Aggregator<String, Long, Long> throwing =
        Aggregator.of(Codec.longs(), () -> 0L, (sum, text) -> Fixtures.undeclared(thrown));
    for (var topology :
        List.of(
            reading(TEXT, in -> in.peek((key, text) -> Fixtures.undeclared(thrown))),
            reading(TEXT, in -> in.to(Sink.kafka((key, text) -> Fixtures.undeclared(thrown)))),
            reading(TEXT, in -> in.aggregate("fold", throwing)),
            reading(TEXT, in -> in.aggregate("merge", throwing.withMerge(Long::sum))),
            reading(
                TEXT,
                in ->
                    in.updateStateByKey(
                        "update", Codec.longs(), (texts, sum) -> Fixtures.undeclared(thrown))))) {
      try (var driver =
          TestDriver.of(topology, deadLettering(TestOptions.defaults().instances(4)))) {
        driver.input("in").partition(1).send("k", "v");
        assertThat(driver.deadLetters())
            .extracting("reason", "detail")
            .containsExactly(tuple(BadRecord.FAILED, thrown.getClass().getName()));
      }
    }
  }

  static List<Throwable> aCheckedExceptionOrAnErrorOfUserCodeIsAFailureLikeAnyOther() {
    return List.of(new IOException(), new StackOverflowError(), new AssertionError());
  }

  @Test
  void anErrorThatIsNoRecordsFaultIsNeverDeadLettered() {
    var missing = new AtomicBoolean(true);
    var topology =
        reading(
            TEXT,
            in ->
                in.mapValues(
                        text ->
                            missing.get()
                                ? Fixtures.<String, Error>undeclared(new NoClassDefFoundError())
                                : text)
                    .to(Sink.kafka("out", Codec.string(), Codec.string())));
    try (var driver = TestDriver.of(topology, deadLettering(TestOptions.defaults()))) {
      driver.input("in").send("k", "v");
      assertThatThrownBy(driver::run).isInstanceOf(NoClassDefFoundError.class);
      missing.set(false);
      driver.restart();
      driver.output("out").expectValues("v");
      assertThat(driver.deadLetters()).isEmpty();
    }
  }

  @Test
  void anOutputThatIsTooLargeStopsTheApplicationOrOnRequestIsDeadLettered() {
    var topology =
        reading(
            NUMBERS,
            in ->
                in.mapValues(n -> "x".repeat(n.intValue()))
                    .to(Sink.kafka("out", Codec.string(), Codec.string())));
    try (var driver = TestDriver.of(topology)) {
      driver.input("in").partition(3).send("k", 2L << 20);
      Advice.follow(driver, driver::run, "sink out", "offset 0 of in-3", "max.message.bytes");
      driver.input("in").partition(3).send("k", 1L);
      driver.output("out").expectValues("x");
    }
    try (var driver = TestDriver.of(topology, deadLettering(TestOptions.defaults()))) {
      driver.input("in").send("k", 1L).send("k", 2L << 20).send("k", 2L);
      driver.output("out").expectValues("x", "xx");
      assertThat(driver.deadLetters().get(0).detail()).contains("too large");
    }
  }

  @OnEveryLayout
  void aReducerThatThrowsNamesTheRecordOnAnyNumberOfInstances(TestOptions layout) {
    var topology =
        reading(
            NUMBERS, in -> in.reduce("sum", (sum, n) -> sum + checked(n)).to(Sink.kafka("out")));
    try (var driver = TestDriver.of(topology, deadLettering(layout))) {
      driver.input("in").send("k", 1L);
      driver.run();
      for (int p = 0; p < 4; p++) {
        driver.input("in").partition(p).send("k", -100L).send("k", 1L);
      }
      driver.output("out").expectLatest(Map.of("k", 5L));
      assertThat(driver.deadLetters()).hasSize(4);
    }
  }

  private static TestOptions deadLettering(TestOptions layout) {
    return layout.config(config -> config.withDeadLetterFailures(true));
  }

  private static long checked(long n) {
    if (n < 0) {
      throw new IllegalArgumentException("secret");
    }
    return n;
  }
}
