package io.millrace.examples.boot;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.boot.Spending.Order;
import io.millrace.testkit.MillraceExtension;
import io.millrace.testkit.TestDriver;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SpendingTest {
  @RegisterExtension
  static final MillraceExtension MILLRACE = MillraceExtension.of(Spending.topology());

  @Test
  void addsUpEachCustomersOrdersThroughACrash(TestDriver driver) {
    driver.input("orders").send("o1", new Order("ann", 300)).send("o2", new Order("bob", 7));
    driver.crash();
    driver.input("orders").send("o3", new Order("ann", 50));

    driver.output("customer-totals").expectLatest(Map.of("ann", 350L, "bob", 7L));
    assertThat(driver.<String, Long>table(Spending.TABLE).get("ann")).contains(350L);
  }

  @Test
  void anOrderWithoutAnAmountIsSetAside(TestDriver driver) {
    driver
        .input("orders")
        .sendBytes(null, "{\"customer\":\"ann\"}".getBytes(StandardCharsets.UTF_8));

    assertThat(driver.deadLetters()).hasSize(1);
    assertThat(driver.output("customer-totals").values()).isEmpty();
  }
}
