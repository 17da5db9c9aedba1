package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.process.Async;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.ListState;
import io.millrace.process.ProcessContext;
import io.millrace.state.Codec;
import io.millrace.status.TriggerProgress;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * What operators hold is bounded in bytes. {@code benchmarks/sweep heap} shows it on a real heap.
 */
class BoundedHeapTest {
  private static final int BUDGET_BYTES = 4 << 20;
  private static final TestOptions SMALL =
      TestOptions.defaults().partitions(1).config(config -> config.with("memory.budget", "4m"));
  private static final KeyedState<ListState<Long>> LIST = KeyedState.list("list", Codec.longs());

  private static TestDriver driver(
      Function<EventStream<String, Long>, EventStream<String, Long>> job) {
    return TestDriver.of(
        Fixtures.reading(
            Fixtures.NUMBERS,
            in -> job.apply(in).to(Sink.kafka("out", Codec.string(), Codec.longs()))),
        SMALL);
  }

  private static EventStream<String, String> fannedOut(
      EventStream<String, Long> counts, int length) {
    return counts
        .<String, String>flatMap(
            (key, count) ->
                () ->
                    LongStream.range(0, count)
                        .mapToObj(i -> KeyValue.of("k" + i, "x".repeat(length)))
                        .iterator())
        .withKeyCodec(Codec.string())
        .withValueCodec(Codec.string());
  }

  @Test
  void aFanOutWaitsForCallsWhoseValuesAreHeavy() {
    var waiting = new AtomicLong();
    var most = new AtomicLong();
    try (var driver =
        driver(
            in ->
                in.process(
                        "spread",
                        Codec.string(),
                        (String key, Long count, ProcessContext<String> context) ->
                            LongStream.range(0, count)
                                .forEach(i -> context.emit("x".repeat(100_000))))
                    .results()
                    .peek(
                        (key, text) -> most.accumulateAndGet(waiting.incrementAndGet(), Math::max))
                    .mapAsync(
                        "call",
                        Async.concurrency(500),
                        (key, text) -> CompletableFuture.completedFuture(1L))
                    .peek((key, one) -> waiting.decrementAndGet()))) {
      driver.input("in").send("a", 300L);

      assertThat(driver.output("out").values()).hasSize(300);
      assertThat(most.get()).isLessThan(50);
    }
  }

  @Test
  void updateStateByKeyGathersFewHeavyValues() {
    try (var driver =
        driver(
            in ->
                fannedOut(in, 100_000)
                    .keyBy(text -> "all", Codec.string())
                    .updateStateByKey(
                        "most",
                        Codec.longs(),
                        (texts, most) -> Optional.of(Math.max(texts.size(), most.orElse(0L))))
                    .toStream())) {
      driver.input("in").send("a", 40L);

      assertThat(driver.<String, Long>output("out").values())
          .isNotEmpty()
          .allMatch(most -> most < 10);
    }
  }

  @Test
  void rowsThatGrowOnTheirWayIntoTheNextOperatorAreCommittedInParts() {
    try (var driver =
        driver(
            in ->
                in.count("count")
                    .toStream()
                    .mapValues(count -> "x".repeat(10_000))
                    .withValueCodec(Codec.string())
                    .reduce("texts", (first, second) -> second)
                    .toStream()
                    .mapValues(text -> 1L))) {
      LongStream.range(0, 1500).forEach(n -> driver.input("in").send("k" + n, n));

      assertThat(driver.output("out").values()).hasSize(1500);
      assertThat(driver.progress())
          .extracting(TriggerProgress::cachedBytes)
          .allMatch(bytes -> bytes < BUDGET_BYTES);
    }
  }

  @Test
  void aLongListThatIsClearedAndFilledAgainHasOnlyItsNewItems() {
    var random = new Random(1);
    try (var driver =
        driver(in -> in.process("it", Codec.longs(), BoundedHeapTest::refill, LIST).results())) {
      List<Long> expected = new ArrayList<>();
      long length = 0;
      for (int round = 0; round < 8; round++) {
        expected.add(length * length);
        length = round == 7 ? 0 : random.nextInt(12_000);
        driver.input("in").send("a", length);
        if (round % 3 == 1) {
          driver.run();
          driver.loseLocalState();
        }
      }

      assertThat(driver.<String, Long>output("out").values()).isEqualTo(expected);
      assertThat(driver.stateBytes("it")).isLessThan(100);
    }
  }

  /** Emits the sum of the list, and replaces it by so many items of that number. */
  private static void refill(String key, Long length, ProcessContext<Long> context) {
    ListState<Long> list = context.state(LIST);
    long sum = 0;
    for (long item : list) {
      sum += item;
    }
    context.emit(sum);
    list.clear();
    LongStream.range(0, length).forEach(unused -> list.add(length));
  }

  @Test
  void oneCallThatChangesStateWithoutEndIsADeadLetter() {
    var texts = KeyedState.list("texts", Codec.string());
    // The same object each time, so that only the account fills, and not the heap.
    String text = "x".repeat(4 << 20);
    Topology topology =
        Fixtures.reading(
            Fixtures.NUMBERS,
            in ->
                in.process(
                        "it",
                        Codec.longs(),
                        (String key, Long count, ProcessContext<Long> context) -> {
                          LongStream.range(0, count)
                              .forEach(unused -> context.state(texts).add(text));
                          context.emit(count);
                        },
                        texts)
                    .results()
                    .to(Sink.kafka("out", Codec.string(), Codec.longs())));
    try (var driver =
        TestDriver.of(
            topology, SMALL.config(config -> config.with("dead.letter.failures", "true")))) {
      driver.input("in").send("a", Long.MAX_VALUE);
      driver.input("in").send("b", 0L);

      assertThat(driver.<String, Long>output("out").values()).containsExactly(0L);
      assertThat(driver.deadLetters()).singleElement().asString().contains("a quarter of the heap");
    }
  }
}
