package io.millrace.examples.compatibility;

import static io.millrace.OutputMode.APPEND;
import static io.millrace.OutputMode.COMPLETE;
import static io.millrace.OutputMode.UPDATE;
import static io.millrace.examples.compatibility.Input.EVENTS;
import static io.millrace.examples.compatibility.Input.START;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.millrace.Batches;
import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Source;
import io.millrace.examples.compatibility.Input.Event;
import io.millrace.joins.Within;
import io.millrace.process.Async;
import io.millrace.process.KeyValue;
import io.millrace.process.KeyedState;
import io.millrace.process.ProcessContext;
import io.millrace.process.Processor;
import io.millrace.process.Timer;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Every kind of operator of the typed API, each with the query that gives its right result. */
final class Operators {
  private static final Codec<String> TEXT = Codec.string();
  private static final Codec<Long> LONGS = Codec.longs();

  /** What only the first round wrote has expired at the end, and nothing else has. */
  private static final Duration LIFETIME = ofSeconds(150);

  record Parity(String name, boolean even, LocalDate day, DayOfWeek weekday, @Nullable Long none) {
    @Override
    public String toString() {
      return name + " " + even;
    }
  }

  record Total(BigDecimal sum, Instant last) {}

  public static final class Bean {
    public Map<String, Long> byKey = new TreeMap<>();
    private List<Long> numbers = new ArrayList<>();

    public List<Long> getNumbers() {
      return numbers;
    }

    public void setNumbers(List<Long> numbers) {
      this.numbers = numbers;
    }

    Bean add(Event event) {
      numbers.add(event.n());
      byKey.merge(event.k(), event.n(), Long::sum);
      return this;
    }
  }

  private final Topology.Builder topology;
  private final Results out;
  private final EventStream<String, Event> events;
  private final EventStream<String, Long> a;
  private final EventStream<String, Long> b;

  private Operators(Topology.Builder topology, Results out) {
    this.topology = topology;
    this.out = out;
    events = topology.stream(source("a").eventTime(Event::ts, ofSeconds(10)));
    a = numbers(events);
    b = numbers(topology.stream(source("b").eventTime(Event::ts, ofSeconds(10))));
  }

  /** The first round runs a version that has not yet converted one operator's state. */
  static void addTo(Topology.Builder topology, Results out, boolean converted) {
    Operators operators = new Operators(topology, out);
    operators.folds();
    operators.json(converted);
    operators.windows();
    operators.streamJoins();
    operators.tables();
    operators.customLogic();
    operators.batches();
  }

  private void folds() {
    String sums = "SELECT k, sum(n) FROM a GROUP BY k";
    Table<String, Long> counts = a.count("count");
    out.table("count", counts, "SELECT k, count(*) FROM a GROUP BY k");
    out.updates("complete", counts.toStream(COMPLETE), "SELECT k, count(*) FROM a GROUP BY k");
    out.table("reduce", a.reduce("reduce", Long::sum), sums);
    out.table("unmerged", a.aggregate("unmerged", unmergedSum()), sums);
    out.table("update", a.updateStateByKey("update", LONGS, Operators::addAll), sums);
    out.table(
        "cogroup",
        a.cogroup(LONGS, () -> 0L, Long::sum).with(b, (sum, n) -> sum - n).aggregate("cogroup"),
        "SELECT k, sum(if(topic = 'a', n, -n)) FROM (FROM a UNION ALL FROM b) GROUP BY k");
    out.table(
        "expiring",
        a.reduce("expiring", Long::sum).withTimeToLive(LIFETIME),
        sums + " HAVING max(round) > 0");
    Aggregator<Long, ?, Double> mean = Aggregators.mean(n -> n);
    Aggregator<Long, ?, Double> halves = Aggregators.sumDoubles(n -> n / 2.0);
    Aggregator<Long, ?, Long> least = Aggregators.minBy(Comparator.naturalOrder(), LONGS);
    Aggregator<Long, ?, List<Long>> top = Aggregators.top(2, Comparator.naturalOrder(), LONGS);
    Aggregator<Long, ?, String> all =
        Aggregators.combine(
            List.of(mean, halves, least, top),
            of -> of.of(mean) + " " + of.of(halves) + " " + of.of(least) + " " + of.of(top));
    out.table(
        "aggregators",
        a.aggregate("aggregators", all),
        "SELECT k, avg(n), sum(n / 2), min(n), max(n, 2)::VARCHAR FROM a GROUP BY k");
    String firsts = "SELECT DISTINCT k, n % 2 FROM a";
    EventStream<String, Long> bits = a.mapValues(n -> n % 2).withValueCodec(LONGS);
    out.stream("unique", bits.deduplicate("unique", n -> n, LONGS, ofMinutes(30)), firsts);
    out.stream(
        "unique-in-time",
        bits.deduplicateWithinWatermark("unique-in-time", n -> n, LONGS, ofMinutes(5)),
        firsts);
    out.stream(
        "async",
        a.mapAsync("async", Async.concurrency(4), (k, n) -> CompletableFuture.completedFuture(-n)),
        "SELECT k, -n FROM a");
  }

  private void json(boolean converted) {
    LocalDate day = LocalDate.of(2025, 1, 1);
    out.table(
        "json-key",
        a.keyBy(
                n -> new Parity("é\"", n % 2 == 0, day, day.getDayOfWeek(), null),
                Codec.json(Parity.class))
            .count("json-key"),
        "SELECT 'é\"', n % 2 = 0, count(*) FROM a GROUP BY ALL");
    out.table(
        "json-bean",
        events
            .aggregate("json-bean", Aggregator.of(Codec.json(Bean.class), Bean::new, Bean::add))
            .mapValues(bean -> bean.getNumbers() + " " + bean.byKey),
        "SELECT k, list(n ORDER BY t)::VARCHAR, '{' || k || '=' || sum(n) || '}' FROM a GROUP BY k");
    Codec<Total> totals =
        Codec.json(Total.class)
            .convertedFrom(LONGS, sum -> new Total(BigDecimal.valueOf(sum), START));
    Table<String, Long> sums =
        converted
            ? events
                .aggregate(
                    "converted",
                    Aggregator.of(
                        totals,
                        () -> new Total(BigDecimal.ZERO, START),
                        (Total total, Event event) ->
                            new Total(total.sum().add(BigDecimal.valueOf(event.n())), event.ts())))
                .mapValues(total -> total.sum().longValueExact())
            : events.aggregate("converted", unmergedSum().from(Event::n));
    out.table("converted", sums, "SELECT k, sum(n) FROM a GROUP BY k");
  }

  private void windows() {
    Map<String, Windows> kinds =
        new TreeMap<>(
            Map.of(
                "tumbling", Windows.tumbling(ofSeconds(40)),
                "hopping", Windows.hopping(ofSeconds(60), ofSeconds(20)),
                "sliding", Windows.sliding(ofSeconds(25)),
                "session", Windows.session(ofSeconds(13)),
                "counted", Windows.count(3),
                "counted-slide", Windows.count(4, 2)));
    Map<String, String> oracles =
        Map.of(
            "tumbling", "SELECT k, sum(n) FROM ca GROUP BY k, t // 40",
            "hopping", "SELECT k, sum(n) FROM hops GROUP BY k, s",
            "sliding",
                """
                SELECT k, sum(n) FROM ca JOIN (
                  SELECT k, t - 25 AS s FROM ca UNION SELECT k, t FROM ca) USING (k)
                WHERE t > s AND t <= s + 25 GROUP BY k, s""",
            "session", "SELECT k, sum(n) FROM sessions GROUP BY k, s",
            "counted",
                "SELECT k, sum(n) FROM numbered GROUP BY k, (i - 1) // 3 HAVING count(*) = 3",
            "counted-slide",
                """
                SELECT k, sum(n) FROM numbered, range(0, 20, 2) w(s)
                WHERE i > s AND i <= s + 4 GROUP BY k, s HAVING count(*) = 4""");
    kinds.forEach(
        (name, windows) -> {
          String oracle = requireNonNull(oracles.get(name));
          out.stream(
              name,
              a.window(windows).reduce(name, Long::sum).toStream(APPEND).mapValues(w -> w.value()),
              oracle);
          String unmerged = name + "-unmerged";
          out.stream(
              unmerged,
              a.window(windows)
                  .aggregate(unmerged, unmergedSum())
                  .toStream(APPEND)
                  .mapValues(w -> w.value()),
              oracle);
        });
    out.updates(
        "daily",
        byStart(a.window(Windows.daily(ZoneOffset.UTC)).count("daily").toStream(UPDATE)),
        "SELECT k, 0, count(*) FROM a GROUP BY k");
    out.updates(
        "all-windows",
        byStart(a.window(Windows.tumbling(ofSeconds(40))).count("all-windows").toStream(COMPLETE)),
        "SELECT k, t // 40 * 40, count(*) FROM a GROUP BY ALL");
    out.stream("ordered", a.ordered("ordered"), "SELECT k, n FROM ca");
  }

  private void streamJoins() {
    Within within = Within.of(ofSeconds(9));
    String on = " ON ca.k = cb.k AND abs(ca.t - cb.t) <= 9";
    out.stream(
        "join",
        a.join("join", b, within, Operators::pair),
        "SELECT ca.k, ca.n, cb.n FROM ca JOIN cb" + on);
    out.stream(
        "outer",
        a.outerJoin("outer", b, within, (l, r) -> pair(l.orElse(null), r.orElse(null))),
        "SELECT coalesce(ca.k, cb.k), ca.n, cb.n FROM ca FULL JOIN cb" + on);
    out.stream("semi", a.semiJoin("semi", b, within), "SELECT k, n FROM ca SEMI JOIN cb" + on);
    out.stream("anti", a.antiJoin("anti", b, within), "SELECT k, n FROM ca ANTI JOIN cb" + on);
  }

  private void tables() {
    Table<String, Long> r = numbers(topology.table("r", source("r").eventTime(ofSeconds(10))));
    Table<String, Long> d = numbers(topology.table("d", source("d"), Event::n));
    Table<String, Long> sums = b.reduce("b-sums", Long::sum);
    String withSums = "WITH s AS (SELECT k, sum(n) AS n FROM b GROUP BY k) ";
    out.table("rows", r.keepRows("rows"), "SELECT k, n FROM r");
    out.table(
        "expiring-rows",
        a.toTable("expiring-rows").withTimeToLive(LIFETIME),
        "SELECT k, arg_max(n, t) FROM a GROUP BY k HAVING max(round) > 0");
    out.table(
        "changes",
        r.changes("changes")
            .mapValues(change -> orZero(change.after()) - orZero(change.before()))
            .withValueCodec(LONGS)
            .reduce("net-changes", Long::sum)
            .filter((k, net) -> net != 0),
        "SELECT k, n FROM r");
    out.table(
        "regrouped",
        r.groupBy(n -> n % 3, LONGS).reduce("regrouped", Long::sum, (sum, n) -> sum - n),
        "SELECT n % 3, sum(n) FROM r GROUP BY ALL");
    out.table(
        "table-join",
        r.outerJoin("table-join", sums, (l, s) -> pair(l.orElse(null), s.orElse(null))),
        withSums + "SELECT k, r.n, s.n FROM r FULL JOIN s USING (k)");
    out.table(
        "foreign-key",
        r.leftJoin("foreign-key", sums, (k, n) -> "k" + n, (n, s) -> pair(n, s.orElse(null))),
        withSums + "SELECT r.k, r.n, s.n FROM r LEFT JOIN s ON s.k = 'k' || r.n");
    out.stream(
        "latest",
        a.joinLatest("latest", d, Operators::pair),
        "SELECT k, a.n, d.n FROM a JOIN d USING (k)");
    out.stream(
        "as-of",
        a.leftJoinAsOf("as-of", r, (n, row) -> pair(n, row.orElse(null))),
        "SELECT ca.k, ca.n, u.n FROM ca ASOF LEFT JOIN u ON ca.k = u.k AND ca.t >= u.t");
    out.stream(
        "as-of-sum",
        a.joinAsOf("as-of-sum", sums, Operators::pair),
        """
        SELECT ca.k, ca.n, sum(b.n) FROM ca JOIN b ON ca.k = b.k AND ca.t >= b.t
        GROUP BY ca.k, ca.n, ca.t""");
  }

  private void customLogic() {
    var count = KeyedState.value("count", LONGS);
    var items = KeyedState.list("items", LONGS);
    var seen = KeyedState.map("seen", LONGS, TEXT).withTimeToLive(ofMinutes(30));
    Processor<String, Long, String> processor =
        new Processor<>() {
          @Override
          public void onRecord(String key, Long n, ProcessContext<String> context) {
            if (context.state(count).get().isEmpty()) {
              context.setTimer(Timer.wallClock("wall", context.now().plus(LIFETIME)));
              context.setTimer(Timer.eventTime("event", context.eventTime().plusSeconds(500)));
            }
            context.state(count).set(context.state(count).get().orElse(0L) + 1);
            context.state(items).add(n);
            context.state(seen).put(n, "seen");
          }

          @Override
          public void onTimer(String key, Timer timer, ProcessContext<String> context) {
            List<Long> list = new ArrayList<>();
            context.state(items).forEach(list::add);
            List<Object> distinct = new ArrayList<>();
            context.state(seen).forEach(distinct::add);
            context.emit(
                "%s %s %s %s"
                    .formatted(
                        timer.name(),
                        context.state(count).get().orElse(0L),
                        list,
                        distinct.size()));
          }
        };
    out.stream(
        "process",
        a.process("process", TEXT, processor, count, items, seen).results(),
        """
        SELECT k, timer, count(*), list(n ORDER BY t)::VARCHAR, count(DISTINCT n)
        FROM ca, (VALUES ('wall'), ('event')) v(timer)
        GROUP BY k, timer HAVING timer = 'event' OR min(round) = 0""");
  }

  private void batches() {
    Batches<String, Long> left = a.batches("a-batches", ofMinutes(1));
    Batches<String, Long> right = b.batches("b-batches", ofMinutes(1));
    String windowed = " FROM a, range(3) w(last) WHERE batch IN (last - 1, last)";
    out.stream(
        "batch-sums",
        left.reduceByKey("batch-sums", Long::sum).toStream(),
        "SELECT k, sum(n) FROM a GROUP BY k, batch");
    out.stream(
        "batch-count",
        left.count("batch-count").toStream(),
        "SELECT 'all', count(k) FROM range(3) w(batch) LEFT JOIN a USING (batch) GROUP BY batch");
    out.stream(
        "batch-join",
        left.join("batch-join", right, Operators::pair).toStream(),
        "SELECT k, a.n, b.n FROM a JOIN b USING (k, batch)");
    out.stream(
        "batch-window",
        left.window("batch-window", ofMinutes(2), ofMinutes(1)).toStream(),
        "SELECT k, n" + windowed);
    out.stream(
        "batch-inverse",
        left.reduceByKeyAndWindow(
                "batch-inverse", Long::sum, (sum, n) -> sum - n, ofMinutes(2), ofMinutes(1))
            .filter((k, sum) -> sum != 0)
            .toStream(),
        "SELECT k, sum(n)" + windowed + " GROUP BY k, last");
    out.updates(
        "batch-update",
        left.updateStateByKey("batch-update", LONGS, Operators::addAll).toStream(),
        "SELECT k, sum(n) FROM a GROUP BY k");
    out.updates(
        "batch-state",
        left.<Long, Long>mapWithState(
                "batch-state",
                LONGS,
                ofMinutes(30),
                (key, n, state) -> {
                  state.update(state.get().orElse(0L) + n.orElseThrow());
                  return state.get().orElseThrow();
                })
            .toStream(),
        "SELECT k, sum(n) FROM a GROUP BY k");
    out.stream(
        "batch-transform",
        left.<String, Integer>transform(
                "batch-transform", batch -> List.of(KeyValue.of("size", batch.records().size())))
            .filter((k, size) -> size > 0)
            .toStream(),
        "SELECT 'size', count(*) FROM a GROUP BY batch");
  }

  private static Source<String, Event> source(String topic) {
    return Source.kafka(topic, TEXT, EVENTS);
  }

  private static EventStream<String, Long> numbers(EventStream<String, Event> events) {
    return events.mapValues(Event::n).withValueCodec(LONGS);
  }

  private static Table<String, Long> numbers(Table<String, Event> rows) {
    return rows.mapValues(Event::n).withValueCodec(LONGS);
  }

  private static EventStream<String, Long> byStart(EventStream<String, WindowResult<Long>> rows) {
    return rows.map(
        (key, row) ->
            KeyValue.of(key + " " + Duration.between(START, row.start()).toSeconds(), row.value()));
  }

  private static Aggregator<Long, Long, Long> unmergedSum() {
    return Aggregator.of(LONGS, () -> 0L, Long::sum);
  }

  private static Optional<Long> addAll(List<Long> numbers, Optional<Long> sum) {
    return Optional.of(numbers.stream().reduce(sum.orElse(0L), Long::sum));
  }

  private static long orZero(@Nullable Long n) {
    return n == null ? 0 : n;
  }

  private static String pair(@Nullable Long left, @Nullable Long right) {
    return left + " " + right;
  }
}
