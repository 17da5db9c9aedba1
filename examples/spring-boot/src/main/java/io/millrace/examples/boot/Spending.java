package io.millrace.examples.boot;

import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;

/** What each customer has spent. It knows nothing of Spring, so its test needs no context. */
final class Spending {
  static final String TABLE = "spent";

  record Order(String customer, long cents) {}

  private Spending() {}

  static Topology topology() {
    var topology = Topology.builder();
    topology.stream(Source.kafka("orders", Codec.string(), Codec.json(Order.class)))
        .keyBy(Order::customer, Codec.string())
        .mapValues(Order::cents)
        .withValueCodec(Codec.longs())
        .reduce(TABLE, Long::sum)
        .to(Sink.kafka("customer-totals"));
    topology.allowQueries(TABLE);
    return topology.build();
  }
}
