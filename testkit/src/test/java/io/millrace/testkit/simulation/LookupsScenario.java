package io.millrace.testkit.simulation;

import io.millrace.GlobalTable;
import io.millrace.Topology;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/**
 * Events joined with the latest rows of a table, an aggregate, a global table and static data. The
 * tables and the events take turns, so each event has one right row.
 */
final class LookupsScenario implements Scenario {
  private static final int TURNS = 4;
  private static final Map<String, String> STATIC = Map.of("k0", "zero", "k1", "one");

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var events = topology.stream(Joined.source("a"));
    var table = topology.table("b", Joined.source("b"));
    var counts = topology.stream(Joined.source("ticks")).count("counts");
    var global = topology.globalTable(Joined.source("b"));
    events.joinLatest("inner", table, Joined::pair).to(Joined.sink("inner"));
    events.leftJoinLatest("left", table, Joined::pair).to(Joined.sink("left"));
    events.joinLatest("counted", counts, Joined::pair).to(Joined.sink("counted"));
    events.join(global, (key, other) -> other, Joined::pair).to(Joined.sink("global"));
    events.leftJoin(global, (key, other) -> other, Joined::pair).to(Joined.sink("global-left"));
    events
        .join(GlobalTable.of(STATIC), (key, other) -> other, Joined::pair)
        .to(Joined.sink("static"));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int turn = 0; turn < TURNS; turn++) {
      for (int i = 0; i < script.size() / TURNS; i++) {
        if (turn % 2 == 1) {
          script.send("a", script.anyKey(), script.anyKey());
        } else if (random.nextBoolean()) {
          script.send("ticks", script.anyKey(), "tick");
        } else {
          script.send("b", script.anyKey(), random.nextInt(5) == 0 ? null : turn + "r" + i);
        }
      }
      script.barrier();
    }
  }

  @Override
  public void check(Outcome outcome) {
    List<Outcome.Row<String, String>> rows = outcome.sent("b");
    List<Outcome.Row<String, String>> ticks = outcome.sent("ticks");
    Function<Outcome.Row<String, String>, Object> byKey =
        event -> Joined.valueAt(rows, event.key(), event.time());
    Function<Outcome.Row<String, String>, Object> byValue =
        event -> Joined.valueAt(rows, event.value(), event.time());
    Function<Outcome.Row<String, String>, Object> count =
        event ->
            Joined.upTo(ticks, event.key(), event.time())
                .map(tick -> 1)
                .reduce(Integer::sum)
                .orElse(null);
    Joined.expectLookups(outcome, "inner", byKey, false);
    Joined.expectLookups(outcome, "left", byKey, true);
    Joined.expectLookups(outcome, "counted", count, false);
    Joined.expectLookups(outcome, "global", byValue, false);
    Joined.expectLookups(outcome, "global-left", byValue, true);
    Joined.expectLookups(outcome, "static", event -> STATIC.get(event.value()), false);
  }
}
