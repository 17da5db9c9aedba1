package io.millrace.testkit.simulation;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;

/**
 * Event time through two exchanges: final sums by key and second, summed again by minute under
 * other keys. No record is late, so any watermark that runs ahead of its data shows.
 */
final class WindowChainScenario implements Scenario {
  private static final int SMALL = 1_000;
  private static final int LARGE = 5_000;
  private final int delay;

  WindowChainScenario(Random random) {
    delay = random.nextBoolean() ? 0 : random.nextInt(2_000);
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var small =
        topology.stream(
                Source.kafka("in", Codec.string(), Codec.longs())
                    .eventTime(Duration.ofMillis(delay)))
            .window(Windows.tumbling(Duration.ofMillis(SMALL)))
            .reduce("small", Long::sum)
            .toStream(OutputMode.APPEND);
    small.to(Sink.kafka("small"));
    small
        .keyByWithKey((key, sum) -> group(key), Codec.string())
        .mapValues(sum -> sum.value())
        .withValueCodec(Codec.longs())
        .window(Windows.tumbling(Duration.ofMillis(LARGE)))
        .reduce("large", Long::sum)
        .toStream(OutputMode.APPEND)
        .to(Sink.kafka("large"));
    return topology.build();
  }

  private static String group(String key) {
    return key.substring(key.length() - 1);
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send(
          "in", script.anyKey(), (long) random.nextInt(1_000_000), script.nextTime(400, delay));
    }
  }

  @Override
  public void check(Outcome outcome) {
    outcome.expectRecords("small", sums(outcome, key -> key, SMALL));
    outcome.expectRecords("large", sums(outcome, WindowChainScenario::group, LARGE));
  }

  private static List<KeyValue<String, WindowResult<Long>>> sums(
      Outcome outcome, UnaryOperator<String> keyOf, int size) {
    Map<KeyValue<String, Instant>, Long> sums = new HashMap<>();
    for (Outcome.Row<String, Long> row : outcome.<String, Long>sent("in")) {
      Instant start = Instant.ofEpochMilli(row.time() / size * size);
      sums.merge(KeyValue.of(keyOf.apply(row.key()), start), row.value(), Long::sum);
    }
    List<KeyValue<String, WindowResult<Long>>> results = new ArrayList<>();
    sums.forEach(
        (at, sum) ->
            results.add(
                KeyValue.of(
                    at.key(), new WindowResult<>(at.value(), at.value().plusMillis(size), sum))));
    return results;
  }
}
