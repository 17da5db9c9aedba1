package io.millrace.process;

import java.util.Optional;

/**
 * One key's map. Each entry is read and stored by itself. It iterates in the order of the encoded
 * keys, and may be changed meanwhile.
 */
public interface MapState<M, T> extends Iterable<KeyValue<M, T>> {
  Optional<T> get(M key);

  void put(M key, T value);

  void remove(M key);

  void clear();
}
