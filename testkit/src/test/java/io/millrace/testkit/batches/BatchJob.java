package io.millrace.testkit.batches;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.Batches;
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
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Operators of batches over the topics "left" and "right", each with a plain computation of what it
 * should give. The clock decides which batch a record is in, so that is read from the output too.
 */
public final class BatchJob {
  /** Batches after the last record, by which every window and timeout has passed. */
  public static final int AFTERMATH = 9;

  private static final Codec<String> TEXT = Codec.string();
  private static final Codec<Long> LONGS = Codec.longs();

  private record Row(String key, long value) {
    @Override
    public String toString() {
      return key + "=" + value;
    }
  }

  /** The oracle is asked for each batch that ends a slide, in order. */
  private record Case(
      String name, int slide, Supplier<Batches<?, ?>> build, LongFunction<Stream<?>> oracle) {}

  private final Topology.Builder builder = Topology.builder();
  private final String topicPrefix;
  private final Duration interval;
  private final int length;
  private final int slide;
  private final List<Case> cases = new ArrayList<>();
  private final Map<String, TreeMap<Long, List<Row>>> input = new HashMap<>();
  private final Map<Long, Set<List<String>>> calls = new ConcurrentHashMap<>();
  private final List<Map<String, Long>> oracleStates = new ArrayList<>();
  private final Batches<String, Long> left;
  private final Batches<String, Long> right;

  /** Takes about one in {@code oneIn} of the operators. */
  public BatchJob(Random random, Duration interval, int oneIn) {
    this(random, interval, oneIn, "");
  }

  /** For a broker that other tests use too. */
  public BatchJob(Random random, Duration interval, int oneIn, String topicPrefix) {
    this.topicPrefix = topicPrefix;
    this.interval = interval;
    length = 1 + random.nextInt(4);
    slide = 1 + random.nextInt(3);
    left = source("left");
    right = source("right");
    addPlain();
    addJoins();
    addState();
    addWindows();
    cases.removeIf(unused -> random.nextInt(oneIn) != 0);
    cases.forEach(each -> write(each.name(), each.build().get()));
    left.foreachBatch(
        "calls",
        batch ->
            calls
                .computeIfAbsent(batch.id(), id -> ConcurrentHashMap.newKeySet())
                .add(sorted(batch.records().stream().map(r -> r.key() + "=" + r.value()))));
  }

  /** To add more to its topology. */
  public Topology.Builder builder() {
    return builder;
  }

  public Topology topology() {
    return builder.build();
  }

  /** Takes each input topic's records as "key=value", and the values of the topic "out". */
  public void check(Function<String, List<String>> sent, List<String> out) {
    oracleStates.forEach(Map::clear);
    Map<String, NavigableMap<Long, List<String>>> actual = new HashMap<>();
    for (String line : out) {
      String[] words = line.split(" ", 3);
      actual
          .computeIfAbsent(words[0], name -> new TreeMap<>())
          .computeIfAbsent(Long.parseLong(words[1]), batch -> new ArrayList<>())
          .add(words[2]);
    }
    for (String topic : List.of("left", "right")) {
      var batches = actual.getOrDefault(topic, new TreeMap<>());
      assertThat(sorted(batches.values().stream().flatMap(List::stream)))
          .isEqualTo(sorted(sent.apply(topic).stream()));
      input.put(topic, new TreeMap<>());
      batches.forEach(
          (batch, rows) -> input.get(topic).put(batch, rows.stream().map(BatchJob::row).toList()));
    }
    var span =
        input.values().stream()
            .flatMap(all -> all.keySet().stream())
            .mapToLong(b -> b)
            .summaryStatistics();
    assertThat(span.getCount()).isPositive();
    for (long batch = span.getMin(); batch < span.getMax() + AFTERMATH; batch++) {
      // Empty batches are not reported until the first record, or until all tasks have started.
      boolean begun = !input.get("left").headMap(batch, true).isEmpty();
      if (begun) {
        assertThat(calls.get(batch))
            .as("the calls for %d", batch)
            .containsExactly(sorted(rows(batch).stream()));
      }
      for (Case each : cases) {
        List<String> expected =
            (batch + 1) % each.slide() == 0 ? sorted(each.oracle().apply(batch)) : List.of();
        List<String> found =
            actual.getOrDefault(each.name(), new TreeMap<>()).getOrDefault(batch, List.of());
        if (begun
            && !(found.isEmpty()
                && expected.equals(List.of("all=0"))
                && neverCounted(actual, each, batch))) {
          assertThat(sorted(found.stream()))
              .as(
                  "%s of batch %d, length %d, slide %d, of %s",
                  each.name(), batch, length, slide, input)
              .isEqualTo(expected);
        }
      }
    }
  }

  /** The first records may all lie in a gap between windows. */
  private boolean neverCounted(
      Map<String, NavigableMap<Long, List<String>>> actual, Case each, long batch) {
    return length < each.slide() && actual.get(each.name()).firstKey() > batch;
  }

  private void addPlain() {
    add(
        "steps",
        1,
        () -> left.union(right).filter((k, v) -> v > 1).flatMapValues(v -> List.of(v, -v)),
        b ->
            Stream.concat(rows(b).stream(), others(b).stream())
                .filter(r -> r.value > 1)
                .flatMap(r -> Stream.of(r, new Row(r.key, -r.value))));
    add("count", 1, () -> left.count("count"), b -> Stream.of("all=" + rows(b).size()));
    add("by-value", 1, () -> left.countByValue("by-value"), b -> frequencies(rows(b)));
    add("reduce", 1, () -> left.reduce("reduce", Long::sum), b -> sums(asOne(rows(b))));
    add("by-key", 1, () -> left.reduceByKey("by-key", Long::sum), b -> sums(rows(b)));
    add(
        "chain",
        1,
        () -> left.reduceByKey("first", Long::sum).countByValue("second").count("third"),
        b -> Stream.of("all=" + sums(rows(b)).map(Row::value).distinct().count()));
    add(
        "transform",
        1,
        () ->
            left.transform(
                "transform", batch -> List.of(KeyValue.of(batch.id(), batch.records().size()))),
        b -> Stream.of(b + "=" + rows(b).size()));
  }

  private void addJoins() {
    add(
        "join",
        1,
        () -> left.join("join", right, (l, r) -> l + "," + r),
        b -> joined(b, false, false));
    add(
        "left-join",
        1,
        () -> left.leftOuterJoin("left-join", right, (l, r) -> l + "," + r.orElse(null)),
        b -> joined(b, true, false));
    add(
        "right-join",
        1,
        () -> left.rightOuterJoin("right-join", right, (l, r) -> l.orElse(null) + "," + r),
        b -> joined(b, false, true));
    add(
        "full-join",
        1,
        () ->
            left.fullOuterJoin("full-join", right, (l, r) -> l.orElse(null) + "," + r.orElse(null)),
        b -> joined(b, true, true));
    add(
        "cogroup",
        1,
        () ->
            left.cogroup("cogroup", right, (l, r) -> sorted(l.stream()) + "" + sorted(r.stream())),
        b ->
            Stream.concat(rows(b).stream(), others(b).stream())
                .map(Row::key)
                .distinct()
                .map(
                    key ->
                        key
                            + "="
                            + sorted(valuesOf(key, rows(b)).stream())
                            + sorted(valuesOf(key, others(b)).stream())));
  }

  private void addState() {
    // A state halves in each batch without values, until it is gone.
    BiFunction<List<Long>, Optional<Long>, Optional<Long>> decay =
        (values, old) ->
            Optional.of(
                    values.isEmpty()
                        ? old.orElseThrow() / 2
                        : values.stream().reduce(old.orElse(0L), Long::sum))
                .filter(state -> state > 0);
    Map<String, Long> states = oracleState();
    add(
        "update",
        1,
        () -> left.updateStateByKey("update", LONGS, decay),
        b -> {
          Set<String> keys = new HashSet<>(states.keySet());
          rows(b).forEach(row -> keys.add(row.key));
          keys.forEach(
              key ->
                  states.compute(
                      key,
                      (k, old) ->
                          decay
                              .apply(valuesOf(key, rows(b)), Optional.ofNullable(old))
                              .orElse(null)));
          return states.entrySet().stream();
        });
    Map<String, Long> seen = oracleState();
    Map<String, Long> lastBatch = oracleState();
    add(
        "map-state",
        1,
        () ->
            left.mapWithState(
                "map-state",
                LONGS,
                interval.multipliedBy(slide),
                (key, value, state) -> {
                  if (state.isTimingOut()) {
                    return -state.get().orElseThrow();
                  }
                  long count = state.get().orElse(0L) + 1;
                  state.update(count);
                  if (count == 5) {
                    state.remove();
                  }
                  return count;
                }),
        b -> {
          List<Row> results = new ArrayList<>();
          for (Row row : rows(b)) {
            results.add(new Row(row.key, seen.merge(row.key, 1L, Long::sum)));
            seen.remove(row.key, 5L);
            lastBatch.put(row.key, b);
          }
          List.copyOf(seen.keySet()).stream()
              .filter(key -> b - lastBatch.get(key) > slide)
              .forEach(key -> results.add(new Row(key, -seen.remove(key))));
          return results.stream();
        });
  }

  private void addWindows() {
    Duration over = interval.multipliedBy(length);
    Duration every = interval.multipliedBy(slide);
    add("window", slide, () -> left.window("window", over, every), b -> window(b).stream());
    add(
        "w-count",
        slide,
        () -> left.countByWindow("w-count", over, every),
        b -> Stream.of("all=" + window(b).size()));
    add(
        "w-value",
        slide,
        () -> left.countByValueAndWindow("w-value", over, every),
        b -> frequencies(window(b)));
    add(
        "w-reduce",
        slide,
        () -> left.reduceByWindow("w-reduce", Long::sum, over, every),
        b -> sums(asOne(window(b))));
    add(
        "w-key",
        slide,
        () -> left.reduceByKeyAndWindow("w-key", Long::sum, over, every),
        b -> sums(window(b)));
    Map<String, Long> known = oracleState();
    add(
        "w-inverse",
        slide,
        () -> left.reduceByKeyAndWindow("w-inverse", Long::sum, (a, b) -> a - b, over, every),
        b -> {
          window(b).forEach(row -> known.put(row.key, 0L));
          return sums(
              Stream.concat(window(b).stream(), known.keySet().stream().map(key -> new Row(key, 0)))
                  .toList());
        });
    add(
        "w-kept",
        slide,
        () ->
            left.reduceByKeyAndWindow(
                "w-kept", Long::sum, (a, b) -> a - b, over, every, (key, sum) -> sum != 0),
        b -> sums(window(b)));
  }

  /** What an oracle carries from batch to batch. Each check starts it afresh. */
  private Map<String, Long> oracleState() {
    Map<String, Long> state = new HashMap<>();
    oracleStates.add(state);
    return state;
  }

  private void add(
      String name, int slide, Supplier<Batches<?, ?>> build, LongFunction<Stream<?>> oracle) {
    cases.add(new Case(name, slide, build, oracle));
  }

  private Batches<String, Long> source(String topic) {
    var batches =
        builder.stream(Source.kafka(topicPrefix + topic, TEXT, LONGS)).batches(topic, interval);
    write(topic, batches);
    return batches;
  }

  private <K, V> void write(String name, Batches<K, V> batches) {
    batches
        .toStream()
        .mapWithMetadata(
            (key, value, about) ->
                name
                    + " "
                    + about.eventTime().toEpochMilli() / interval.toMillis()
                    + " "
                    + key
                    + "="
                    + value)
        .keyBy(line -> name, TEXT)
        .to(Sink.kafka(topicPrefix + "out", TEXT, TEXT));
  }

  private List<Row> rows(long batch) {
    return input.get("left").getOrDefault(batch, List.of());
  }

  private List<Row> others(long batch) {
    return input.get("right").getOrDefault(batch, List.of());
  }

  private List<Row> window(long last) {
    return input.get("left").subMap(last - length + 1, last + 1).values().stream()
        .flatMap(List::stream)
        .toList();
  }

  private Stream<String> joined(long batch, boolean keepLeft, boolean keepRight) {
    List<String> results = new ArrayList<>();
    for (Row row : rows(batch)) {
      List<Long> partners = valuesOf(row.key, others(batch));
      partners.forEach(partner -> results.add(row + "," + partner));
      if (keepLeft && partners.isEmpty()) {
        results.add(row + ",null");
      }
    }
    others(batch).stream()
        .filter(row -> keepRight && valuesOf(row.key, rows(batch)).isEmpty())
        .forEach(row -> results.add(row.key + "=null," + row.value));
    return results.stream();
  }

  private static List<Long> valuesOf(String key, List<Row> rows) {
    return rows.stream().filter(row -> row.key.equals(key)).map(Row::value).toList();
  }

  private static List<Row> asOne(List<Row> rows) {
    return rows.stream().map(row -> new Row("all", row.value)).toList();
  }

  private static Stream<Row> frequencies(List<Row> rows) {
    return sums(rows.stream().map(row -> new Row("" + row.value, 1)).toList());
  }

  private static Stream<Row> sums(List<Row> rows) {
    Map<String, Long> sums = new HashMap<>();
    rows.forEach(row -> sums.merge(row.key, row.value, Long::sum));
    return sums.entrySet().stream().map(sum -> new Row(sum.getKey(), sum.getValue()));
  }

  private static Row row(String text) {
    int at = text.indexOf('=');
    return new Row(text.substring(0, at), Long.parseLong(text.substring(at + 1)));
  }

  private static List<String> sorted(Stream<?> items) {
    return items.map(String::valueOf).sorted().toList();
  }
}
