package io.millrace.internal.log;

import java.util.Map;

/** A topic to create, with Kafka topic settings. Replication follows the broker's default. */
public record TopicSpec(String name, int partitions, Map<String, String> settings) {}
