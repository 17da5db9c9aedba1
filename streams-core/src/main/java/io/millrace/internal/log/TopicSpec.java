package io.millrace.internal.log;

import java.util.Map;

/** A topic to create, with Kafka topic settings. */
public record TopicSpec(String name, int partitions, Map<String, String> settings) {}
