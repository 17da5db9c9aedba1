package io.millrace.internal.worker;

import java.time.Instant;

/** The last of a worker's failures in a row, and when the first was. */
public record Trouble(String message, Instant since) {}
