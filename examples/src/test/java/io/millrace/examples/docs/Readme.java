package io.millrace.examples.docs;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;

/** The program of README.md. */
final class Readme {
  private Readme() {}

  record Order(String customer, long cents) {}

  static void run() throws InterruptedException {
    var topology = Topology.builder();
    topology.stream(Source.kafka("orders", Codec.string(), Codec.json(Order.class)))
        .keyBy(Order::customer, Codec.string())
        .mapValues(Order::cents)
        .withValueCodec(Codec.longs())
        .reduce("spent", Long::sum)
        .to(Sink.kafka("customer-totals"));

    try (var app = Millrace.start(topology.build(), Config.of("shop", "localhost:9092"))) {
      app.awaitTermination();
    }
  }
}
