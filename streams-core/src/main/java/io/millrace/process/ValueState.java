package io.millrace.process;

import java.util.Optional;

/** One value of one key. */
public interface ValueState<T> {
  Optional<T> get();

  void set(T value);

  void clear();
}
