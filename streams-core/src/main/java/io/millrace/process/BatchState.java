package io.millrace.process;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One key's state, during one call of the function of {@code mapWithState}. */
public interface BatchState<S> {
  /** The function of {@code mapWithState}. The value is empty only when the key is timing out. */
  @FunctionalInterface
  interface Mapper<K, V, S, R> {
    /** Returns the result, or null for none. */
    @Nullable R apply(K key, Optional<V> value, BatchState<S> state);
  }

  Optional<S> get();

  /** Sets the state. It is an error while the key is timing out. */
  void update(S state);

  /** Deletes the state. It is an error while the key is timing out. */
  void remove();

  /** Whether this is the key's last call, after which its state is deleted. */
  boolean isTimingOut();
}
