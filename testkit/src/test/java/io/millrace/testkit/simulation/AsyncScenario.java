package io.millrace.testkit.simulation;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.Async;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.windowing.Windows;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Calls that answer out of order and sometimes fail, before windows and after an aggregate. A
 * watermark that overtook a call would make its result late.
 */
final class AsyncScenario implements Scenario {
  private static final int DELAY_MILLIS = 50;
  private static final int WINDOW_MILLIS = 100;

  private final Random random;
  private final Async limits;

  /** Answers after it has been asked a few times, so that no thread or clock has a say. */
  private static final class Reply extends CompletableFuture<Long> {
    private final long result;
    private int looksLeft;

    Reply(long result, int looks) {
      this.result = result;
      this.looksLeft = looks;
    }

    @Override
    public boolean isDone() {
      if (looksLeft-- == 0) {
        complete(result);
      }
      return super.isDone();
    }
  }

  AsyncScenario(Random random) {
    this.random = new Random(random.nextLong());
    this.limits =
        Async.concurrency(1 + random.nextInt(20))
            .withTimeout(Duration.ofSeconds(10))
            .withRetries(20, Duration.ZERO);
  }

  private CompletableFuture<Long> negate(String key, long n) {
    return random.nextInt(10) == 0
        ? CompletableFuture.failedFuture(new IOException())
        : new Reply(-n, random.nextInt(6));
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var in =
        topology.stream(
            Source.kafka("in", Codec.string(), Codec.longs())
                .eventTime(Instant::ofEpochMilli, Duration.ofMillis(DELAY_MILLIS)));
    var negated = in.mapAsync("negate", limits, this::negate).withValueCodec(Codec.longs());
    negated
        .mapWithMetadata((key, n, about) -> StatelessScenario.place(about) + "=" + n)
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
    negated
        .windowAll(Windows.tumbling(Duration.ofMillis(WINDOW_MILLIS)))
        .count("windows")
        .toStream(OutputMode.APPEND)
        .map((key, window) -> KeyValue.of(window.start().toEpochMilli(), window.value()))
        .to(Sink.kafka("windows", Codec.longs(), Codec.longs()));
    in.count("counts")
        .toStream()
        .mapAsync("negate-counts", limits, this::negate)
        .to(Sink.kafka("counts", Codec.string(), Codec.longs()));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), script.nextTime(40, DELAY_MILLIS));
    }
  }

  @Override
  public Set<Fault> exempt() {
    return Set.of(Fault.IDLENESS);
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, List<String>> expected = new HashMap<>();
    Map<Long, Long> windows = new HashMap<>();
    Map<String, Long> counts = new HashMap<>();
    for (Outcome.Row<String, Long> row : outcome.<String, Long>sent("in")) {
      add(expected, row.key(), row.partition() + ":" + row.offset() + "=" + -row.value());
      windows.merge(row.value() / WINDOW_MILLIS * WINDOW_MILLIS, 1L, Long::sum);
      counts.merge(row.key(), -1L, Long::sum);
    }
    Map<String, List<String>> actual = new HashMap<>();
    outcome.<String, String>output("out").forEach(row -> add(actual, row.key(), row.value()));
    Outcome.expect("out", expected, actual);
    outcome.expectRecords(
        "windows",
        windows.entrySet().stream().map(w -> KeyValue.of(w.getKey(), w.getValue())).toList());
    outcome.expectLatest("counts", counts);
  }

  /** Order is kept for a key within one input partition. */
  private static void add(Map<String, List<String>> results, String key, String result) {
    String partition = result.substring(0, result.indexOf(':'));
    results.computeIfAbsent(key + " in " + partition, unused -> new ArrayList<>()).add(result);
  }
}
