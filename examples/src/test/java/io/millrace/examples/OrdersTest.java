package io.millrace.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.examples.demo.Shop;
import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.OrderStatus;
import io.millrace.examples.orders.OrdersApp;
import io.millrace.examples.orders.Payment;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import io.millrace.state.Codec;
import io.millrace.testkit.MillraceExtension;
import io.millrace.testkit.Schedules;
import io.millrace.testkit.TestDriver;
import io.millrace.testkit.TestOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OrdersTest {
  private static final Instant NOON = Instant.parse("2024-05-01T12:00:00Z");

  @RegisterExtension
  static final MillraceExtension MILLRACE = MillraceExtension.of(OrdersApp.topology());

  @Test
  void totalsSurviveACrash(TestDriver driver) {
    order(driver, "o1", 0, 100);
    driver.run();
    order(driver, "o2", 1, 250);
    driver.crash();

    driver.output("customer-totals").expectLatest(Map.of("ann", new Total(2, 350)));
  }

  @Test
  void aMinutesRevenueComesOnceWhenTheMinuteIsOver(TestDriver driver) {
    order(driver, "o1", 0, 100);
    order(driver, "o2", 60, 1);
    order(driver, "o3", 59, 20);
    driver.output("region-revenue").expectValues();

    driver.advanceWatermark(NOON.plusSeconds(60));
    driver.output("region-revenue").expectValues(new Revenue(NOON, NOON.plusSeconds(60), 120));
  }

  @ParameterizedTest
  @CsvSource({"-1, false", "0, true", "30000, true", "30001, false"})
  void aPaymentCountsFor30SecondsAfterItsOrder(long millis, boolean paid, TestDriver driver) {
    order(driver, "o1", 0, 100);
    driver.input("payments").send("o1", new Payment("o1", 100, NOON.plusMillis(millis)));
    driver.closeTime();

    driver.output("order-status").expectValues(new OrderStatus("o1", paid));
  }

  @Test
  void anUnreadableOrderIsSetAside(TestDriver driver) {
    driver.input("orders").sendBytes("o0".getBytes(UTF_8), "{".getBytes(UTF_8));
    order(driver, "o1", 0, 100);

    assertThat(driver.deadLetters())
        .extracting(letter -> letter.key(Codec.string()))
        .containsExactly("o0");
    assertThat(driver.state("totals")).isEqualTo(Map.of("ann", new Total(1, 100)));
  }

  @Test
  void everyScheduleAgreesWithAPlainComputation() {
    Shop shop = Shop.generate(7, 200, 10, 1);
    List<Object> expected = new ArrayList<>(shop.customerTotals().entrySet());
    expected.addAll(shop.regionRevenue());
    expected.addAll(shop.orderStatus());

    List<Object> results =
        Schedules.explore(
            OrdersApp.topology(),
            TestOptions.defaults(),
            20,
            driver -> {
              shop.orders().forEach(order -> driver.input("orders").send(order.orderId(), order));
              shop.payments().forEach(paid -> driver.input("payments").send(paid.orderId(), paid));
              driver.closeTime();
              List<Object> rows =
                  new ArrayList<>(driver.output("customer-totals").latest().entrySet());
              Stream.of("region-revenue", "order-status")
                  .flatMap(topic -> driver.output(topic).keyValues().stream())
                  .forEach(row -> rows.add(Map.entry(row.key(), row.value())));
              return rows;
            });

    assertThat(results).containsExactlyInAnyOrderElementsOf(expected);
  }

  private static void order(TestDriver driver, String id, int second, long cents) {
    driver.input("orders").send(id, new Order(id, "ann", "north", cents, NOON.plusSeconds(second)));
  }
}
