package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.process.KeyValue;
import io.millrace.testkit.joins.Texts;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;

/** Events joined as of their time: with a table that is out of order, and with an aggregate. */
final class AsOfJoinsScenario implements Scenario {
  private final int delay;

  AsOfJoinsScenario(Random random) {
    delay = random.nextInt(3) * 2_000;
  }

  @Override
  public Topology topology() {
    var topology = Topology.builder();
    var events = topology.stream(Texts.source("a").eventTime(Duration.ofMillis(delay)));
    var table = topology.table("b", Texts.source("b").eventTime(Duration.ofMillis(delay)));
    events.joinAsOf("inner", table, Texts::pair).to(Texts.sink("inner"));
    events.leftJoinAsOf("left", table, Texts::pair).to(Texts.sink("left"));
    events.joinAsOf("counted", events.count("counts"), Texts::pair).to(Texts.sink("counted"));
    return topology.build();
  }

  /** The clock moves a silent table's time on, and here the clock is far ahead of the input. */
  @Override
  public Set<Fault> exempt() {
    return Set.of(Fault.IDLENESS);
  }

  /** Times are coarse, so that events meet versions of the same time. No two versions tie. */
  @Override
  public void generate(Random random, Script script) {
    Set<KeyValue<String, Long>> versions = new HashSet<>();
    for (int i = 0; i < script.size(); i++) {
      String key = script.anyKey();
      long time = script.nextTime(400, delay) / 250 * 250;
      if (random.nextBoolean() && versions.add(KeyValue.of(key, time))) {
        script.send("b", key, random.nextInt(5) == 0 ? null : "r" + i, time);
      } else {
        script.send("a", key, "v" + i, time);
      }
    }
  }

  @Override
  public void check(Outcome outcome) {
    List<Outcome.Row<String, String>> events = outcome.sent("a");
    List<Outcome.Row<String, String>> versions = outcome.sent("b");
    Function<Outcome.Row<String, String>, Object> row =
        event -> Lookups.valueAt(versions, event.key(), event.time());
    Lookups.expect(outcome, "inner", row, false);
    Lookups.expect(outcome, "left", row, true);
    Lookups.expect(
        outcome, "counted", event -> Lookups.upTo(events, event.key(), event.time()).count(), true);
  }
}
