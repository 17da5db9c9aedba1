package io.millrace.testkit.simulation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.joins.Within;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.joins.Texts;
import io.millrace.windowing.Windows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Every join of two streams, against a nested loop. The joins that hold results back feed a window,
 * where any result that its join had promised not to give would be late.
 */
final class StreamJoinsScenario implements Scenario {
  private static final int SIZE = 3_000;
  private static final int SLIDE = 2_000;

  private record Event(String key, String value, long time) {}

  private final int delay;
  private final int before;
  private final int after;

  StreamJoinsScenario(Random random) {
    delay = random.nextInt(3) * 2_000;
    before = random.nextInt(3) * 500;
    after = random.nextInt(3) * 3_000;
  }

  @Override
  public Topology topology() {
    Within within = Within.before(ofMillis(before)).andAfter(ofMillis(after));
    Within sameWindow = Within.sameWindow(Windows.hopping(ofMillis(SIZE), ofMillis(SLIDE)));
    var topology = Topology.builder();
    var a = topology.stream(Texts.source("a").eventTime(ofMillis(delay)));
    var b = topology.stream(Texts.source("b").eventTime(ofMillis(delay)));
    a.join("inner", b, within, Texts::pair).to(Texts.sink("inner"));
    a.leftJoin("left", b, within, Texts::pair).to(Texts.sink("left"));
    a.rightJoin("right", b, within, Texts::pair).to(Texts.sink("right"));
    a.join("self", a, within, Texts::pair).to(Texts.sink("self"));
    a.leftJoin("window", b, sameWindow, Texts::pair).to(Texts.sink("window"));
    var outer = a.outerJoin("outer", b, within, Texts::pair);
    var semi = a.semiJoin("semi", b, within);
    var anti = a.antiJoin("anti", b, within);
    outer.to(Texts.sink("outer"));
    semi.to(Texts.sink("semi"));
    anti.to(Texts.sink("anti"));
    outer
        .merge(semi)
        .merge(anti)
        .windowAll(Windows.tumbling(ofSeconds(1)))
        .count("per-second")
        .toStream(OutputMode.APPEND)
        .map((all, count) -> KeyValue.of(count.start().getEpochSecond(), count.value()))
        .to(Sink.kafka("per-second", Codec.longs(), Codec.longs()));
    return topology.build();
  }

  /** Times are coarse, so that many pairs lie just on a bound. */
  @Override
  public void generate(Random random, Script script) {
    for (int i = 0; i < script.size(); i++) {
      long time = script.nextTime(800, delay) / 250 * 250;
      script.send(random.nextBoolean() ? "a" : "b", script.anyKey(), "v" + i, time);
    }
  }

  @Override
  public void check(Outcome outcome) {
    List<Event> lefts = events(outcome.sent("a"));
    List<Event> rights = events(outcome.sent("b"));
    BiPredicate<Long, Long> near = (left, right) -> left - before <= right && right <= left + after;
    BiPredicate<Long, Long> inOneWindow =
        (left, right) -> Math.max(left, right) < Math.min(left, right) / SLIDE * SLIDE + SIZE;
    List<Event> pairs = pairs(lefts, rights, near);
    List<Event> alone = alone(lefts, rights, near, value -> value);
    List<Event> leftOnly = alone(lefts, rights, near, value -> value + "+-");
    List<Event> rightOnly =
        alone(rights, lefts, (right, left) -> near.test(left, right), value -> "-+" + value);

    expect(outcome, "inner", List.of(pairs));
    expect(outcome, "left", List.of(pairs, leftOnly));
    expect(outcome, "right", List.of(pairs, rightOnly));
    expect(outcome, "outer", List.of(pairs, leftOnly, rightOnly));
    expect(outcome, "semi", List.of(lefts.stream().filter(each -> !alone.contains(each)).toList()));
    expect(outcome, "anti", List.of(alone));
    expect(outcome, "self", List.of(pairs(lefts, lefts, near)));
    expect(
        outcome,
        "window",
        List.of(
            pairs(lefts, rights, inOneWindow),
            alone(lefts, rights, inOneWindow, value -> value + "+-")));

    Map<Long, Long> perSecond = new HashMap<>();
    Stream.of(pairs, leftOnly, rightOnly, lefts)
        .flatMap(List::stream)
        .forEach(event -> perSecond.merge(event.time() / 1_000, 1L, Long::sum));
    outcome.expectRecords(
        "per-second",
        perSecond.entrySet().stream().map(e -> KeyValue.of(e.getKey(), e.getValue())).toList());
  }

  private static List<Event> pairs(
      List<Event> lefts, List<Event> rights, BiPredicate<Long, Long> near) {
    List<Event> pairs = new ArrayList<>();
    for (Event left : lefts) {
      for (Event right : rights) {
        if (left.key().equals(right.key()) && near.test(left.time(), right.time())) {
          long time = Math.max(left.time(), right.time());
          pairs.add(new Event(left.key(), Texts.pair(left.value(), right.value()), time));
        }
      }
    }
    return pairs;
  }

  private static List<Event> alone(
      List<Event> own, List<Event> others, BiPredicate<Long, Long> near, UnaryOperator<String> as) {
    return own.stream()
        .filter(event -> pairs(List.of(event), others, near).isEmpty())
        .map(event -> new Event(event.key(), as.apply(event.value()), event.time()))
        .toList();
  }

  private static List<Event> events(List<Outcome.Row<String, String>> rows) {
    return rows.stream().map(row -> new Event(row.key(), row.value(), row.time())).toList();
  }

  private static void expect(Outcome outcome, String topic, List<List<Event>> parts) {
    Outcome.expect(
        topic, parts.stream().flatMap(List::stream).toList(), events(outcome.output(topic)));
  }
}
