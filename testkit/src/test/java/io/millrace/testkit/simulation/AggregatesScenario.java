package io.millrace.testkit.simulation;

import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;

/** Running aggregates, on the input's own keys and on new ones, and one after another. */
final class AggregatesScenario implements Scenario {
  private final boolean inPlace;

  AggregatesScenario(Random random) {
    inPlace = random.nextInt(4) == 0;
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var source = Source.kafka("in", Codec.string(), Codec.longs());
    var in = topology.stream(inPlace ? source.alreadyPartitioned() : source);
    Table<String, Long> counts = in.count("counts");
    counts.to(Sink.kafka("counts"));
    counts.groupBy(count -> count, Codec.longs()).count("histogram").to(Sink.kafka("histogram"));
    Table<Long, Long> sums = in.keyBy(n -> n % 97, Codec.longs()).reduce("sums", Long::sum);
    sums.to(Sink.kafka("sums"));
    // A sum only rises, so the highest of its updates is its last.
    sums.toStream()
        .keyByWithKey((key, sum) -> key % 3, Codec.longs())
        .updateStateByKey(
            "highest",
            Codec.longs(),
            (updates, high) -> Optional.of(Math.max(high.orElse(0L), Collections.max(updates))))
        .to(Sink.kafka("highest"));
    // A row that is there after an odd number of records, and deleted after an even one.
    in.updateStateByKey(
            "odd",
            Codec.booleans(),
            (values, odd) ->
                Optional.of(true).filter(unused -> odd.isPresent() != (values.size() % 2 == 1)))
        .to(Sink.kafka("odd"));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), (long) random.nextInt(1_000_000));
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, Long> counts = new HashMap<>();
    Map<Long, Long> sums = new HashMap<>();
    for (Outcome.Row<String, Long> row : outcome.<String, Long>sent("in")) {
      counts.merge(row.key(), 1L, Long::sum);
      sums.merge(row.value() % 97, row.value(), Long::sum);
    }
    Map<Long, Long> histogram = new HashMap<>();
    Map<Long, Long> highest = new HashMap<>();
    Map<String, Boolean> odd = new HashMap<>();
    counts.forEach((key, count) -> histogram.merge(count, 1L, Long::sum));
    counts.forEach((key, count) -> odd.compute(key, (k, none) -> count % 2 == 1 ? true : null));
    sums.forEach((key, sum) -> highest.merge(key % 3, sum, Math::max));
    outcome.expectLatest("counts", counts);
    outcome.expectRising("counts");
    outcome.expectLatest("histogram", histogram);
    outcome.expectLatest("sums", sums);
    outcome.expectRising("sums");
    outcome.expectLatest("highest", highest);
    outcome.expectLatest("odd", odd);
  }
}
