package io.millrace.internal.log;

/** A group's committed position in a partition: the next offset to read, and a short note. */
public record Committed(long offset, String metadata) {}
