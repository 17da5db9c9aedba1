package io.millrace.examples.earthquakes;

import java.time.Instant;

/**
 * An earthquake.
 *
 * @param network the code of the seismic network that reported it
 * @param time when it happened, which may be days before it was reported
 */
public record Quake(String network, Instant time) {}
