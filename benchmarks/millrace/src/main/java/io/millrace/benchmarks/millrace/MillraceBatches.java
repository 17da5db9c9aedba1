package io.millrace.benchmarks.millrace;

import static java.time.Duration.ofSeconds;
import static java.util.Objects.requireNonNull;

import io.millrace.Batches;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.benchmarks.job.BatchScript;
import io.millrace.benchmarks.job.BatchScript.Results;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.process.KeyValue;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Millrace's side of {@code benchmarks/parity spark}. */
public final class MillraceBatches {
  private static final Codec<String> TEXT = Codec.string();
  private static final Codec<Long> LONGS = Codec.longs();
  private static final Duration INTERVAL = ofSeconds(1);

  /**
   * A multiple of every slide, so that windows end where Spark's do, which count from its start.
   */
  private static final Instant START = Instant.parse("2100-01-01T00:00:00Z");

  private MillraceBatches() {}

  /** Prints the results for a range of seeds. */
  public static void main(String[] args) {
    BatchScript.serve(
        args,
        script -> {
          Results results = new Results();
          runBatches(script, results);
          for (OutputMode mode : OutputMode.values()) {
            runMode(script, mode, results);
            MillraceFrames.run(script, mode, results);
          }
          return results;
        });
  }

  private static Map<String, Batches<?, ?>> cases(
      Batches<String, Long> left, Batches<String, Long> right) {
    Map<String, Batches<?, ?>> cases = new LinkedHashMap<>();
    cases.put(
        "map",
        left.map((key, value) -> KeyValue.of(value, key)).withKeyCodec(LONGS).withValueCodec(TEXT));
    cases.put(
        "flatMap",
        left.flatMap((key, value) -> List.of(KeyValue.of(key, value), KeyValue.of("x", -value)))
            .withKeyCodec(TEXT)
            .withValueCodec(LONGS));
    cases.put("filter", left.filter((key, value) -> value > 2));
    cases.put("union", left.union(right));
    cases.put("count", left.count("count"));
    cases.put("countByValue", left.countByValue("by-value"));
    cases.put("reduce", left.reduce("reduce", Long::sum));
    cases.put("reduceByKey", left.reduceByKey("by-key", Long::sum));
    cases.put("join", left.join("join", right, (l, r) -> l + "," + r).withValueCodec(TEXT));
    cases.put(
        "leftOuterJoin",
        left.leftOuterJoin("left-join", right, (l, r) -> l + "," + r.orElse(0L))
            .withValueCodec(TEXT));
    cases.put(
        "rightOuterJoin",
        left.rightOuterJoin("right-join", right, (l, r) -> l.orElse(0L) + "," + r)
            .withValueCodec(TEXT));
    cases.put(
        "fullOuterJoin",
        left.fullOuterJoin("full-join", right, (l, r) -> l.orElse(0L) + "," + r.orElse(0L))
            .withValueCodec(TEXT));
    cases.put(
        "cogroup",
        left.cogroup(
                "cogroup",
                right,
                (l, r) -> l.stream().sorted().toList() + "," + r.stream().sorted().toList())
            .withValueCodec(TEXT));
    cases.put(
        "transform",
        left.transform("distinct", batch -> batch.records().stream().distinct().toList())
            .withKeyCodec(TEXT)
            .withValueCodec(LONGS));
    cases.put(
        "updateStateByKey",
        left.updateStateByKey(
            "update",
            LONGS,
            (values, old) ->
                Optional.of(values.stream().reduce(old.orElse(0L) / 2, Long::sum))
                    .filter(state -> state > 0)));
    cases.put(
        "mapWithState",
        left.<Long, Long>mapWithState(
                "map-state",
                LONGS,
                ofSeconds(2),
                (key, value, state) -> {
                  long count = state.get().orElse(0L);
                  if (state.isTimingOut()) {
                    return -count;
                  }
                  if (count == 3) {
                    state.remove();
                  } else {
                    state.update(count + 1);
                  }
                  return count;
                })
            .withValueCodec(LONGS));
    Duration length = ofSeconds(3);
    Duration slide = ofSeconds(2);
    cases.put("window", left.window("window", length, slide));
    cases.put("window-with-gaps", left.window("gaps", INTERVAL, slide));
    cases.put("countByWindow", left.countByWindow("w-count", length, slide));
    cases.put("countByValueAndWindow", left.countByValueAndWindow("w-value", length, slide));
    cases.put("reduceByWindow", left.reduceByWindow("w-reduce", Long::sum, length, slide));
    cases.put(
        "reduceByWindow-inverse",
        left.reduceByWindow("w-undo", Long::sum, (a, b) -> a - b, length, slide));
    cases.put(
        "reduceByKeyAndWindow", left.reduceByKeyAndWindow("w-key", Long::sum, length, INTERVAL));
    cases.put(
        "byKeyAndWindow-inverse",
        left.reduceByKeyAndWindow("w-key-undo", Long::sum, (a, b) -> a - b, length, slide));
    cases.put(
        "byKeyAndWindow-filter",
        left.reduceByKeyAndWindow(
            "w-kept", Long::sum, (a, b) -> a - b, length, slide, (key, sum) -> sum != 0));
    return cases;
  }

  private static void runBatches(BatchScript script, Results results) {
    var topology = Topology.builder();
    cases(
            topology.stream(Source.kafka("left", TEXT, LONGS)).batches("left", INTERVAL),
            topology.stream(Source.kafka("right", TEXT, LONGS)).batches("right", INTERVAL))
        .forEach((name, batches) -> collect(name, batches, results));
    try (var driver =
        TestDriver.of(topology.build(), TestOptions.defaults().instances(2).clockAt(START))) {
      for (int batch = 0; batch < BatchScript.BATCHES; batch++) {
        script.left().get(batch).forEach(row -> driver.input("left").send(row.key(), row.value()));
        script
            .right()
            .get(batch)
            .forEach(row -> driver.input("right").send(row.key(), row.value()));
        driver.advanceClock(INTERVAL);
      }
    }
  }

  private static <K, V> void collect(String name, Batches<K, V> batches, Results results) {
    batches.foreachBatch(
        "out-" + name,
        batch -> {
          long number = Duration.between(START, batch.end()).dividedBy(INTERVAL);
          batch.records().forEach(row -> results.add(name, number, row.key(), row.value()));
        });
  }

  /** One task and one commit for each batch, since the modes speak of those. */
  private static void runMode(BatchScript script, OutputMode mode, Results results) {
    Duration delay = ofSeconds(BatchScript.DELAY_SECONDS);
    var topology = Topology.builder();
    topology.stream(Source.kafka("in", TEXT, LONGS).eventTime(delay))
        .window(Windows.tumbling(delay))
        .reduce("sums", Long::sum)
        .toStream(mode)
        .mapValues(sum -> sum.start().getEpochSecond() + "," + sum.value())
        .to(Sink.kafka("out", TEXT, TEXT));
    try (var driver = TestDriver.of(topology.build(), TestOptions.defaults().partitions(1))) {
      var out = driver.<String, String>output("out");
      for (int batch = 0; batch < BatchScript.BATCHES; batch++) {
        for (BatchScript.Row row : script.left().get(batch)) {
          driver.input("in").send(row.key(), row.value(), Instant.ofEpochSecond(row.second()));
        }
        for (var row : out.newRecords()) {
          results.add(
              "mode-" + mode, batch + 1, requireNonNull(row.key()), requireNonNull(row.value()));
        }
      }
    }
  }
}
