package io.millrace.examples.orders;

import java.time.Instant;

/** A value of the topic {@code orders}. */
public record Order(String orderId, String customer, String region, long cents, Instant time) {}
