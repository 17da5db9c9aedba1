package io.millrace.testkit.time;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestInput;
import io.millrace.testkit.TestOptions;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Topologies from {@code in} to {@code out} over records whose value is their event time. */
final class Ticks {
  static final Windows TENS = Windows.tumbling(Duration.ofMillis(10));
  static final TestOptions ONE_PARTITION = TestOptions.defaults().partitions(1);
  static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  private Ticks() {}

  static Source<String, Long> source(long delayMillis) {
    return source("in", delayMillis);
  }

  static Source<String, Long> source(String topic, long delayMillis) {
    return Source.kafka(topic, Codec.string(), Codec.longs())
        .eventTime(Instant::ofEpochMilli, Duration.ofMillis(delayMillis));
  }

  static Topology topology(Source<String, Long> source, Consumer<EventStream<String, Long>> job) {
    var topology = Topology.builder();
    job.accept(topology.stream(source));
    return topology.build();
  }

  /** Final counts, by an operator named {@code counts}. */
  static Topology counts(Source<String, Long> source, Windows windows) {
    return counts(source, windows, OutputMode.APPEND);
  }

  static Topology counts(Source<String, Long> source, Windows windows, OutputMode mode) {
    return topology(source, in -> print(in.window(windows).count("counts").toStream(mode)));
  }

  /** Writes each row as text: {@code a [0, 10) 2}. */
  static <R> void print(EventStream<String, WindowResult<R>> results) {
    results
        .mapValuesWithKey(
            (key, row) ->
                row(
                    key,
                    row.start().toEpochMilli(),
                    row.end().toEpochMilli(),
                    row.retracted() ? "retracted" : row.value()))
        .to(Sink.kafka("out", Codec.string(), Codec.string()));
  }

  static String row(String key, long start, long end, Object value) {
    return key + " [" + start + ", " + end + ") " + value;
  }

  static void send(TestDriver driver, int partition, String key, long... times) {
    TestInput<String, Long> in = driver.<String, Long>input("in").partition(partition);
    Arrays.stream(times).forEach(time -> in.send(key, time));
  }

  static void expect(TestDriver driver, String... rows) {
    driver.<String, String>output("out").expectValues(rows);
  }

  /** The event times of the records that were dead-lettered as late. */
  static List<Long> lateTimes(TestDriver driver) {
    return driver.lateRecords().stream().map(letter -> letter.value(Codec.longs())).toList();
  }
}
