package io.millrace.process;

import org.jspecify.annotations.Nullable;

/**
 * One step in a row's life.
 *
 * @param before null if the row is new
 * @param after null if it is deleted
 */
public record Change<V>(@Nullable V before, @Nullable V after) {}
