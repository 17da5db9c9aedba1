package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;

/**
 * The records of one key from one partition keep their order through an exchange: whole, and as
 * partial aggregates. Each state is the list of all that it was given.
 */
final class OrderScenario implements Scenario {
  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var places =
        topology.stream(Source.kafka("in", Codec.string(), Codec.string()))
            .mapWithMetadata((key, value, about) -> StatelessScenario.place(about) + " ")
            .withValueCodec(Codec.string());
    places.reduce("merged", String::concat).to(Sink.kafka("merged"));
    places
        .keyByWithKey((key, place) -> key + "'", Codec.string())
        .updateStateByKey(
            "whole",
            Codec.string(),
            (more, all) -> Optional.of(all.orElse("") + String.join("", more)))
        .to(Sink.kafka("whole"));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), "");
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, List<String>> expected = new HashMap<>();
    for (Outcome.Row<String, String> row : outcome.<String, String>sent("in")) {
      add(expected, row.key(), row.partition() + ":" + row.offset());
    }
    for (String topic : List.of("merged", "whole")) {
      Map<String, List<String>> actual = new HashMap<>();
      Outcome.latest(outcome.<String, String>output(topic))
          .forEach(
              (key, all) ->
                  Stream.of(all.split(" "))
                      .forEach(place -> add(actual, key.replace("'", ""), place)));
      Outcome.expect(topic, expected, actual);
    }
  }

  private static void add(Map<String, List<String>> byKeyAndPartition, String key, String place) {
    byKeyAndPartition
        .computeIfAbsent(
            key + " from " + place.substring(0, place.indexOf(':')), unused -> new ArrayList<>())
        .add(place);
  }
}
