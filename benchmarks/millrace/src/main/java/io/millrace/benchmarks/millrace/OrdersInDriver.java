package io.millrace.benchmarks.millrace;

import static java.util.Objects.requireNonNull;

import io.millrace.examples.demo.Shop;
import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.OrdersApp;
import io.millrace.examples.orders.Payment;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestInput;
import io.millrace.testkit.TestRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A test of the {@code orders} topology, on the driver's default options. */
final class OrdersInDriver {
  private OrdersInDriver() {}

  static List<Map.Entry<String, Record>> test(Shop shop) {
    try (var driver = TestDriver.of(OrdersApp.topology())) {
      TestInput<String, Order> orders = driver.input("orders");
      TestInput<String, Payment> payments = driver.input("payments");
      shop.orders().forEach(order -> orders.send(order.orderId(), order));
      shop.payments().forEach(payment -> payments.send(payment.orderId(), payment));
      driver.closeTime();
      List<Map.Entry<String, Record>> outputs = new ArrayList<>();
      for (String topic : List.of("customer-totals", "region-revenue", "order-status")) {
        for (TestRecord<String, Record> row : driver.<String, Record>output(topic).records()) {
          outputs.add(Map.entry(requireNonNull(row.key()), requireNonNull(row.value())));
        }
      }
      return outputs;
    }
  }
}
