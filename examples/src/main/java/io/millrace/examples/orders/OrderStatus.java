package io.millrace.examples.orders;

/** A value of the topic {@code order-status}: whether an order was paid within 30 seconds. */
public record OrderStatus(String orderId, boolean paid) {}
