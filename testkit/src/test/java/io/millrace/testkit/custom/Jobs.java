package io.millrace.testkit.custom;

import io.millrace.EventStream;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** Topologies from {@code in} to {@code out} over text, whose timestamps are their event times. */
final class Jobs {
  static final Codec<String> TEXT = Codec.string();

  private Jobs() {}

  static Topology of(Function<EventStream<String, String>, EventStream<String, String>> job) {
    return of(Source.kafka("in", TEXT, TEXT).eventTime(Duration.ZERO), job);
  }

  static Topology of(
      Source<String, String> source,
      Function<EventStream<String, String>, EventStream<String, String>> job) {
    var topology = Topology.builder();
    job.apply(topology.stream(source)).to(Sink.kafka("out", TEXT, TEXT));
    return topology.build();
  }

  static TestDriver drive(Topology topology) {
    return TestDriver.of(topology, TestOptions.defaults().partitions(1));
  }

  static void send(TestDriver driver, String key, String value, long time) {
    driver.input("in").send(key, value, Instant.ofEpochMilli(time));
  }

  static List<String> said(TestDriver driver) {
    return driver.<String, String>output("out").records().stream()
        .map(record -> record.key() + " " + record.value())
        .toList();
  }
}
