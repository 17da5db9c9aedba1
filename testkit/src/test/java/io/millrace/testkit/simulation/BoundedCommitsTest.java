package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.internal.log.LogException;
import io.millrace.state.Codec;
import io.millrace.testkit.internal.MemoryCluster;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits fit the heap and what the broker takes. */
class BoundedCommitsTest extends ByHand {
  private static final String KILOBYTE = "x".repeat(1000);
  private static final Config SMALL = CONFIG.with("memory.budget", "1m");

  private final List<Long> sends = new ArrayList<>();
  private long written;

  /**
   * Makes each send take as long as its kilobyte records need at this rate, and notes their number.
   */
  private void quota(int recordsPerSecond, String... topics) {
    world.cluster.setWriterHook(
        (connection, writer, step, phase) -> {
          if (step == MemoryCluster.Step.SEND && phase == MemoryCluster.Phase.AFTER) {
            long before = written;
            written = 0;
            for (String topic : topics) {
              written +=
                  world.observer.endOffsets(world.partitions(topic)).values().stream()
                      .mapToLong(end -> end)
                      .sum();
            }
            sends.add(written - before);
            world.clock.advance((written - before) * 1000 / recordsPerSecond);
          }
        });
  }

  private void define(Config settings, Consumer<EventStream<String, String>> job) {
    var topology = Topology.builder();
    job.accept(topology.stream(Source.kafka("in", Codec.string(), Codec.string())));
    create(topology.build(), settings);
  }

  private static Iterable<String> lazily(int count, Runnable each) {
    return () ->
        IntStream.range(0, count)
            .mapToObj(
                number -> {
                  each.run();
                  return number + KILOBYTE;
                })
            .iterator();
  }

  @ParameterizedTest
  @ValueSource(strings = {"output", "changelog", "flush"})
  void aQuotaGivesLagAndMostOfItsRate(String heavy) {
    define(
        CONFIG.with("memory.budget", "100m"),
        in -> {
          switch (heavy) {
            case "output" ->
                in.mapValues(value -> KILOBYTE)
                    .withValueCodec(Codec.string())
                    .to(Sink.kafka("out"));
            case "changelog" ->
                in.mapValues(value -> KILOBYTE)
                    .withValueCodec(Codec.string())
                    .reduce("rows", (a, b) -> b);
            default ->
                in.count("rows")
                    .toStream()
                    .mapValues(count -> KILOBYTE)
                    .withValueCodec(Codec.string())
                    .to(Sink.kafka("out"));
          }
        });
    Machine only = start("only");
    machines.settle();
    String topic = heavy.equals("changelog") ? world.topics.changelog("rows") : "out";
    quota(100, topic);
    int records = 40_000;
    IntStream.range(0, records).forEach(key -> send(key % 2, "k" + key, 0));
    long startMillis = world.clock.millis();

    for (int left = 100_000; left > 0 && status(only).recordsIn() < records; left--) {
      rounds(1);
      world.clock.advance(1);
    }

    assertThat(world.records(topic).size()).isBetween(records, records + 10);
    assertThat(records * 1000.0 / (world.clock.millis() - startMillis)).isGreaterThan(70);
  }

  @Test
  void aFanOutIsWrittenInPiecesAndCommittedWhole() {
    List<Integer> committedMeanwhile = new ArrayList<>();
    define(
        SMALL,
        in ->
            in.flatMapValues(
                    value ->
                        lazily(2000, () -> committedMeanwhile.add(world.records("out").size())))
                .withValueCodec(Codec.string())
                .to(Sink.kafka("out")));
    start("only");
    machines.settle();
    quota(1_000_000, "out");
    send(0, "k", 0);
    machines.settle();

    assertThat(sends).allMatch(records -> records <= 110);
    assertThat(committedMeanwhile).containsOnly(0);
    assertThat(world.records("out")).hasSize(2000);
  }

  @Test
  void aFanOutThatOutlastsTheTransactionGetsALongerOne() {
    define(
        SMALL,
        in ->
            in.flatMapValues(value -> lazily(2000, () -> {}))
                .withValueCodec(Codec.string())
                .to(Sink.kafka("out")));
    start("only");
    machines.settle();
    quota(20, "out");
    send(0, "k", 0);
    machines.settle();

    assertThat(world.records("out")).hasSize(2000);
  }

  @Test
  void aFanOutIntoStateWaitsInTheExchange() {
    Machine[] only = new Machine[1];
    LongSummaryStatistics cached = new LongSummaryStatistics();
    define(
        SMALL,
        in ->
            in.flatMapValues(
                    value -> lazily(5000, () -> cached.accept(status(only[0]).cachedBytes())))
                .withValueCodec(Codec.string())
                .keyBy(value -> value, Codec.string())
                .count("counts")
                .to(Sink.kafka("out")));
    only[0] = start("only");
    machines.settle();
    send(0, "k", 0);
    machines.settle();

    assertThat(cached.getMax()).isLessThan(1 << 20);
    Map<String, Long> once = new HashMap<>();
    lazily(5000, () -> {}).forEach(key -> once.put(key, 1L));
    new Outcome(world, Map.of()).expectLatest("out", once);
  }

  @Test
  void anEndlessFanOutStopsWithItsRecord() {
    define(
        SMALL,
        in ->
            in.flatMapValues(value -> (Iterable<String>) () -> Stream.generate(() -> "").iterator())
                .filter((key, value) -> false)
                .withValueCodec(Codec.string())
                .count("counts"));
    start("only");
    send(0, "k", 0);

    assertThatThrownBy(machines::settle)
        .hasMessageContainingAll("flatMapValues", "offset 0 of in-0", "20,000,000 values");
  }

  @Test
  void codeThatSwallowsAFailedWriteLosesNothing() {
    define(
        SMALL,
        in ->
            in.process(
                    "fan",
                    Codec.string(),
                    (key, value, context) -> {
                      for (String each : lazily(500, () -> {})) {
                        try {
                          context.emit(each);
                        } catch (RuntimeException e) {
                          world.note("swallowed");
                        }
                      }
                    })
                .results()
                .to(Sink.kafka("out")));
    start("only");
    machines.settle();
    world.cluster.setWriterHook(
        (connection, writer, step, phase) -> {
          if (step == MemoryCluster.Step.SEND && ++written == 3) {
            throw LogException.retriable("The broker has gone", null);
          }
        });
    send(0, "k", 0);
    machines.settle();

    assertThat(world.story).anyMatch(event -> event.endsWith("swallowed"));
    assertThat(world.records("out")).hasSize(500);
  }
}
