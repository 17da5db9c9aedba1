package io.millrace.benchmarks.kafkastreams;

import io.millrace.examples.demo.Closing;
import io.millrace.examples.demo.Shop;
import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.OrderStatus;
import io.millrace.examples.orders.Payment;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyTestDriver;

/** A test of the {@code orders} topology in {@link TopologyTestDriver}. */
final class OrdersInDriver {
  private static final Map<String, Class<? extends Record>> OUTPUTS =
      Map.of(
          "customer-totals", Total.class,
          "region-revenue", Revenue.class,
          "order-status", OrderStatus.class);

  private OrdersInDriver() {}

  static List<Map.Entry<String, Record>> test(Shop shop, Properties settings) {
    var builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(settings)));
    OrdersTopology.addTo(builder);
    try (var driver = new TopologyTestDriver(builder.build(), settings)) {
      TestInputTopic<String, Order> orders = input(driver, "orders", Order.class);
      TestInputTopic<String, Payment> payments = input(driver, "payments", Payment.class);
      for (Shop part : List.of(shop, Closing.shop(1))) {
        part.orders().forEach(order -> orders.pipeInput(order.orderId(), order));
        part.payments().forEach(payment -> payments.pipeInput(payment.orderId(), payment));
      }
      driver.advanceWallClockTime(Duration.ofSeconds(2));
      List<Map.Entry<String, Record>> outputs = new ArrayList<>();
      OUTPUTS.forEach(
          (topic, type) ->
              driver
                  .createOutputTopic(
                      topic, new StringDeserializer(), OrdersTopology.json(type).deserializer())
                  .readKeyValuesToList()
                  .forEach(row -> outputs.add(Map.entry(row.key, row.value))));
      return outputs;
    }
  }

  private static <T> TestInputTopic<String, T> input(
      TopologyTestDriver driver, String topic, Class<T> type) {
    return driver.createInputTopic(
        topic, new StringSerializer(), OrdersTopology.json(type).serializer());
  }
}
