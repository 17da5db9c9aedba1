package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import io.millrace.state.internal.OutOfLine;
import org.jspecify.annotations.Nullable;

/**
 * The next stage of a task's topology. A null value is a tombstone: the delete of a table's row.
 */
@FunctionalInterface
public interface Receiver<K, V> extends OutOfLine.Target<@Nullable K, @Nullable V, Stamp> {
  @Override
  void accept(@Nullable K key, @Nullable V value, Stamp stamp);
}
