package io.millrace.testkit;

import io.millrace.process.Header;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A committed record. A null value is a tombstone. */
public record TestRecord<K, V>(
    @Nullable K key,
    @Nullable V value,
    Instant timestamp,
    List<Header> headers,
    int partition,
    long offset) {}
