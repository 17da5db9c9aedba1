package io.millrace.testkit.api;

import static io.millrace.testkit.api.Fixtures.NUMBERS;
import static io.millrace.testkit.api.Fixtures.TEXT;
import static io.millrace.testkit.api.Fixtures.copying;
import static io.millrace.testkit.api.Fixtures.reading;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.Named.named;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.joins.Within;
import io.millrace.process.Async;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.Skip;
import io.millrace.testkit.Advice;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Data stops the application, and what its error says gets it going again with the same code. */
class WaysOnTest {
  private static final String SETTING = "dead.letter.failures=true";
  private static final TestOptions ONE_PARTITION = TestOptions.defaults().partitions(1);
  private static final Sink<String, Long> OUT = Sink.kafka("out", Codec.string(), Codec.longs());
  private static final Source<String, Long> TIMED = NUMBERS.eventTime(Duration.ZERO);
  private static final byte[] NO_LONG = new byte[3];
  private static final int MIB = 1 << 20;

  private static TestOptions deadLettering(TestOptions layout) {
    return layout.config(config -> config.withDeadLetterFailures(true));
  }

  private static long checked(long n) {
    if (n < 0) {
      throw new IllegalArgumentException();
    }
    return n;
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  /** Each has committed a record's offset, at least with several instances, before it fails. */
  private static final Map<String, Function<EventStream<String, Long>, EventStream<String, Long>>>
      WAYS =
          Map.of(
              "at once",
              in -> in.mapValues(WaysOnTest::checked),
              "past an exchange",
              in ->
                  in.keyBy(n -> "" + n, Codec.string())
                      .updateStateByKey(
                          "last", Codec.longs(), (all, last) -> Optional.of(checked(all.get(0))))
                      .toStream(),
              "out of state",
              in -> in.ordered("by-time").mapValues(WaysOnTest::checked),
              "in a call",
              in ->
                  in.mapAsync(
                      "call",
                      Async.concurrency(2),
                      (key, n) -> CompletableFuture.completedFuture(checked(n))));

  @OnEveryLayout
  void aRecordThatCodeFailsOnIsSkippedWhereverItHasGot(TestOptions layout) {
    WAYS.forEach(
        (way, steps) -> {
          try (var driver = TestDriver.of(reading(TIMED, in -> steps.apply(in).to(OUT)), layout)) {
            var input = driver.input("in").partition(1);
            input.send("k", 1L).send("k", -2L).send("k", 3L);
            Advice.follow(driver, driver::closeTime, "offset 1 of in-1", SETTING);
            driver.closeTime();

            assertThat(driver.output("out").values()).as(way).containsExactlyInAnyOrder(1L, 3L);
            assertThat(driver.deadLetters())
                .as(way)
                .extracting("reason", "topic", "partition", "offset")
                .containsExactly(tuple(BadRecord.SKIPPED, "in", 1, 1L));
            assertThat(driver.deadLetters().get(0).value(Codec.longs())).as(way).isEqualTo(-2L);
          }
        });
  }

  @OnEveryLayout
  void theSettingAlsoCoversARecordThatHasWaitedInState(TestOptions layout) {
    var topology = reading(TIMED, in -> WAYS.get("out of state").apply(in).to(OUT));
    try (var driver = TestDriver.of(topology, deadLettering(layout))) {
      driver.input("in").partition(1).send("k", 1L).send("k", -2L).send("k", 3L);
      driver.closeTime();
      driver.output("out").expectValues(1L, 3L);
      assertThat(driver.deadLetters()).extracting("offset").containsExactly(1L);
    }
  }

  @Test
  void aRangeIsSkippedOnceAndOnlyInItsPartitionAlsoByAnInstanceThatRuns() {
    try (var driver =
        TestDriver.of(reading(NUMBERS, in -> WAYS.get("at once").apply(in).to(OUT)))) {
      driver.run();
      for (int partition : List.of(0, 1)) {
        long sign = partition == 0 ? -1 : 1;
        driver.input("in").partition(partition).send("k", 1L).send("k", 2 * sign).send("k", 3L);
      }
      assertThatThrownBy(() -> driver.skip(Skip.ofTopic("in", 0, 1, 3)))
          .hasMessageContaining("in-0 has no offset 3 yet");
      driver.skip(Skip.ofTopic("in", 0, 1, 2));
      driver.run();
      driver.crash();

      assertThat(driver.output("out").values()).containsExactlyInAnyOrder(1L, 1L, 2L, 3L);
      assertThat(driver.deadLetters())
          .extracting("partition", "offset")
          .containsExactly(tuple(0, 1L), tuple(0, 2L));
    }
  }

  @Test
  void fifteenHundredUndecodableRecordsAreGotPastByASkipOrTheSetting() {
    for (boolean setting : List.of(false, true)) {
      try (var driver =
          TestDriver.of(copying(NUMBERS), setting ? deadLettering(ONE_PARTITION) : ONE_PARTITION)) {
        driver.input("in").send("k", 1L);
        IntStream.range(0, 1500).forEach(i -> driver.input("in").sendBytes(bytes("k"), NO_LONG));
        driver.input("in").send("k", 2L);
        if (!setting) {
          Advice.follow(driver, driver::run, "1000 in a row", SETTING);
        }
        driver.output("out").expectValues(1L, 2L);
        assertThat(driver.deadLetters()).hasSize(1500);
      }
    }
  }

  /** Looks each event's key up in the table {@code rows}. */
  private static Topology lookingUp(boolean global) {
    var topology = Topology.builder();
    var rows = Source.kafka("rows", Codec.string(), Codec.longs());
    var events = topology.stream(TEXT);
    (global
            ? events.join(topology.globalTable(rows), (key, event) -> key, (event, row) -> row)
            : events.joinLatest("joined", topology.table("rows", rows), (event, row) -> row))
        .to(OUT);
    return topology.build();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void badRowsThatLaterRecordsHaveReplacedStopNothing(boolean global) {
    try (var driver = TestDriver.of(lookingUp(global))) {
      var rows = driver.<String, Long>input("rows").partition(0);
      IntStream.range(0, 1200).forEach(i -> rows.sendBytes(bytes("k" + i % 600), NO_LONG));
      IntStream.range(0, 600).forEach(i -> rows.send("k" + i, (long) i));
      rows.send("gone", 1L).sendBytes(bytes("gone"), NO_LONG).send("gone", null);
      rows.sendBytes(new byte[] {-1}, new byte[8]).sendBytes(new byte[] {-1}, null);
      rows.sendBytes(bytes("moved"), NO_LONG);
      rows.partition(1).send("moved", 7L, driver.now().plusMillis(1));
      Stream.of("k5", "gone", "moved").forEach(key -> driver.input("in").send(key, ""));

      driver.output("out").expectLatest(Map.of("k5", 5L, "moved", 7L));
      assertThat(driver.deadLetters())
          .hasSize(global ? 0 : 1204)
          .allMatch(letter -> letter.reason() == BadRecord.REPLACED);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBadRowIsCorrectedOrSkipped(boolean global) {
    try (var driver = TestDriver.of(lookingUp(global), TestOptions.defaults().instances(2))) {
      var rows = driver.<String, Long>input("rows").partition(0);
      rows.send("a", 1L)
          .send("b", 1L)
          .sendBytes(bytes("a"), NO_LONG)
          .sendBytes(bytes("a"), NO_LONG);
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll("offset 3 of rows-0", "write a later record for its key");
      rows.send("a", 2L).sendBytes(bytes("b"), NO_LONG);
      driver.restart();
      Advice.follow(driver, driver::run, "offset 5 of rows-0");
      driver.restart();
      driver.input("in").send("a", "").send("b", "");

      driver.output("out").expectLatest(Map.of("a", 2L, "b", 1L));
      assertThat(driver.deadLetters())
          .filteredOn(letter -> letter.reason() == BadRecord.SKIPPED)
          .extracting("offset", "value")
          .containsExactly(tuple(5L, NO_LONG));
    }
  }

  /** Joins each key's values, each so many letters, and gives the length. */
  private static Topology growing(Codec<String> texts) {
    Aggregator<Long, String, Long> joined =
        Aggregator.<Long, String>of(texts, () -> "", (text, n) -> text + "x".repeat(n.intValue()))
            .withFinish(text -> (long) text.length());
    return reading(NUMBERS, in -> in.aggregate("joined", joined).toStream().to(OUT));
  }

  @Test
  void theRecordThatMakesAStateTooLargeIsNamedAndSkipped() {
    try (var driver = TestDriver.of(growing(Codec.string()), ONE_PARTITION)) {
      var input = driver.<String, Long>input("in");
      // Small steps and then a leap, which sampling alone would not place.
      IntStream.range(0, 20).forEach(i -> input.send("big", 10_000L));
      input.send("big", 16L * MIB).send("other", 1L).send("big", 1L);
      Advice.follow(
          driver,
          driver::run,
          "aggregate 'joined'",
          "offset 20 of in-0",
          "state has grown",
          SETTING);

      driver.output("out").expectLatest(Map.of("big", 200_001L, "other", 1L));
    }
  }

  @Test
  void otherKeysGoOnWhileOneIsFullAndItsRecordsCostNoReplayEach() {
    var encodings = new AtomicInteger();
    Codec<String> counted =
        Codec.of(
            "text",
            text -> {
              encodings.addAndGet(text.length() > 16 * MIB ? 1 : 0);
              return bytes(text);
            },
            encoded -> new String(encoded, UTF_8));
    try (var driver = TestDriver.of(growing(counted), deadLettering(ONE_PARTITION))) {
      var input = driver.<String, Long>input("in");
      for (int i = 0; i < 200; i++) {
        input.send("big", i < 10 ? 5L * MIB : 2L * MIB).send("other", 1L);
        if (i == 4) {
          driver.run();
        }
      }

      driver.output("out").expectLatest(Map.of("big", 15L * MIB, "other", 200L));
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::offset)
          .containsExactlyElementsOf(IntStream.range(3, 200).mapToObj(i -> 2L * i).toList());
      assertThat(encodings).hasValueLessThan(30);

      driver.advanceClock(Duration.ofMinutes(2));
      input.send("big", 1L);
      driver.output("out").expectLatest(Map.of("big", 15L * MIB + 1, "other", 200L));
    }
  }

  @OnEveryLayout
  void aStateThatCannotBeEncodedIsTracedToItsRecord(TestOptions layout) {
    Codec<Long> picky =
        Codec.of("picky", sum -> Codec.longs().encode(checked(sum)), Codec.longs()::decode);
    var topology =
        reading(
            NUMBERS,
            in ->
                in.aggregate("sum", Aggregator.<Long, Long>of(picky, () -> 0L, Long::sum))
                    .toStream()
                    .to(OUT));
    try (var driver = TestDriver.of(topology, deadLettering(layout))) {
      driver.input("in").partition(2).send("k", 5L).send("k", 1L).send("k", -100L).send("k", 1L);
      driver.output("out").expectLatest(Map.of("k", 7L));
      assertThat(driver.deadLetters()).extracting("offset").containsExactly(2L);
    }
  }

  @OnEveryLayout
  void aRowThatIsTooLargeIsLocatedAndWithTheSettingOtherKeysGoOn(TestOptions layout) {
    var topology = reading(TEXT, in -> in.reduce("joined", String::concat).to(Sink.kafka("out")));
    for (boolean setting : List.of(false, true)) {
      try (var driver = TestDriver.of(topology, setting ? deadLettering(layout) : layout)) {
        String half = "x".repeat(MIB / 2);
        driver.input("in").partition(1).send("big", half).send("big", half).send("other", "y");
        if (setting) {
          assertThat(driver.output("out").latest()).containsEntry("other", "y");
          assertThat(driver.deadLetters())
              .extracting(letter -> letter.key(Codec.string()), letter -> letter.value().length)
              .containsExactly(tuple("big", MIB));
        } else {
          assertThatThrownBy(driver::run)
              .hasMessageContainingAll("sink out", "reduce 'joined'", "too large", SETTING)
              .hasMessageContaining("Its key is 'big'");
        }
      }
    }
  }

  @Test
  void whereDeadLettersHoldNoContentsAnErrorShowsNoKey() {
    var topology =
        reading(NUMBERS, in -> in.reduce("sum", Long::sum).toStream().peek((key, n) -> checked(n)));
    var options = ONE_PARTITION.config(config -> config.withDeadLetterPointersOnly(true));
    try (var driver = TestDriver.of(topology, options)) {
      driver.input("in").send("secret", -1L);
      assertThatThrownBy(driver::run)
          .hasMessageContaining("task 0")
          .hasMessageNotContaining("secret");
    }
  }

  private static final class Alarm implements Processor<String, Long, Long> {
    @Override
    public void onRecord(String key, Long n, ProcessContext<Long> context) {
      context.setTimer(Timer.eventTime("alarm", context.eventTime().plusSeconds(1)));
    }

    @Override
    public void onTimer(String key, Timer timer, ProcessContext<Long> context) {
      context.emit(2L);
      checked(key.equals("bad") ? -1 : 1);
    }
  }

  private static EventStream<String, Long> windowed(
      EventStream<String, Long> in,
      Windows windows,
      OutputMode mode,
      Aggregator<Long, Long, Long> by) {
    return in.window(windows).aggregate("it", by).toStream(mode).mapValues(row -> row.value());
  }

  /** Each fails for the key "bad" when none of its records is at hand. */
  static Stream<Named<Function<EventStream<String, Long>, EventStream<String, Long>>>> noRecord() {
    Aggregator<Long, Long, Long> sum = Aggregator.of(Codec.longs(), () -> 0L, Long::sum);
    var merging = sum.withMerge((one, other) -> checked(one + other));
    var finishing = sum.withFinish(WaysOnTest::checked);
    Aggregator<Long, Long, Long> adding =
        Aggregator.of(Codec.longs(), () -> 0L, (all, n) -> all + checked(n));
    return Stream.of(
        named(
            "a step after a row",
            in -> in.reduce("it", Long::sum).toStream().mapValues(WaysOnTest::checked)),
        named("a row's finish", in -> in.aggregate("it", finishing).toStream()),
        named(
            "an operator after a row",
            in -> in.reduce("first", Long::sum).toStream().aggregate("it", adding).toStream()),
        named("a timer", in -> in.process("it", Codec.longs(), new Alarm()).results()),
        named(
            "a window's finish",
            in -> windowed(in, Windows.tumbling(ofSeconds(10)), OutputMode.APPEND, finishing)),
        named(
            "a merge of few panes",
            in ->
                windowed(
                    in, Windows.hopping(ofSeconds(3), ofSeconds(1)), OutputMode.APPEND, merging)),
        named(
            "a merge of many panes",
            in ->
                windowed(
                    in, Windows.hopping(ofSeconds(20), ofSeconds(1)), OutputMode.APPEND, merging)),
        named(
            "a merge for an update",
            in ->
                windowed(
                    in, Windows.hopping(ofSeconds(3), ofSeconds(1)), OutputMode.UPDATE, merging)),
        named(
            "a sliding window",
            in -> windowed(in, Windows.sliding(ofSeconds(3)), OutputMode.APPEND, merging)),
        named(
            "a sliding update",
            in -> windowed(in, Windows.sliding(ofSeconds(3)), OutputMode.UPDATE, merging)),
        named(
            "a session that adds in order",
            in -> windowed(in, Windows.session(ofSeconds(3)), OutputMode.APPEND, adding)),
        named(
            "an unmatched event",
            in ->
                in.leftJoin(
                    "it",
                    in.filter((key, n) -> false),
                    Within.of(ofSeconds(1)),
                    (n, none) -> checked(n))),
        named(
            "a batch",
            in ->
                in.batches("batches", ofSeconds(1))
                    .updateStateByKey(
                        "it",
                        Codec.longs(),
                        (all, last) -> all.stream().map(WaysOnTest::checked).reduce(Long::sum))
                    .toStream()));
  }

  private static List<?> runWithABadKey(Topology topology, TestOptions options, boolean withBad) {
    try (var driver = TestDriver.of(topology, options)) {
      Instant start = driver.now().minusSeconds(60);
      for (int second = 0; second < 2; second++) {
        if (withBad) {
          driver.input("in").send("bad", -5L, start.plusSeconds(second));
        }
        driver.input("in").send("good", 1L, start.plusSeconds(second));
      }
      driver.advanceClock(ofSeconds(2));
      driver.closeTime();
      assertThat(driver.deadLetters().stream().map(letter -> letter.key(Codec.string())).distinct())
          .isEqualTo(withBad ? List.of("bad") : List.of());
      return driver.<String, Long>output("out").records().stream()
          .filter(record -> record.key().equals("good"))
          .map(record -> record.value())
          .toList();
    }
  }

  @ParameterizedTest
  @MethodSource("noRecord")
  void aFailureOnNoSingleRecordNamesTheSettingWithWhichOtherKeysAreUnharmed(
      Function<EventStream<String, Long>, EventStream<String, Long>> steps) {
    var topology = reading(TIMED, in -> steps.apply(in).to(OUT));
    assertThatThrownBy(() -> runWithABadKey(topology, ONE_PARTITION, true))
        .hasMessageContainingAll("'it'", "no single record", "Its key is 'bad'", SETTING);
    assertThat(runWithABadKey(topology, deadLettering(ONE_PARTITION), true))
        .isNotEmpty()
        .isEqualTo(runWithABadKey(topology, ONE_PARTITION, false));
    for (int seed = 1; seed <= Integer.getInteger("ways.seeds", 1); seed++) {
      TestOptions unsteady = deadLettering(TestOptions.defaults().seed(seed).withFaults());
      assertThat(runWithABadKey(topology, unsteady, true)).as("seed %d", seed).isNotEmpty();
    }
  }
}
