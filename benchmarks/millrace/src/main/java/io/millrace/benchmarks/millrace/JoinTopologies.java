package io.millrace.benchmarks.millrace;

import static java.time.Duration.ofSeconds;

import io.millrace.EventStream;
import io.millrace.Table;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.joins.Within;
import io.millrace.state.Codec;

/** The topologies that join the topics {@code left} and {@code right}. */
final class JoinTopologies {
  private static final Sink<String, Long> OUTPUT =
      Sink.kafka("output", Codec.string(), Codec.longs());

  private JoinTopologies() {}

  static void streams(Topology.Builder topology) {
    EventStream<String, Long> left = topology.stream(source("left").eventTime(ofSeconds(1)));
    EventStream<String, Long> right = topology.stream(source("right").eventTime(ofSeconds(1)));
    left.join("join", right, Within.of(ofSeconds(5)), Long::sum).to(OUTPUT);
  }

  static void streamAndTable(Topology.Builder topology) {
    Table<String, Long> right = topology.table("right", source("right"));
    topology.stream(source("left")).joinLatest("join", right, Long::sum).to(OUTPUT);
  }

  static void foreignKey(Topology.Builder topology) {
    Table<String, Long> left = topology.table("left", source("left"));
    Table<String, Long> right = topology.table("right", source("right"));
    left.join("join", right, (key, value) -> "k" + value % 100_000, Long::sum).to(OUTPUT);
  }

  private static Source<String, Long> source(String topic) {
    return Source.kafka(topic, Codec.string(), Codec.longs());
  }
}
