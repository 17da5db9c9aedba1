package io.millrace.examples.orders;

import java.time.Instant;

/** A value of the topic {@code region-revenue}: what a region sold in one minute. */
public record Revenue(Instant start, Instant end, long cents) {}
