package io.millrace.query;

import io.millrace.process.KeyValue;
import java.util.List;
import java.util.Optional;

/**
 * A run of a table's rows, in the order of their keys. Each task's are as of one of its commits.
 *
 * @param next the key to go on from; empty if the range has no more rows
 */
public record Page<K, V>(List<KeyValue<K, V>> rows, Optional<K> next) {}
