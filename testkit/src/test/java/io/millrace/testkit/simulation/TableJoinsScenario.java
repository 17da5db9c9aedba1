package io.millrace.testkit.simulation;

import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.state.Codec;
import io.millrace.testkit.joins.Texts;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.BinaryOperator;

/** Every join of two tables, and regrouping, against a join of the tables as they end. */
final class TableJoinsScenario implements Scenario {
  @Override
  public Topology topology() {
    var topology = Topology.builder();
    Table<String, String> a = topology.table("a", Texts.source("a"));
    Table<String, String> b =
        topology.table("b", Texts.source("b")).filter((key, row) -> !isHidden(row));
    a.join("inner", b, Texts::pair).to(Texts.sink("inner"));
    a.leftJoin("left", b, Texts::pair).to(Texts.sink("left"));
    a.outerJoin("outer", b, Texts::pair).to(Texts.sink("outer"));
    a.join("fk", b, (key, row) -> foreignKey(row), Texts::pair).to(Texts.sink("fk"));
    a.join("fk-self", a, (key, row) -> foreignKey(row), Texts::pair).to(Texts.sink("fk-self"));
    Table<String, String> referring =
        a.leftJoin("fk-left", b, (key, row) -> foreignKey(row), Texts::pair)
            .withValueCodec(Codec.string());
    referring.to(Texts.sink("fk-left"));
    referring
        .groupBy(TableJoinsScenario::rightSide, Codec.string())
        .count("referrers")
        .to(Sink.kafka("referrers"));
    return topology.build();
  }

  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      boolean isLeft = random.nextInt(3) > 0;
      script.send(
          isLeft ? "a" : "b",
          isLeft ? script.anyKey() : "k" + random.nextInt(5),
          random.nextInt(5) == 0 ? null : String.valueOf(random.nextInt(1_000)));
    }
  }

  @Override
  public void check(Outcome outcome) {
    Map<String, String> lefts = Outcome.latest(outcome.sent("a"));
    Map<String, String> rights = Outcome.latest(outcome.sent("b"));
    rights.values().removeIf(TableJoinsScenario::isHidden);
    BinaryOperator<String> byKey = (key, row) -> key;
    BinaryOperator<String> byForeignKey = (key, row) -> foreignKey(row);
    Map<String, String> outer = joined(lefts, rights, byKey, true);
    rights.forEach((key, row) -> outer.putIfAbsent(key, "-+" + row));
    Map<String, String> referring = joined(lefts, rights, byForeignKey, true);
    Map<String, Long> referrers = new HashMap<>();
    referring.values().forEach(pair -> referrers.merge(rightSide(pair), 1L, Long::sum));

    outcome.expectLatest("inner", joined(lefts, rights, byKey, false));
    outcome.expectLatest("left", joined(lefts, rights, byKey, true));
    outcome.expectLatest("outer", outer);
    outcome.expectLatest("fk", joined(lefts, rights, byForeignKey, false));
    outcome.expectLatest("fk-self", joined(lefts, lefts, byForeignKey, false));
    outcome.expectLatest("fk-left", referring);
    outcome.expectLatest("referrers", referrers);
  }

  private static boolean isHidden(String row) {
    return row.endsWith("3");
  }

  /** One row in seven has none, and as many refer to a key that the right table never has. */
  private static String foreignKey(String row) {
    int number = Integer.parseInt(row) % 7;
    return number == 6 ? null : "k" + number;
  }

  private static String rightSide(String pair) {
    return pair.substring(pair.indexOf('+') + 1);
  }

  private static Map<String, String> joined(
      Map<String, String> lefts,
      Map<String, String> rights,
      BinaryOperator<String> keyOf,
      boolean keepsAll) {
    Map<String, String> rows = new HashMap<>();
    lefts.forEach(
        (key, row) -> {
          String right = rights.get(keyOf.apply(key, row));
          if (keepsAll || right != null) {
            rows.put(key, Texts.pair(row, right));
          }
        });
    return rows;
  }
}
