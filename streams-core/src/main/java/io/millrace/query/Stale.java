package io.millrace.query;

import java.time.Duration;

/**
 * An answer that may come from a standby.
 *
 * @param staleness it reflects every commit that is at least this old; zero from the task's owner,
 *     while it can reach Kafka
 */
public record Stale<T>(T value, Duration staleness) {}
