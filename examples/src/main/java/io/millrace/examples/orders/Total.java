package io.millrace.examples.orders;

import java.util.List;
import java.util.Optional;

/** A value of the topic {@code customer-totals}: all that a customer has ordered so far. */
public record Total(long orders, long cents) {
  /** The total of a customer who has ordered nothing. */
  public static final Total NONE = new Total(0, 0);

  /** This total with one more order. */
  public Total plus(Order order) {
    return new Total(orders + 1, cents + order.cents());
  }

  /** A customer's total after these new orders. */
  public static Optional<Total> update(List<Order> orders, Optional<Total> before) {
    Total total = before.orElse(NONE);
    for (Order order : orders) {
      total = total.plus(order);
    }
    return Optional.of(total);
  }
}
