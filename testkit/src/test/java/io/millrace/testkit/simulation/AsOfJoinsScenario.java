package io.millrace.testkit.simulation;

import io.millrace.Topology;
import io.millrace.process.KeyValue;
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
    var events = topology.stream(Joined.source("a").eventTime(Duration.ofMillis(delay)));
    var table = topology.table("b", Joined.source("b").eventTime(Duration.ofMillis(delay)));
    events.joinAsOf("inner", table, Joined::pair).to(Joined.sink("inner"));
    events.leftJoinAsOf("left", table, Joined::pair).to(Joined.sink("left"));
    events.joinAsOf("counted", events.count("counts"), Joined::pair).to(Joined.sink("counted"));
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
        event -> Joined.valueAt(versions, event.key(), event.time());
    Joined.expectLookups(outcome, "inner", row, false);
    Joined.expectLookups(outcome, "left", row, true);
    Joined.expectLookups(
        outcome, "counted", event -> Joined.upTo(events, event.key(), event.time()).count(), true);
  }
}
