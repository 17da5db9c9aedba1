package io.millrace.testkit.simulation;

import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** User code that changes, in place, every object that it is handed. Caching must not show. */
final class MutableStateScenario implements Scenario {
  /** One number in an array, which is mutable. */
  private static final Codec<long[]> BOX =
      Codec.of(
          "box",
          box -> Codec.longs().encode(box[0]),
          bytes -> new long[] {Codec.longs().decode(bytes)});

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var boxes =
        topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
            .mapValues(n -> new long[] {n})
            .withValueCodec(BOX);
    publish("reduced", boxes.reduce("reduced", MutableStateScenario::pour));
    publish(
        "folded",
        boxes.aggregate(
            "folded",
            Aggregator.<long[], long[]>of(BOX, () -> new long[1], MutableStateScenario::pour)));
    publish(
        "updated",
        boxes.updateStateByKey(
            "updated",
            BOX,
            (more, sum) ->
                Stream.concat(sum.stream(), more.stream()).reduce(MutableStateScenario::pour)));
    boxes.peek((key, box) -> box[0] = -1).to(Sink.foreach((key, box) -> {}));
    return topology.build();
  }

  private static long[] pour(long[] into, long[] from) {
    into[0] += from[0];
    return into;
  }

  private static void publish(String topic, Table<String, long[]> sums) {
    sums.toStream()
        .mapValues(
            box -> {
              long sum = box[0];
              box[0] = -1;
              return sum;
            })
        .to(Sink.kafka(topic, Codec.string(), Codec.longs()));
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), (long) random.nextInt(1_000_000));
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, Long> sums = new HashMap<>();
    outcome.<String, Long>sent("in").forEach(row -> sums.merge(row.key(), row.value(), Long::sum));
    List.of("reduced", "folded", "updated").forEach(topic -> outcome.expectLatest(topic, sums));
  }
}
