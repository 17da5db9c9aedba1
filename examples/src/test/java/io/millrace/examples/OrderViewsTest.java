package io.millrace.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.cdc.OrderViews;
import io.millrace.examples.cdc.OrderViews.Change;
import io.millrace.examples.cdc.OrderViews.Customer;
import io.millrace.examples.cdc.OrderViews.Order;
import io.millrace.examples.cdc.OrderViews.Position;
import io.millrace.examples.cdc.OrderViews.View;
import io.millrace.testkit.MillraceExtension;
import io.millrace.testkit.Schedules;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OrderViewsTest {
  @RegisterExtension
  static final MillraceExtension MILLRACE = MillraceExtension.of(OrderViews.topology());

  private long lsn;

  @Test
  void aCustomersMoveRewritesTheirOrdersAndBothCities(TestDriver driver) {
    change(driver, "customers", 1, new Customer("Ann", "Oslo"));
    change(driver, "orders", 10, new Order(1L, 300));
    change(driver, "orders", 11, new Order(1L, 50));
    driver.output("city-cents").expectLatest(Map.of("Oslo", 350L));

    change(driver, "customers", 1, new Customer("Ann", "Rome"));
    change(driver, "orders", 11, null);
    driver
        .output("order-views")
        .expectLatest(Map.of(new OrderViews.Id(10), new View(300, "Ann", "Rome")));
    driver.output("city-cents").expectLatest(Map.of("Rome", 300L));
  }

  @Test
  void aGuestsOrderHasAViewAndNoCity(TestDriver driver) {
    change(driver, "orders", 10, new Order(null, 300));

    driver
        .output("order-views")
        .expectLatest(Map.of(new OrderViews.Id(10), new View(300, null, null)));
    driver.output("city-cents").expectLatest(Map.of());
  }

  @Test
  void theLogPositionDecidesBetweenPartitions(TestDriver driver) {
    var orders = driver.input("db.orders");
    orders
        .partition(0)
        .send(new OrderViews.Id(10), new Change<>(new Order(null, 2), new Position(2)));
    driver.run();
    orders
        .partition(1)
        .send(new OrderViews.Id(10), new Change<>(new Order(null, 1), new Position(1)));

    driver
        .output("order-views")
        .expectLatest(Map.of(new OrderViews.Id(10), new View(2, null, null)));
  }

  @Test
  void everyScheduleAgreesWithTheDatabase() {
    var customers = new HashMap<Long, Customer>();
    var orders = new HashMap<Long, Order>();
    Map<String, Long> cents =
        Schedules.explore(
            OrderViews.topology(),
            TestOptions.defaults(),
            20,
            driver -> {
              var random = new Random(3);
              for (int i = 0; i < 150; i++) {
                boolean delete = random.nextInt(5) == 0;
                long customer = random.nextInt(6);
                if (random.nextInt(3) == 0) {
                  var row = delete ? null : new Customer("c" + i, "city" + random.nextInt(3));
                  customers.put(customer, row);
                  change(driver, "customers", customer, row);
                } else {
                  long id = random.nextInt(25);
                  orders.put(id, delete ? null : new Order(customer, i));
                  change(driver, "orders", id, orders.get(id));
                }
              }
              return driver.<String, Long>output("city-cents").latest();
            });

    var expected = new HashMap<String, Long>();
    for (Order order : orders.values()) {
      if (order != null && customers.get(order.customerId()) != null) {
        expected.merge(customers.get(order.customerId()).city(), order.cents(), Long::sum);
      }
    }
    assertThat(cents).isEqualTo(expected);
  }

  private void change(TestDriver driver, String table, long id, Object row) {
    driver.input("db." + table).send(new OrderViews.Id(id), new Change<>(row, new Position(++lsn)));
  }
}
