package io.millrace.testkit.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Rows that expire all through the run. When they do is up to the clock, but each record must count
 * in exactly one life of its row, and each life must end in one tombstone. Rows that outlive the
 * run must be exact.
 */
final class TimeToLiveScenario implements Scenario {
  private static final Duration AGES = Duration.ofDays(36_500);

  /** Shorter than the quiet that ends a run. */
  private final Duration brief;

  /** A clock that has been ahead gives deadlines that lie beyond the run's end. */
  private final boolean clocksJump;

  TimeToLiveScenario(Random random) {
    clocksJump = random.nextBoolean();
    brief =
        Duration.ofMillis(1 + random.nextInt(random.nextBoolean() ? 100 : Machines.LULL_MILLIS));
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var in = topology.stream(Source.kafka("in", Codec.string(), Codec.string()));
    in.reduce("reduced", String::concat).withTimeToLive(brief).to(Sink.kafka("reduced"));
    in.updateStateByKey(
            "updated",
            Codec.string(),
            (more, all) -> Optional.of(all.orElse("") + String.join("", more)))
        .withTimeToLive(brief)
        .to(Sink.kafka("updated"));
    var rows = in.toTable("rows").withTimeToLive(brief);
    rows.to(Sink.kafka("rows"));
    rows.groupBy(String::length, Codec.ints()).count("groups").to(Sink.kafka("groups"));
    in.count("lasting").withTimeToLive(AGES).to(Sink.kafka("lasting"));
    return topology.build();
  }

  @Override
  public Set<Fault> exempt() {
    return clocksJump ? Set.of() : Set.of(Fault.CLOCK_JUMP);
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      script.send("in", script.anyKey(), i + " ");
    }
  }

  @Override
  public void check(Outcome outcome) {
    List<String> sent = new ArrayList<>();
    Map<String, Long> counts = new HashMap<>();
    for (Outcome.Row<String, String> row : outcome.<String, String>sent("in")) {
      sent.add(row.key() + "=" + row.value().strip());
      counts.merge(row.key(), 1L, Long::sum);
    }
    Outcome.expect("reduced", sent, lastOfEachLife(outcome, "reduced"));
    Outcome.expect("updated", sent, lastOfEachLife(outcome, "updated"));
    assertThat(lastOfEachLife(outcome, "rows")).isNotEmpty().isSubsetOf(sent);
    Map<Integer, Long> groups = new HashMap<>();
    Outcome.latest(outcome.<String, String>output("rows"))
        .values()
        .forEach(row -> groups.merge(row.length(), 1L, Long::sum));
    outcome.expectLatest("groups", groups);
    outcome.expectLatest("lasting", counts);
    if (!clocksJump) {
      List.of("reduced", "updated", "rows").forEach(topic -> outcome.expectLatest(topic, Map.of()));
    }
  }

  private static List<String> lastOfEachLife(Outcome outcome, String topic) {
    List<Outcome.Row<String, String>> last = new ArrayList<>();
    Map<String, Outcome.Row<String, String>> live = new HashMap<>();
    for (Outcome.Row<String, String> row : outcome.<String, String>output(topic)) {
      if (row.value() != null) {
        live.put(row.key(), row);
      } else {
        assertThat(live).as("the rows of %s at %s", topic, row).containsKey(row.key());
        last.add(live.remove(row.key()));
      }
    }
    last.addAll(live.values());
    return last.stream()
        .flatMap(row -> Stream.of(row.value().split(" ")).map(record -> row.key() + "=" + record))
        .toList();
  }
}
