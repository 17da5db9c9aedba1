package io.millrace.examples.docs;

import io.millrace.Maintenance;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.connect.StartAt;
import io.millrace.state.Codec;

/** The samples of docs/from-kafka-streams.md. */
final class FromKafkaStreams {
  private FromKafkaStreams() {}

  static void switchOver() {
    var topology = Topology.builder();
    var clicks =
        Source.kafka("clicks", Codec.string(), Codec.string()).startAt(StartAt.group("old-app"));
    topology.stream(clicks).count("clicks-by-user").to(Sink.kafka("click-counts"));

    Maintenance.seed(
        topology.build(),
        Config.of("new-app", "localhost:9092"),
        "clicks-by-user",
        Source.kafka("old-app-counts-changelog", Codec.string(), Codec.longs()));
  }
}
