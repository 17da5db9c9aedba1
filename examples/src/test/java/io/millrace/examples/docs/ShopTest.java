package io.millrace.examples.docs;

import io.millrace.testkit.TestDriver;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ShopTest {
  @Test
  void addsUpEachCustomersOrdersThroughACrash() {
    try (var driver = TestDriver.of(Shop.topology())) {
      driver.input("orders").send("o1", new Shop.Order("ann", 300));
      driver.crash();
      driver.input("orders").send("o2", new Shop.Order("ann", 50));

      driver.output("customer-totals").expectLatest(Map.of("ann", 350L));
    }
  }
}
