package io.millrace.examples.docs;

import io.millrace.Millrace;
import io.millrace.Topology;
import io.millrace.config.Config;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;

public class Shop {
  record Order(String customer, long cents) {}

  static Topology topology() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("orders", Codec.string(), Codec.json(Order.class)))
        .keyBy(Order::customer, Codec.string())
        .mapValues(Order::cents)
        .withValueCodec(Codec.longs())
        .reduce("spent", Long::sum)
        .to(Sink.kafka("customer-totals"));
    return topology.build();
  }

  public static void main(String[] brokers) throws InterruptedException {
    try (var app = Millrace.start(topology(), Config.of("shop", brokers[0]))) {
      app.awaitTermination();
    }
  }
}
