package io.millrace.examples.docs;

import io.millrace.EventStream;
import io.millrace.OutputMode;
import io.millrace.Topology;
import io.millrace.connect.Sink;
import io.millrace.connect.Source;
import io.millrace.state.Codec;
import io.millrace.windowing.Aggregator;
import io.millrace.windowing.Aggregators;
import io.millrace.windowing.WindowResult;
import io.millrace.windowing.Windows;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;

/** The samples of docs/time-and-windows.md. */
final class TimeAndWindows {
  private TimeAndWindows() {}

  record Order(String region, long cents, Instant time) {}

  record Totals(long orders, double meanCents) {}

  static void revenue(Topology.Builder topology) {
    var orders =
        topology.stream(
            Source.kafka("orders", Codec.string(), Codec.json(Order.class))
                .eventTime(Order::time, Duration.ofSeconds(10)));

    var perMinute =
        orders
            .keyBy(Order::region, Codec.string())
            .window(Windows.tumbling(Duration.ofMinutes(1)))
            .aggregate("revenue", Aggregators.sum(Order::cents))
            .toStream(OutputMode.APPEND);

    perMinute.to(Sink.kafka("revenue-per-minute"));
  }

  static void late(EventStream<String, Order> orders) {
    orders
        .window(Windows.session(Duration.ofMinutes(30)))
        .onLate(late -> late.to(Sink.kafka("late-orders")))
        .count("visits")
        .toStream(OutputMode.APPEND)
        .to(Sink.kafka("visits"));
  }

  static Aggregator<Order, ?, Totals> totals() {
    Aggregator<Order, ?, Totals> totals =
        Aggregators.combine(Aggregator.count(), Aggregators.mean(Order::cents), Totals::new);
    return totals;
  }

  static void chained(EventStream<String, WindowResult<Long>> perMinute) {
    perMinute
        .windowAll(Windows.daily(ZoneId.of("Europe/Berlin")))
        .aggregate("daily-revenue", Aggregators.sum(minute -> minute.value()))
        .toStream(OutputMode.APPEND)
        .to(Sink.kafka("revenue-per-day"));
  }
}
