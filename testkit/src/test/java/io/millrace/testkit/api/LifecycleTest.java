package io.millrace.testkit.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.Millrace;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.status.Listener;
import io.millrace.status.MillraceException;
import io.millrace.status.RunState;
import io.millrace.testkit.Patience;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Instances on a real broker, from their start to their end. */
class LifecycleTest {
  @TempDir Path folder;
  private OnBroker kafka;

  @BeforeEach
  void connect() throws Exception {
    kafka = new OnBroker(folder);
    kafka.create(kafka.in, kafka.out);
  }

  @AfterEach
  void disconnect() {
    kafka.close();
  }

  @Test
  void aCleanShutdownHandsOverWithoutWaitingForTheSessionAndPurgesTheExchange() throws Exception {
    // Longer than the test's patience, so only a member that says goodbye can pass.
    Function<String, Millrace> start =
        name ->
            kafka.start(
                kafka.counting(kafka.source()),
                kafka.config(name).with("kafka.consumer.session.timeout.ms", 600_000),
                (from, to) -> {});
    Millrace first = start.apply("a");
    Millrace second = start.apply("b");
    OnBroker.awaitTasks(first, 1);
    OnBroker.awaitTasks(second, 1);
    kafka.sendToBoth(kafka.in, "a", "b", "c", "d");
    kafka.awaitCounts(Map.of("a", 2L, "b", 2L, "c", 2L, "d", 2L));

    assertThat(first.close(Patience.PATIENCE)).isTrue();
    kafka.sendToBoth(kafka.in, "a", "b", "c", "d");
    kafka.awaitCounts(Map.of("a", 4L, "b", 4L, "c", 4L, "d", 4L));
    OnBroker.awaitTasks(second, 2);

    second.close();
    String exchange = kafka.id + "-n-exchange";
    long written = kafka.offsets(exchange, OffsetSpec.latest());
    assertThat(written).isPositive();
    Patience.await(() -> kafka.offsets(exchange, OffsetSpec.earliest()) == written);
  }

  @Test
  void theListenerHearsEachStateAndNoThreadOutlivesTheInstance() throws Exception {
    List<RunState> states = new CopyOnWriteArrayList<>();
    Millrace app =
        kafka.start(
            kafka.counting(kafka.source()), kafka.config("a"), (from, to) -> states.add(to));
    kafka.sendToBoth(kafka.in, "x");
    OnBroker.awaitTasks(app, 2);
    Patience.await(() -> app.status().recordsIn() == 2);
    assertThat(app.awaitTermination(Duration.ZERO)).isFalse();

    app.close();
    app.awaitTermination();
    assertThat(states).startsWith(RunState.RUNNING).endsWith(RunState.STOPPING, RunState.STOPPED);
    Patience.await(
        () ->
            Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().contains(kafka.id + "-")));
  }

  @ParameterizedTest
  @MethodSource
  void whateverUserCodeThrowsReachesTheListenerAndWhoeverWaits(Throwable thrown) throws Exception {
    var heard = new AtomicReference<MillraceException>();
    Millrace app =
        kafka.start(
            Fixtures.reading(
                kafka.source(), in -> in.peek((key, value) -> Fixtures.undeclared(thrown))),
            kafka.config("a").withWorkers(2),
            new Listener() {
              @Override
              public void stateChanged(RunState from, RunState to) {}

              @Override
              public void failed(MillraceException cause) {
                heard.set(cause);
              }
            });
    kafka.sendToBoth(kafka.in, "x");

    assertThatThrownBy(() -> app.awaitTermination(Patience.PATIENCE))
        .isSameAs(heard.get())
        .cause()
        .isSameAs(thrown);
    assertThat(app.status().state()).isEqualTo(RunState.FAILED);
  }

  static List<Throwable> whateverUserCodeThrowsReachesTheListenerAndWhoeverWaits() {
    return List.of(new IOException(), new NoClassDefFoundError());
  }

  @Test
  void stateLargerThanTheBudgetLivesInRocksDbAndOutlastsARestart() throws Exception {
    List<String> words = IntStream.range(0, 6000).mapToObj(i -> "word" + i).toList();
    var topology =
        Fixtures.reading(
            kafka.source(),
            in ->
                in.mapValues(value -> 100 * Integer.parseInt(value))
                    .flatMapValues(first -> words.subList(first, first + 100))
                    .keyBy(word -> word, Codec.string())
                    .count("n")
                    .to(Sink.kafka(kafka.out)));
    long budget = 128 << 10;
    for (long round = 1; round <= 2; round++) {
      long count = 2 * round;
      kafka.sendToBoth(
          kafka.in, IntStream.range(0, 60).mapToObj(String::valueOf).toArray(String[]::new));
      try (var app =
          kafka.start(
              topology, kafka.config("a").withMemoryBudgetBytes(budget), (from, to) -> {})) {
        kafka.awaitCounts(words.stream().collect(Collectors.toMap(word -> word, word -> count)));
        Patience.await(() -> app.status().cachedBytes() <= budget);
      }
    }
  }

  @Test
  void aDeadLetterThatWouldBeTooLargeIsOnlyAPointer() throws Exception {
    kafka.sendToBoth(kafka.in, "x".repeat((16 << 20) - 50));
    var numbers = Source.kafka(kafka.in, Codec.string(), Codec.longs()).partitions(1);
    kafka.start(
        Fixtures.reading(numbers, in -> in.to(Sink.kafka(kafka.out))),
        kafka.config("a"),
        (from, to) -> {});
    try (var reader = kafka.reader()) {
      reader.assign(List.of(new TopicPartition(kafka.id + "-dead-letters", 0)));
      assertThat(reader.poll(Patience.PATIENCE))
          .singleElement()
          .satisfies(
              letter -> {
                assertThat(letter.value()).isNull();
                assertThat(letter.headers().lastHeader("millrace.partition").value())
                    .asString()
                    .isEqualTo("1");
              });
    }
  }
}
