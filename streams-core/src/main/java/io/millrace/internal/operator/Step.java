package io.millrace.internal.operator;

import io.millrace.internal.wire.Stamp;
import org.jspecify.annotations.Nullable;

/** A stateless stage. One instance serves every task. */
@FunctionalInterface
public interface Step<K, V, K2, V2> {
  void apply(@Nullable K key, @Nullable V value, Stamp stamp, Receiver<K2, V2> next);

  /** Makes a task's step, for the few that need something of their task. */
  @FunctionalInterface
  interface Factory<K, V, K2, V2> {
    Step<K, V, K2, V2> create(TaskContext task);
  }
}
