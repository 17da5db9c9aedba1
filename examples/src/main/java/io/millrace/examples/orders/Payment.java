package io.millrace.examples.orders;

import java.time.Instant;

/** A value of the topic {@code payments}. */
public record Payment(String orderId, long cents, Instant time) {}
