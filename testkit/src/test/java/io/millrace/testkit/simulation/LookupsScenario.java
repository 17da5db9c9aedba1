package io.millrace.testkit.simulation;

import io.millrace.GlobalTable;
import io.millrace.Topology;
import io.millrace.testkit.joins.Texts;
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
    var events = topology.stream(Texts.source("a"));
    var table = topology.table("b", Texts.source("b"));
    var counts = topology.stream(Texts.source("ticks")).count("counts");
    var global = topology.globalTable(Texts.source("b"));
    events.joinLatest("inner", table, Texts::pair).to(Texts.sink("inner"));
    events.leftJoinLatest("left", table, Texts::pair).to(Texts.sink("left"));
    events.joinLatest("counted", counts, Texts::pair).to(Texts.sink("counted"));
    events.join(global, (key, other) -> other, Texts::pair).to(Texts.sink("global"));
    events.leftJoin(global, (key, other) -> other, Texts::pair).to(Texts.sink("global-left"));
    events
        .join(GlobalTable.of(STATIC), (key, other) -> other, Texts::pair)
        .to(Texts.sink("static"));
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
        event -> Lookups.valueAt(rows, event.key(), event.time());
    Function<Outcome.Row<String, String>, Object> byValue =
        event -> Lookups.valueAt(rows, event.value(), event.time());
    Function<Outcome.Row<String, String>, Object> count =
        event ->
            Lookups.upTo(ticks, event.key(), event.time())
                .map(tick -> 1)
                .reduce(Integer::sum)
                .orElse(null);
    Lookups.expect(outcome, "inner", byKey, false);
    Lookups.expect(outcome, "left", byKey, true);
    Lookups.expect(outcome, "counted", count, false);
    Lookups.expect(outcome, "global", byValue, false);
    Lookups.expect(outcome, "global-left", byValue, true);
    Lookups.expect(outcome, "static", event -> STATIC.get(event.value()), false);
  }
}
