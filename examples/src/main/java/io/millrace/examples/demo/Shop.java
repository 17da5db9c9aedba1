package io.millrace.examples.demo;

import io.millrace.examples.orders.Order;
import io.millrace.examples.orders.OrderStatus;
import io.millrace.examples.orders.Payment;
import io.millrace.examples.orders.Revenue;
import io.millrace.examples.orders.Total;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/**
 * Generated input for the {@code orders} application, in order of arrival, and the results that it
 * must give, by plain computation.
 */
public record Shop(List<Order> orders, List<Payment> payments) {
  private static final Instant OPENING = Instant.parse("2024-01-01T00:00:00Z");
  private static final int DISORDER_MILLIS = 9_000;
  private static final int REGIONS = 20;

  /**
   * Generates orders at this rate of event time. Four in five get a payment, up to 40 seconds
   * later, which is too late for a quarter of those.
   */
  public static Shop generate(long seed, int count, int customers, int ordersPerSecond) {
    record Arrival(Instant time, Payment payment) {}
    var random = new SplittableRandom(seed);
    var orders = new ArrayList<Order>();
    var arrivals = new ArrayList<Arrival>();
    for (int i = 0; i < count; i++) {
      var order =
          new Order(
              "order-" + i,
              "customer-" + random.nextInt(customers),
              "region-" + random.nextInt(REGIONS),
              random.nextInt(100, 20_000),
              OPENING.plusMillis(i * 1000L / ordersPerSecond - random.nextInt(DISORDER_MILLIS)));
      orders.add(order);
      if (random.nextInt(5) > 0) {
        Instant paid = order.time().plusMillis(random.nextInt(40_000));
        arrivals.add(
            new Arrival(
                paid.plusMillis(random.nextInt(DISORDER_MILLIS)),
                new Payment(order.orderId(), order.cents(), paid)));
      }
    }
    arrivals.sort(Comparator.comparing(Arrival::time));
    return new Shop(orders, arrivals.stream().map(Arrival::payment).toList());
  }

  /** The last value for each key of {@code customer-totals}. */
  public Map<String, Total> customerTotals() {
    var totals = new HashMap<String, Total>();
    for (Order order : orders) {
      totals.merge(
          order.customer(),
          new Total(1, order.cents()),
          (a, b) -> new Total(a.orders() + b.orders(), a.cents() + b.cents()));
    }
    return totals;
  }

  /** The records of {@code region-revenue}, once every window has closed. */
  public List<Map.Entry<String, Revenue>> regionRevenue() {
    record Minute(String region, Instant start) {}
    var cents = new HashMap<Minute, Long>();
    for (Order order : orders) {
      var minute = new Minute(order.region(), order.time().truncatedTo(ChronoUnit.MINUTES));
      cents.merge(minute, order.cents(), Long::sum);
    }
    var rows = new ArrayList<Map.Entry<String, Revenue>>();
    cents.forEach(
        (minute, sum) ->
            rows.add(
                Map.entry(
                    minute.region(),
                    new Revenue(minute.start(), minute.start().plusSeconds(60), sum))));
    return rows;
  }

  /** The records of {@code order-status}, once no further payment can count. */
  public List<Map.Entry<String, OrderStatus>> orderStatus() {
    Map<String, Instant> paidAt =
        payments.stream().collect(Collectors.toMap(Payment::orderId, Payment::time));
    var rows = new ArrayList<Map.Entry<String, OrderStatus>>();
    for (Order order : orders) {
      Instant paid = paidAt.get(order.orderId());
      boolean inTime = paid != null && !paid.isAfter(order.time().plusSeconds(30));
      rows.add(Map.entry(order.orderId(), new OrderStatus(order.orderId(), inTime)));
    }
    return rows;
  }
}
