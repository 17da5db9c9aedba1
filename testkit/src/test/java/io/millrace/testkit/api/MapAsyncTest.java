package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.process.Async;
import io.millrace.state.Codec;
import io.millrace.status.BadRecord;
import io.millrace.status.BadRecordException;
import io.millrace.testkit.DeadLetter;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MapAsyncTest {
  private static Topology calling(
      Async limits, BiFunction<String, Long, CompletableFuture<Long>> call) {
    return Fixtures.reading(
        Fixtures.NUMBERS,
        in ->
            in.mapAsync("call", limits, call).to(Sink.kafka("out", Codec.string(), Codec.longs())));
  }

  @OnEveryLayout
  void resultsFromOtherThreadsKeepEachKeysOrder(TestOptions layout) {
    Set<String> busy = ConcurrentHashMap.newKeySet();
    Topology topology =
        calling(
            Async.concurrency(8),
            (key, n) -> {
              assertThat(busy.add(key)).as("the only call for %s", key).isTrue();
              return CompletableFuture.supplyAsync(
                  () -> busy.remove(key) ? n : null,
                  CompletableFuture.delayedExecutor(n * 7 % 5 * 200, TimeUnit.MICROSECONDS));
            });
    try (var driver = TestDriver.of(topology, layout)) {
      List<Long> sent = LongStream.range(0, 200).boxed().toList();
      sent.forEach(n -> driver.input("in").send("k" + n % 13, n));
      assertThat(
              driver.<String, Long>output("out").values().stream()
                  .collect(Collectors.groupingBy(n -> n % 13)))
          .isEqualTo(sent.stream().collect(Collectors.groupingBy(n -> n % 13)));
    }
  }

  @Test
  void allSlotsAreUsedAndNoMore() {
    // Answers come only in groups of ten, so fewer at once would time out.
    List<CompletableFuture<Long>> open = new ArrayList<>();
    var unanswered = new AtomicInteger();
    Topology topology =
        Fixtures.reading(
            Fixtures.NUMBERS,
            in ->
                in.mapAsync(
                        "call",
                        Async.concurrency(10),
                        (key, n) -> {
                          assertThat(unanswered.incrementAndGet()).isLessThanOrEqualTo(10);
                          var reply = new CompletableFuture<Long>();
                          open.add(reply);
                          if (open.size() == 10) {
                            open.forEach(each -> each.complete(1L));
                            open.clear();
                          }
                          return reply;
                        })
                    .peek((key, n) -> unanswered.decrementAndGet())
                    .to(Sink.kafka("out", Codec.string(), Codec.longs())));
    try (var driver = TestDriver.of(topology)) {
      LongStream.range(0, 100).forEach(n -> driver.input("in").send("k" + n, n));
      assertThat(driver.output("out").values()).hasSize(100);
    }
  }

  @Test
  void aCallThatThrowsFailsOrHangsIsTriedAgain() {
    var hanging = new CompletableFuture<Long>();
    var tries = new AtomicInteger();
    Topology topology =
        calling(
            Async.concurrency(1)
                .withTimeout(Duration.ofMillis(5))
                .withRetries(3, Duration.ofMillis(1)),
            (key, n) ->
                switch (tries.incrementAndGet()) {
                  case 1 -> throw new IllegalStateException();
                  case 2 -> CompletableFuture.failedFuture(new IOException());
                  case 3 -> hanging;
                  default -> CompletableFuture.completedFuture(n + 1);
                });
    try (var driver = TestDriver.of(topology)) {
      driver.input("in").send("k", 1L);
      driver.output("out").expectValues(2L);
      assertThat(hanging).isCancelled();
    }
  }

  @Test
  void aCallWithNoTryLeftStopsTheApplicationOrIsDeadLettered() {
    Topology topology =
        calling(
            Async.concurrency(4).withTimeout(Duration.ofMillis(5)),
            (key, n) -> n == 2 ? new CompletableFuture<>() : CompletableFuture.completedFuture(n));
    try (var driver = TestDriver.of(topology)) {
      driver.input("in").send("k", 2L);
      assertThatThrownBy(driver::run)
          .hasMessageContainingAll("mapAsync 'call'", "offset 0", "no answer");
    }
    try (var driver =
        TestDriver.of(
            topology, TestOptions.defaults().config(c -> c.withDeadLetterFailures(true)))) {
      LongStream.of(1, 2, 3).forEach(n -> driver.input("in").send("k", n));
      driver.output("out").expectValues(1L, 3L);
      assertThat(driver.deadLetters())
          .extracting(DeadLetter::reason)
          .containsExactly(BadRecord.FAILED);
    }
  }

  @Test
  void limitsAreChecked() {
    assertThatThrownBy(() -> Async.concurrency(0)).hasMessageContaining("from 1 to");
    assertThatThrownBy(() -> Async.concurrency(1).withRetries(10, Duration.ZERO))
        .hasMessageContaining("Lower the timeout");
  }

  @OnEveryLayout
  void aCallThatFailsOrNeverAnswersTakesTheFallback(TestOptions layout) {
    Topology topology =
        Fixtures.reading(
            Fixtures.NUMBERS,
            in ->
                in.mapAsync(
                        "call",
                        Async.concurrency(4).withTimeout(Duration.ofMillis(5)),
                        (key, n) ->
                            switch (n.intValue()) {
                              case 1 -> new CompletableFuture<String>();
                              case 2 -> CompletableFuture.failedFuture(new IOException());
                              case 3 -> throw new IllegalStateException();
                              case 4 ->
                                  CompletableFuture.failedFuture(new BadRecordException("no"));
                              default -> CompletableFuture.completedFuture("answer");
                            },
                        (key, n, why) ->
                            why instanceof TimeoutException
                                ? "late " + n
                                : why.getClass().getSimpleName())
                    .to(Sink.kafka("out", Codec.string(), Codec.string())));
    try (var driver = TestDriver.of(topology, layout)) {
      LongStream.rangeClosed(1, 5).forEach(n -> driver.input("in").send("k", n));
      driver.output("out").expectValues("late 1", "IOException", "IllegalStateException", "answer");
      assertThat(driver.deadLetters())
          .extracting("offset", "detail")
          .containsExactly(tuple(3L, "no"));
    }
  }

  @OnEveryLayout
  void twentyTimeoutsAmongTwoThousandCallsMakeTwoThousandCalls(TestOptions layout) {
    var calls = new AtomicInteger();
    Topology topology =
        calling(
            Async.concurrency(50).withTimeout(Duration.ofMillis(10)),
            (key, n) -> {
              calls.incrementAndGet();
              return n % 100 == 7
                  ? new CompletableFuture<>()
                  : CompletableFuture.completedFuture(n);
            });
    try (var driver = TestDriver.of(topology, layout.config(c -> c.withDeadLetterFailures(true)))) {
      LongStream.range(0, 2000).forEach(n -> driver.input("in").send("k" + n % 97, n));
      assertThat(driver.output("out").values()).hasSize(1980).doesNotHaveDuplicates();
      assertThat(driver.deadLetters())
          .extracting(letter -> letter.value(Codec.longs()) % 100)
          .hasSize(20)
          .containsOnly(7L);
      assertThat(calls).hasValue(2000);
    }
  }

  @Test
  void aCallThatIsUnfinishedAtACloseIsMadeAgainByTheNextInstance(@TempDir Path folder)
      throws Exception {
    try (var broker = new OnBroker(folder)) {
      broker.create(broker.in, broker.out);
      var hangs = new AtomicBoolean(true);
      Topology topology =
          Fixtures.reading(
              broker.source(),
              in ->
                  in.keyBy(value -> value, Codec.string())
                      .mapAsync(
                          "call",
                          Async.concurrency(4),
                          (key, value) ->
                              value.equals("slow") && hangs.get()
                                  ? new CompletableFuture<Long>()
                                  : CompletableFuture.completedFuture(1L))
                      .count("n")
                      .to(Sink.kafka(broker.out, Codec.string(), Codec.longs())));
      broker.sendToBoth(broker.in, "slow", "quick");
      try (var unused = broker.start(topology, broker.config("a").withWidth(1), (from, to) -> {})) {
        broker.awaitCounts(Map.of("quick", 2L));
      }
      hangs.set(false);
      broker.start(topology, broker.config("b"), (from, to) -> {});
      broker.awaitCounts(Map.of("slow", 2L, "quick", 2L));
    }
  }
}
