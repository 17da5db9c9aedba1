package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/**
 * Ids that come again and again. Arrival order decides which copy passes, so one operator has the
 * partition in its ids, where that order is known, and the others are asked only for the ids.
 */
final class DeduplicationScenario implements Scenario {
  private static final int DELAY_MILLIS = 200;
  private static final Duration AGES = Duration.ofDays(36_500);

  private final int gapMillis;
  private final int ids;

  DeduplicationScenario(Random random) {
    gapMillis = random.nextInt(3) * random.nextInt(1000);
    ids = 1 + random.nextInt(10);
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var in =
        topology.stream(
            Source.kafka("in", Codec.string(), Codec.string())
                .eventTime(Duration.ofMillis(DELAY_MILLIS)));
    in.mapWithMetadata((key, id, about) -> id + "/" + StatelessScenario.place(about))
        .withValueCodec(Codec.string())
        .deduplicateWithinWatermark(
            "gaps",
            value -> value.substring(0, value.indexOf(':')),
            Codec.string(),
            Duration.ofMillis(gapMillis))
        .to(Sink.kafka("gaps"));
    in.deduplicateWithinWatermark("by-time", id -> id, Codec.string(), AGES)
        .to(Sink.kafka("by-time"));
    in.deduplicate("by-clock", id -> id, Codec.string(), AGES).to(Sink.kafka("by-clock"));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send(
          "in", script.anyKey(), "id" + random.nextInt(ids), script.nextTime(100, DELAY_MILLIS));
    }
  }

  @Override
  public void check(Outcome outcome) {
    Set<KeyValue<String, String>> distinct = new HashSet<>();
    List<KeyValue<String, String>> afterGaps = new ArrayList<>();
    Map<List<?>, List<Long>> passed = new HashMap<>();
    for (Outcome.Row<String, String> row : outcome.<String, String>sent("in")) {
      distinct.add(KeyValue.of(row.key(), row.value()));
      List<?> id = List.of(row.key(), row.value(), row.partition());
      List<Long> times = passed.computeIfAbsent(id, unused -> new ArrayList<>());
      if (times.stream().allMatch(time -> Math.abs(row.time() - time) > gapMillis)) {
        times.add(row.time());
        afterGaps.add(
            KeyValue.of(row.key(), row.value() + "/" + row.partition() + ":" + row.offset()));
      }
    }
    outcome.expectRecords("gaps", afterGaps);
    outcome.expectRecords("by-time", new ArrayList<>(distinct));
    outcome.expectRecords("by-clock", new ArrayList<>(distinct));
  }
}
