package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.process.Metadata;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Every stateless step. Each record comes out once, and in its partition's order for its key. */
final class StatelessScenario implements Scenario {
  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var sides =
        topology.stream(Source.kafka("in", Codec.string(), Codec.longs()))
            .peek((key, n) -> {})
            .filter((key, n) -> n % 5 != 0)
            .branch((key, n) -> n % 2 == 0);
    sides
        .matched()
        .flatMapValues(n -> List.of(n, -n))
        .merge(sides.rest().map((key, n) -> KeyValue.of(key + "!", n)))
        .to(Sink.kafka("out", Codec.string(), Codec.longs()));
    sides
        .rest()
        .mapWithMetadata((key, n, about) -> place(about))
        .flatMap((key, place) -> List.of(KeyValue.of(place.split(":", -1)[0], place)))
        .to(Sink.kafka("places", Codec.string(), Codec.string()));
    return topology.build();
  }

  /** Where a record was read, as its partition and offset. */
  static String place(Metadata about) {
    Metadata.Origin origin = about.origin().orElseThrow();
    return origin.partition() + ":" + origin.offset();
  }

  @Override
  public void generate(Random random, Script script) {
    for (long n = 0; n < script.size(); n++) {
      script.send("in", script.anyKey(), n);
    }
  }

  @Override
  public void check(Outcome outcome) {
    List<KeyValue<String, Long>> out = new ArrayList<>();
    Map<String, List<String>> places = new HashMap<>();
    for (Outcome.Row<String, Long> row : outcome.<String, Long>sent("in")) {
      long n = row.value();
      if (n % 5 != 0 && n % 2 == 0) {
        out.add(KeyValue.of(row.key(), n));
        out.add(KeyValue.of(row.key(), -n));
      } else if (n % 5 != 0) {
        out.add(KeyValue.of(row.key() + "!", n));
        places
            .computeIfAbsent("" + row.partition(), unused -> new ArrayList<>())
            .add(row.partition() + ":" + row.offset());
      }
    }
    outcome.expectRecords("out", out);
    assertThat(outcome.<String, String>outputByKey("places")).isEqualTo(places);
  }
}
