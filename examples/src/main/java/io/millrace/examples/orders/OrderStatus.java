package io.millrace.examples.orders;

import java.util.Optional;

/** A value of the topic {@code order-status}: whether an order was paid within 30 seconds. */
public record OrderStatus(String orderId, boolean paid) {
  static OrderStatus of(Order order, Optional<Payment> payment) {
    return new OrderStatus(order.orderId(), payment.isPresent());
  }
}
