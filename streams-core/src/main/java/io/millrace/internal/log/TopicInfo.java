package io.millrace.internal.log;

/** An existing topic. Its id changes when it is deleted and created again. */
public record TopicInfo(String name, String id, int partitions) {}
