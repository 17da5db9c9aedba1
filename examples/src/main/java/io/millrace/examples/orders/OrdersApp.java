package io.millrace.examples.orders;

import static java.time.Duration.ofSeconds;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.examples.cli.Example;
import io.millrace.examples.cli.Service;
import io.millrace.joins.Within;
import io.millrace.state.Codec;
import io.millrace.windowing.Windows;
import java.time.Duration;

/** A shop's service. Keys are strings, values are JSON, and events are up to 10 s out of order. */
public final class OrdersApp {
  /** The command that runs it. */
  public static final Example EXAMPLE =
      new Example(
          "orders",
          Service.SYNOPSIS,
          """
          A service that reads the topics orders and payments. It keeps running totals in
          customer-totals, and writes each region's takings per minute to region-revenue, and
          whether each order was paid within 30 s to order-status.
          The topics must exist. It runs until it is signalled; start more to share the work.""",
          (arguments, out) -> Service.run(topology(), arguments, "totals", "revenue"));

  private OrdersApp() {}

  /** The whole application. */
  public static Topology topology() {
    var topology = Topology.builder();
    EventStream<String, Order> orders =
        topology.stream(
            Source.kafka("orders", Codec.string(), Codec.json(Order.class))
                .eventTime(Order::time, ofSeconds(10)));

    orders
        .keyBy(Order::customer, Codec.string())
        .updateStateByKey("totals", Codec.json(Total.class), Total::update)
        .to(Sink.kafka("customer-totals"));

    orders
        .keyBy(Order::region, Codec.string())
        .mapValues(Order::cents)
        .withValueCodec(Codec.longs())
        .window(Windows.tumbling(Duration.ofMinutes(1)))
        .reduce("revenue", Long::sum)
        .toStream(OutputMode.APPEND)
        .mapValues(Revenue::of)
        .to(Sink.kafka("region-revenue", Codec.string(), Codec.json(Revenue.class)));

    EventStream<String, Payment> payments =
        topology.stream(
            Source.kafka("payments", Codec.string(), Codec.json(Payment.class))
                .eventTime(Payment::time, ofSeconds(10)));
    orders
        .leftJoin("paid", payments, Within.after(ofSeconds(30)), OrderStatus::of)
        .to(Sink.kafka("order-status", Codec.string(), Codec.json(OrderStatus.class)));

    return topology.allowQueries("totals").allowQueries("revenue").build();
  }
}
