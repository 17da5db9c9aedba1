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

  /**
   * Whether it needs only the bytes of a source's string key. It can then be given null for one
   * that is plain ASCII, and takes the bytes from the stamp.
   */
  default boolean takesSourceKeyBytes() {
    return false;
  }
}
