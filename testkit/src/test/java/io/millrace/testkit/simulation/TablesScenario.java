package io.millrace.testkit.simulation;

import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.joins.Texts;
import io.millrace.windowing.Aggregators;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Random;

/** The ways to make a table: by versions, from a stream, by regrouping and by cogroup. */
final class TablesScenario implements Scenario {
  @Override
  public Topology topology() {
    var topology = Topology.builder();
    Table<String, Long> versioned =
        topology.table("rows", Source.kafka("rows", Codec.string(), Codec.longs()), row -> row);
    versioned.keepRows("kept").to(Sink.kafka("versioned"));
    versioned
        .groupBy(row -> row % 5, Codec.longs())
        .reduce("sums", Long::sum, (sum, row) -> sum - row)
        .to(Sink.kafka("sums"));
    versioned
        .groupBy(row -> row % 5, Codec.longs())
        .aggregate("aggregated", Aggregators.sum(row -> row))
        .to(Sink.kafka("aggregated"));

    versioned
        .changes("changes")
        .mapValues(
            change ->
                Objects.requireNonNullElse(change.after(), 0L)
                    - Objects.requireNonNullElse(change.before(), 0L))
        .withValueCodec(Codec.longs())
        .reduce("rebuilt", Long::sum)
        .to(Sink.kafka("rebuilt"));
    var credits = topology.stream(Source.kafka("credits", Codec.string(), Codec.longs()));
    var debits = topology.stream(Texts.source("debits"));
    credits.keyBy(n -> n % 7, Codec.longs()).toTable("last").to(Sink.kafka("last"));
    credits
        .cogroup(Codec.longs(), () -> 0L, Long::sum)
        .with(debits, (balance, debit) -> balance - Long.parseLong(debit))
        .aggregate("balances")
        .to(Sink.kafka("balances"));
    return topology.allowQueries("kept").allowQueries("sums").build();
  }

  /** A row is its own version. Its time is at random, and must not count. */
  @Override
  public void generate(Random random, Script script) {
    for (long i = 0; i < script.size(); i++) {
      switch (random.nextInt(3)) {
        case 0 -> script.send("rows", script.anyKey(), i, script.nextTime(1, 10_000));
        case 1 -> script.send("credits", script.anyKey(), i);
        default -> script.send("debits", script.anyKey(), String.valueOf(i));
      }
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, Long> rows = Outcome.latest(outcome.sent("rows"));
    Map<Long, Long> sums = new HashMap<>();
    rows.values().forEach(row -> sums.merge(row % 5, row, Long::sum));
    Map<Long, Long> last = new HashMap<>();
    Map<String, Long> balances = new HashMap<>();
    for (Outcome.Row<String, Long> credit : outcome.<String, Long>sent("credits")) {
      last.put(credit.value() % 7, credit.value());
      balances.merge(credit.key(), credit.value(), Long::sum);
    }
    for (Outcome.Row<String, String> debit : outcome.<String, String>sent("debits")) {
      balances.merge(debit.key(), -Long.parseLong(debit.value()), Long::sum);
    }
    outcome.expectLatest("versioned", rows);
    outcome.expectLatest("rebuilt", rows);
    outcome.expectLatest("sums", sums);
    outcome.expectLatest("aggregated", sums);
    outcome.expectLatest("last", last);
    outcome.expectLatest("balances", balances);
  }
}
