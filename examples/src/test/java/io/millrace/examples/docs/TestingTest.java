package io.millrace.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.OrdersApp;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import io.millrace.testkit.MillraceExtension;
import io.millrace.testkit.Schedules;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestInput;
import io.millrace.testkit.TestOptions;
import io.millrace.testkit.TestOutput;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The samples of docs/testing.md. */
class TestingTest {
  private final Instant noon = Instant.parse("2024-05-01T12:00:00Z");

  @RegisterExtension
  static final MillraceExtension MILLRACE = MillraceExtension.of(OrdersApp.topology());

  @Test
  void addsUpACustomersOrders(TestDriver driver) {
    driver.input("orders").send("o1", new Order("o1", "ann", "north", 300, noon));
    driver.input("orders").send("o2", new Order("o2", "ann", "south", 50, noon));

    driver.output("customer-totals").expectLatest(Map.of("ann", new Total(2, 350)));
  }

  @Test
  void withoutTheExtension() {
    TestOptions options = TestOptions.defaults().partitions(8).instances(2);
    try (var driver = TestDriver.of(OrdersApp.topology(), options)) {
      TestInput<String, Order> orders = driver.input("orders");
      TestOutput<String, Revenue> revenue = driver.output("region-revenue");

      orders.send("o1", new Order("o1", "ann", "north", 300, noon));
      driver.crash();
      driver.advanceWatermark(noon.plusSeconds(60));
      revenue.expectValues(new Revenue(noon, noon.plusSeconds(60), 300));
    }
  }

  @Test
  void underManySchedules() {
    Map<String, Total> totals =
        Schedules.explore(
            OrdersApp.topology(),
            driver -> {
              for (int i = 0; i < 20; i++) {
                driver.input("orders").send("o" + i, new Order("o" + i, "ann", "north", 5, noon));
              }
              return driver.<String, Total>output("customer-totals").latest();
            });
    assertThat(totals).isEqualTo(Map.of("ann", new Total(20, 100)));
  }
}
